package dev.millrace.cli;

import dev.millrace.agent.config.Topology;
import dev.millrace.agent.state.EventJson;
import dev.millrace.agent.state.StateFolder;
import dev.millrace.api.channel.ChannelReport;
import dev.millrace.api.config.Registry;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** Looks into the channels of a stopped agent. It changes no event. */
@Command(name = "channel", description = "Looks into the channels of a stopped agent.")
final class ChannelCommand {
    private static final String ONLY = "Only this channel.";

    private interface Inspector {
        ChannelReport inspect(Topology.ChannelNode channel, Path folder) throws IOException;
    }

    @Command(description = "Shows each channel's backlog, oldest event and positions, and verifies its checksums.")
    int inspect(
            @Mixin AgentOptions options,
            @Option(names = "--channel", paramLabel = "NAME", description = ONLY) @Nullable String only)
            throws IOException {
        return forEachChannel(options, only, (node, folder) -> {
            LongSummaryStatistics events = new LongSummaryStatistics();
            LongSummaryStatistics bytes = new LongSummaryStatistics();
            LongSummaryStatistics arrivals = new LongSummaryStatistics();
            ChannelReport report = node.channel().inspect(folder, batch -> {
                events.accept(batch.size());
                bytes.accept(batch.bytes() - batch.size());
                arrivals.accept(batch.arrival());
            });
            System.out.printf(
                    "%s (%s) in %s%n  backlog: %d events, %d bytes%n",
                    node.name(), node.type(), folder, events.getSum(), bytes.getSum());
            if (events.getSum() > 0) {
                System.out.println("  oldest event: arrived " + Instant.ofEpochMilli(arrivals.getMin()));
            }
            report.positions()
                    .forEach((source, positions) -> positions.forEach(at -> System.out.println(
                            ("  source " + source + ": at " + at.offset() + " of " + at.stream() + " " + at.note())
                                    .stripTrailing())));
            report.progress()
                    .keySet()
                    .forEach(sink -> System.out.println("  sink " + sink + ": has files that the next start finishes"));
            report.prepared()
                    .keySet()
                    .forEach(
                            sink -> System.out.println(
                                    "  sink " + sink
                                            + ": has a prepared transaction; the next start asks the destination whether it was delivered"));
            System.out.println("  checksums: " + (report.damage().isEmpty() ? "verified" : "damage found"));
            return report;
        });
    }

    @Command(description = "Prints the backlog as JSON Lines.")
    int dump(
            @Mixin AgentOptions options,
            @Option(names = "--channel", paramLabel = "NAME", description = ONLY) @Nullable String only)
            throws IOException {
        // System.out would hide a full disk or a closed pipe.
        OutputStream out = new FileOutputStream(FileDescriptor.out);
        return forEachChannel(
                options,
                only,
                (node, folder) -> node.channel().inspect(folder, batch -> {
                    try {
                        EventJson.write(out, batch, Map.of("channel", node.name()));
                    } catch (IOException e) {
                        throw new UncheckedIOException(e);
                    }
                }));
    }

    private static int forEachChannel(AgentOptions options, @Nullable String only, Inspector inspector)
            throws IOException {
        Optional<Topology> topology = options.load(Registry.load());
        if (topology.isEmpty()) {
            return 1;
        }
        List<Topology.ChannelNode> channels = topology.get().expanded().channels().stream()
                .filter(node -> only == null || node.name().equals(only))
                .toList();
        if (channels.isEmpty()) {
            throw new IOException("the agent has no channel named " + only);
        }
        int status = 0;
        try (StateFolder state = StateFolder.openToInspect(options.existingStateFolder())) {
            for (Topology.ChannelNode node : channels) {
                Path folder = node.channel().folder(state.channelFolder(node.name()));
                for (String damage : inspector.inspect(node, folder).damage()) {
                    System.err.println("millrace: channel " + node.name() + " is damaged: " + damage
                            + ". The agent will skip that and go on");
                    status = 1;
                }
            }
        }
        return status;
    }
}
