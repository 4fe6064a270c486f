package dev.millrace.agent;

import dev.millrace.agent.config.Topology;
import dev.millrace.agent.flow.Environment;
import dev.millrace.agent.flow.LeftoverFinisher;
import dev.millrace.agent.flow.OpenChannel;
import dev.millrace.agent.state.DeadLetterFile;
import dev.millrace.agent.state.DeadLetters;
import dev.millrace.agent.state.StateFolder;
import dev.millrace.agent.state.StateFolder.KnownChannel;
import dev.millrace.api.Batch;
import dev.millrace.api.Failures;
import dev.millrace.api.Numbers;
import dev.millrace.api.channel.Channel;
import dev.millrace.api.channel.Relay;
import dev.millrace.api.channel.UnsavedEventsException;
import dev.millrace.api.config.Registry;
import dev.millrace.storage.LocalFiles;
import dev.millrace.storage.StateFile;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The open channels of an agent: those of its config, and former ones whose sinks have files to finish. */
final class ChannelSet {
    private static final Logger LOG = LoggerFactory.getLogger(ChannelSet.class);

    private final Environment environment;
    private final Registry registry;
    private final Map<String, OpenChannel> configured = new LinkedHashMap<>();
    private final List<OpenChannel> former = new ArrayList<>();

    ChannelSet(Environment environment, Registry registry) {
        this.environment = environment;
        this.registry = registry;
    }

    Map<String, OpenChannel> configured() {
        return Map.copyOf(configured);
    }

    List<OpenChannel> all() {
        return Stream.concat(configured.values().stream(), former.stream()).toList();
    }

    /**
     * Opens those of a topology's channels that are not open yet, and records them in the state folder.
     *
     * @throws IOException also if a former channel still holds events, which nothing would drain
     */
    void open(Topology topology) throws IOException {
        List<KnownChannel> known = new ArrayList<>();
        topology.channels().forEach(node -> known.add(new KnownChannel(node.name(), node.type(), folderOf(node))));
        recordLosses(known);
        List<Path> inUse = known.stream().map(KnownChannel::folder).toList();
        for (KnownChannel old : environment.state().channels()) {
            if (!inUse.contains(old.folder()) && Files.isDirectory(old.folder()) && openFormer(old)) {
                known.add(old);
            }
        }
        for (Topology.ChannelNode node : topology.channels()) {
            if (!configured.containsKey(node.name())) {
                OpenChannel channel = new OpenChannel(environment, node.name(), node.channel(), folderOf(node));
                configured.put(node.name(), channel);
                markIfEmpty(folderOf(node));
                long events = channel.queue().size();
                if (events > 0 && topology.sinksOf(node.name()).isEmpty()) {
                    LOG.warn("Channel {} holds {} and has no sink", node.name(), Numbers.count(events, "event"));
                }
            }
        }
        environment.state().remember(known);
    }

    /** A channel that has stored nothing yet must not look like one that has lost its files. */
    private static void markIfEmpty(Path folder) throws IOException {
        if (LocalFiles.list(folder).isEmpty()) {
            new StateFile(folder.resolve("opened"), "MOPN").write(out -> {});
        }
    }

    /** Finds the channels that were open before and have no files now, as after their disk was replaced. */
    private void recordLosses(List<KnownChannel> channels) throws IOException {
        StateFolder state = environment.state();
        Set<String> lost = new TreeSet<>(state.lostChannels());
        for (KnownChannel channel : channels) {
            if (state.channels().contains(channel)
                    && !configured.containsKey(channel.name())
                    && LocalFiles.list(channel.folder()).isEmpty()) {
                LOG.warn(
                        "The files of channel {} are gone from {}. Its backlog is read again where the sources still have it",
                        channel.name(),
                        channel.folder());
                lost.add(channel.name());
            }
        }
        state.setLostChannels(lost);
    }

    private Path folderOf(Topology.ChannelNode node) {
        return node.channel().folder(environment.state().channelFolder(node.name()));
    }

    /** Opens a channel that the config no longer has, and returns whether a sink has left files to finish there. */
    private boolean openFormer(KnownChannel old) throws IOException {
        Optional<Channel> type = withDefaults(old.type()).or(() -> withDefaults(Relay.LOCAL_TYPE));
        if (type.isEmpty()) {
            return false;
        }
        // A separate environment keeps its metrics apart from those of a new channel with the same name.
        Environment separate = new Environment(environment.state(), environment.scheduler());
        OpenChannel channel = new OpenChannel(separate, old.name(), type.get(), old.folder());
        former.add(channel);
        resolvePrepared(channel);
        long events = channel.queue().size() - channel.queue().preparedSize();
        if (events > 0) {
            throw new IOException(
                    "the " + old.type() + " channel " + old.name() + " still holds " + Numbers.count(events, "event")
                            + " in " + old.folder() + ", which no channel of this config would drain. Put it back as it"
                            + " was until it is empty, or delete that folder to discard them");
        }
        return !channel.queue().progress().all().isEmpty()
                || !channel.queue().progress().prepared().isEmpty();
    }

    /**
     * Tries once to resolve a former channel's prepared transactions. The outcome decides whether the channel is empty, and
     * where its sources resume in their new channels. After a failure a {@link LeftoverFinisher} keeps trying.
     */
    private void resolvePrepared(OpenChannel channel) throws InterruptedIOException {
        for (String sink : channel.queue().progress().prepared().keySet()) {
            try {
                LeftoverFinisher.resolve(channel.queue(), sink, registry, environment.scheduler());
            } catch (IOException | RuntimeException e) {
                LOG.warn(
                        "It is not known yet whether the former sink {} delivered its last events: {}. If it did, a source"
                                + " may send them again. If it did not, the next start asks for channel {} to be put back",
                        sink,
                        Failures.describe(e),
                        channel.name());
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
                throw new InterruptedIOException("interrupted while opening channel " + channel.name());
            }
        }
    }

    private Optional<Channel> withDefaults(String type) {
        return registry.find(Channel.class, type).flatMap(registry::withDefaults);
    }

    /** Closes a topology's channels, and all former ones. A failure of one does not keep the others open. */
    void close(Topology topology) throws IOException {
        Stream<OpenChannel> removed = topology.channels().stream().map(node -> configured.remove(node.name()));
        List<OpenChannel> closing =
                Stream.concat(removed.filter(Objects::nonNull), former.stream()).toList();
        former.clear();
        IOException failure = null;
        for (OpenChannel channel : closing) {
            try {
                channel.queue().close();
            } catch (IOException e) {
                LOG.error("Channel {} did not close cleanly: {}", channel.name(), Failures.describe(e));
                if (e instanceof UnsavedEventsException unsaved) {
                    dumpToTemporaryFolder(channel, unsaved.batches());
                }
                failure = e;
            }
        }
        if (failure != null) {
            throw failure;
        }
    }

    /** Keeps what a channel could not save as dead letters in the temporary folder, which is often on another disk. */
    private void dumpToTemporaryFolder(OpenChannel channel, List<Batch> unsaved) {
        Path state = environment.state().path();
        long left = unsaved.stream().mapToLong(Batch::size).sum();
        try {
            Path temporary = state.getFileSystem().getPath(System.getProperty("java.io.tmpdir"));
            Path folder = Files.createTempDirectory(temporary, "millrace-unsaved-");
            DeadLetters letters = new DeadLetters(folder, channel.id.inDeadLetters(), channel.clock());
            for (Batch batch : unsaved) {
                letters.add(batch, "the channel could not save it at a stop");
                left -= batch.size();
            }
            LOG.error(
                    "The unsaved events of channel {} are in {}. To deliver them, free some space and move that folder's file into {}",
                    channel.name(),
                    DeadLetterFile.folder(folder),
                    DeadLetterFile.resendFolder(state));
        } catch (IOException e) {
            LOG.error("{} events of channel {} are lost: {}", left, channel.name(), Failures.describe(e));
        }
    }
}
