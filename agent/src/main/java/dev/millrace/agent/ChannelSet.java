package dev.millrace.agent;

import dev.millrace.agent.config.Topology;
import dev.millrace.agent.flow.Environment;
import dev.millrace.agent.flow.OpenChannel;
import dev.millrace.agent.state.StateFolder;
import dev.millrace.api.Failures;
import dev.millrace.api.channel.Channel;
import dev.millrace.api.channel.UnsavedEventsException;
import dev.millrace.api.config.Registry;
import java.io.IOException;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The open channels of an agent: those of its config, and former ones that still have something to finish. */
final class ChannelSet {
    private static final Logger LOG = LoggerFactory.getLogger(ChannelSet.class);

    private final Map<String, OpenChannel> configured = new LinkedHashMap<>();
    private final List<OpenChannel> former = new ArrayList<>();

    Map<String, OpenChannel> configured() {
        return Map.copyOf(configured);
    }

    List<OpenChannel> all() {
        return Stream.concat(configured.values().stream(), former.stream()).toList();
    }

    /**
     * Opens those of the channels that are not open yet.
     *
     * @throws IOException also if the config would strand a backlog
     */
    void open(Topology topology, Registry registry, Environment environment) throws IOException {
        StateFolder state = environment.state();
        Map<StateFolder.KnownChannel, Channel> wanted = new LinkedHashMap<>();
        for (Topology.ChannelNode node : topology.channels()) {
            wanted.put(
                    new StateFolder.KnownChannel(
                            node.name(), node.type(), node.channel().folder(state.channelFolder(node.name()))),
                    node.channel());
        }
        List<StateFolder.KnownChannel> remembered = new ArrayList<>(wanted.keySet());
        for (StateFolder.KnownChannel old : state.channels()) {
            boolean inUse =
                    wanted.keySet().stream().anyMatch(now -> now.folder().equals(old.folder()));
            if (!inUse && Files.isDirectory(old.folder()) && openFormer(old, registry, environment)) {
                remembered.add(old);
            }
        }
        for (var entry : wanted.entrySet()) {
            String name = entry.getKey().name();
            if (configured.containsKey(name)) {
                continue;
            }
            OpenChannel channel = new OpenChannel(
                    environment, name, entry.getValue(), entry.getKey().folder());
            configured.put(name, channel);
            if (channel.queue().size() > 0 && topology.sinksOf(name).isEmpty()) {
                LOG.warn(
                        "Channel {} holds {} events and has no sink",
                        name,
                        channel.queue().size());
            }
        }
        state.remember(remembered);
    }

    /** Says whether the channel still has files of a sink to finish. */
    private boolean openFormer(StateFolder.KnownChannel old, Registry registry, Environment environment)
            throws IOException {
        Optional<Channel> type = registry.find(Channel.class, old.type())
                .flatMap(registry::withDefaults)
                // A channel that needs a server to open keeps only the state of a memory channel here.
                .or(() -> registry.find(Channel.class, "memory").flatMap(registry::withDefaults));
        if (type.isEmpty()) {
            return false;
        }
        // Its metrics must not mix with those of a new channel of the same name.
        Environment apart = new Environment(environment.state(), environment.scheduler());
        OpenChannel channel = new OpenChannel(apart, old.name(), type.get(), old.folder());
        former.add(channel);
        if (channel.queue().size() > 0) {
            throw new IOException(
                    "the " + old.type() + " channel " + old.name() + " still holds "
                            + channel.queue().size() + " events in " + old.folder()
                            + ", which no channel of this config would drain. Put it back as it was until it is empty, or delete that folder to discard them");
        }
        return !channel.queue().progress().all().isEmpty();
    }

    /** Closes some of the configured channels, and all former ones. */
    void close(List<String> names, Environment environment) throws IOException {
        List<OpenChannel> closing = Stream.concat(
                        names.stream().map(configured::remove).filter(Objects::nonNull), former.stream())
                .toList();
        former.clear();
        IOException failure = null;
        for (OpenChannel channel : closing) {
            try {
                channel.queue().close();
            } catch (IOException e) {
                LOG.error("Channel {} did not close cleanly: {}", channel.name(), Failures.describe(e));
                if (e instanceof UnsavedEventsException unsaved) {
                    EmergencyDump.attempt(channel.name(), unsaved, environment);
                }
                failure = e;
            }
        }
        if (failure != null) {
            throw failure;
        }
    }
}
