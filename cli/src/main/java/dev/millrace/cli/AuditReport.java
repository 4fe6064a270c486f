package dev.millrace.cli;

import static dev.millrace.api.Numbers.count;
import static dev.millrace.api.Numbers.number;

import dev.millrace.agent.inspect.ChannelAudit;
import dev.millrace.agent.inspect.PartitionAudit;
import dev.millrace.api.OffsetRanges.Range;
import dev.millrace.api.config.Secrets;
import dev.millrace.api.takeover.Delivery;
import dev.millrace.records.Table;
import java.io.IOException;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalLong;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/** Prints the audits of channels as they come, and then one verdict on all of them. */
final class AuditReport {
    private final Consumer<String> out;
    private final OptionalLong until;
    private final List<PartitionAudit> partitions = new ArrayList<>();

    /** The reasons why channels that have records could not be audited. */
    private final List<ExitStatus> failures = new ArrayList<>();

    private boolean hasOmissions;

    AuditReport(Consumer<String> out, OptionalLong until) {
        // The names and causes come from files and servers, which anyone may have written to.
        this.out = line -> out.accept(Table.safe(line));
        this.until = until;
    }

    void add(ChannelAudit channel) {
        channel.notes().forEach(note -> out.accept("  " + Secrets.redact(note)));
        hasOmissions |= !channel.notes().isEmpty();
        channel.groups().forEach((group, audits) -> {
            out.accept("  Group " + group + (audits.isEmpty() ? whyEmpty(channel) : ""));
            if (audits.isEmpty()) {
                failures.add(channel.sourcesAnswered() ? ExitStatus.FAILURE : ExitStatus.UNREACHABLE);
            }
            audits.forEach(this::print);
            partitions.addAll(audits);
        });
    }

    private static String whyEmpty(ChannelAudit channel) {
        return channel.sourcesAnswered()
                ? ": none of its topics exists, and no records were found"
                : ": no records were found";
    }

    void failed(IOException failure) {
        out.accept("  Error: " + Millrace.reason(failure));
        failures.add(ExitStatus.of(failure) == ExitStatus.UNREACHABLE ? ExitStatus.UNREACHABLE : ExitStatus.FAILURE);
    }

    private void print(PartitionAudit partition) {
        String heading = partition.partition();
        for (PartitionAudit.LineageAudit lineage : partition.lineages()) {
            Delivery delivery = lineage.delivery();
            String offsets = delivery.offsets().stream().map(AuditReport::range).collect(Collectors.joining(", "));
            out.accept("    " + heading + ": " + (offsets.isEmpty() ? "nothing delivered" : "delivered " + offsets));
            if (!offsets.isEmpty()) {
                out.accept("      " + number(delivery.counts().written()) + " written, " + number(lineage.filtered())
                        + " filtered, " + number(delivery.counts().deadLetters()) + " dead-lettered");
                out.accept("      "
                        + (delivery.committedAt() > 0 ? "last commit " + time(delivery.committedAt()) + ", " : "")
                        + "event time " + time(delivery.eventTime()));
            }
            lineage.holes()
                    .forEach(hole -> out.accept(
                            "      HOLE " + range(hole.offsets()) + " (" + number(size(hole)) + "): " + hole.cause()));
            heading = partition.partition() + ", after a reset";
        }
        if (partition.remaining().orElse(0) > 0) {
            out.accept("      " + count(partition.remaining().getAsLong(), "later offset") + " still to come");
        }
    }

    /** Prints the verdict, and returns the status that goes with it. */
    ExitStatus conclude() {
        if (partitions.stream()
                .flatMap(audit -> audit.lineages().stream())
                .anyMatch(lineage -> lineage.filtered() > 0)) {
            out.accept("Filtered offsets also include events for other channels, the source's dead letters,"
                    + " transaction markers, and aborted or compacted records.");
        }
        if (!failures.isEmpty()) {
            return verdict(
                    failures.get(0), "Cannot tell: the commit records of a channel are missing or cannot be read.");
        }
        if (partitions.isEmpty()) {
            return verdict(ExitStatus.FAILURE, "Cannot tell: no sink keeps commit records of a shared source.");
        }
        long passed = offsetsIn(PartitionAudit.Hole::isPassed);
        if (passed > 0) {
            return verdict(
                    ExitStatus.BAD_DATA, "Incomplete: the group went on without " + count(passed, "offset") + ".");
        }
        long open = offsetsIn(hole -> true);
        if (open > 0) {
            return verdict(ExitStatus.NOT_YET, "Not complete yet: no record covers " + count(open, "offset") + ".");
        }
        long behind = partitions.stream().filter(audit -> audit.isBehind(until)).count();
        if (behind > 0) {
            return verdict(
                    ExitStatus.NOT_YET,
                    "Not complete yet: " + count(behind, "partition") + (behind == 1 ? " has " : " have ")
                            + (until.isPresent() ? "not reached " + time(until.getAsLong()) : "nothing delivered")
                            + ".");
        }
        if (until.orElse(0) > System.currentTimeMillis()) {
            return verdict(ExitStatus.NOT_YET, "Not complete yet: " + time(until.getAsLong()) + " is in the future.");
        }
        return verdict(ExitStatus.SUCCESS, extent() + (hasOmissions ? ", in what could be audited." : "."));
    }

    /** Describes an audit without holes. It says "complete" only if the end of the logs or the time asked for is reached. */
    private String extent() {
        if (partitions.stream().allMatch(audit -> audit.remaining().orElse(1) == 0)) {
            return "Complete: no holes, and nothing more to come";
        }
        if (until.isPresent()) {
            return "Complete before " + time(until.getAsLong())
                    + ": no holes, and each partition has reached that time or its end";
        }
        if (partitions.stream().anyMatch(audit -> audit.remaining().isEmpty())) {
            return "No holes so far, but there may be more to come";
        }
        long remaining = partitions.stream()
                .mapToLong(audit -> audit.remaining().orElseThrow())
                .sum();
        return "No holes so far, with " + count(remaining, "offset") + " still to come";
    }

    private ExitStatus verdict(ExitStatus status, String sentence) {
        out.accept(sentence);
        return status;
    }

    private long offsetsIn(Predicate<PartitionAudit.Hole> wanted) {
        return partitions.stream()
                .flatMap(audit -> audit.holes().stream())
                .filter(wanted)
                .mapToLong(AuditReport::size)
                .sum();
    }

    private static long size(PartitionAudit.Hole hole) {
        return hole.offsets().to() - hole.offsets().from();
    }

    /** Both ends are included, and have no separators, so that they can be given to Kafka's tools. */
    private static String range(Range range) {
        return range.from() + "-" + (range.to() - 1);
    }

    private static String time(long millis) {
        return millis <= 0
                ? "unknown"
                : Instant.ofEpochMilli(millis).truncatedTo(ChronoUnit.SECONDS).toString();
    }
}
