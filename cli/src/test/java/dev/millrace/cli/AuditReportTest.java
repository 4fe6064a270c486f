package dev.millrace.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.millrace.agent.inspect.ChannelAudit;
import dev.millrace.agent.inspect.PartitionAudit;
import dev.millrace.api.OffsetRanges.Range;
import dev.millrace.api.takeover.Delivery;
import dev.millrace.api.takeover.EventCounts;
import dev.millrace.api.takeover.Gap;
import dev.millrace.api.takeover.Lineage;
import dev.millrace.api.takeover.PartitionStatus;
import java.io.IOException;
import java.net.ConnectException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import org.junit.jupiter.api.Test;

class AuditReportTest {
    private static final Lineage OLD = new Lineage("g", "t-0", "old");
    private static final Lineage NOW = new Lineage("g", "t-0", "now");
    private static final Gap RETENTION = new Gap(100, 200, "removed by retention");
    private static final Optional<PartitionStatus> OFFLINE = Optional.empty();

    private final List<String> lines = new ArrayList<>();
    private OptionalLong until = OptionalLong.empty();

    /** Nine in ten offsets are written, and one is a dead letter. Event time is one second for each offset. */
    private static Delivery delivered(Lineage lineage, long from, long to, Gap... gaps) {
        EventCounts counts = EventCounts.NONE.plus(new EventCounts.Share(0, "k" + from, (to - from) * 9 / 10, 1));
        long committedAt = lineage.equals(OLD) ? 1000 : 2000;
        return new Delivery(lineage, 0, List.of(new Range(from, to)), List.of(gaps), counts, committedAt, to * 1000);
    }

    private static Optional<PartitionStatus> source(Lineage lineage, long committed, long end, Gap... gaps) {
        return Optional.of(
                new PartitionStatus("t-0", Optional.ofNullable(lineage), committed, 0, end, List.of(), List.of(gaps)));
    }

    private int audit(Optional<PartitionStatus> status, Delivery... records) {
        lines.clear();
        AuditReport report = new AuditReport(line -> lines.add(line.strip()), until);
        PartitionAudit partition = PartitionAudit.of("t-0", List.of(records), status);
        report.add(new ChannelAudit(Map.of("g", List.of(partition)), List.of(), status.isPresent()));
        return report.conclude().code();
    }

    private List<String> holes() {
        return lines.stream().filter(line -> line.startsWith("HOLE")).toList();
    }

    @Test
    void mergesRecordsAndCountsEachOnce() {
        Delivery first = delivered(NOW, 50, 100);

        assertThat(audit(source(NOW, 200, 230), delivered(NOW, 100, 200), first, first))
                .isZero();
        assertThat(lines)
                .containsSequence(
                        "t-0: delivered 50-199",
                        "135 written, 13 filtered, 2 dead-lettered",
                        "last commit 1970-01-01T00:00:02Z, event time 1970-01-01T00:03:20Z",
                        "30 later offsets still to come")
                .endsWith("No holes so far, with 30 offsets still to come.");
    }

    @Test
    void aGapIsAHoleUnlessAFormerOwnerHasFilledIt() {
        Delivery heir = delivered(NOW, 200, 300, RETENTION);

        assertThat(audit(OFFLINE, heir, delivered(NOW, 0, 150))).isEqualTo(65);
        assertThat(holes()).containsExactly("HOLE 150-199 (50): removed by retention");
        assertThat(audit(OFFLINE, heir)).isEqualTo(65);
        assertThat(audit(source(NOW, 200, 200, RETENTION), delivered(NOW, 0, 100)))
                .isEqualTo(65);
        assertThat(lines).endsWith("Incomplete: the group went on without 100 offsets.");
        assertThat(audit(OFFLINE, heir, delivered(NOW, 0, 200))).isZero();
    }

    @Test
    void aResetIsAHoleOnlyIfItSkipsOffsets() {
        String hole = "HOLE 100-499 (400): passed over by a reset, which began a new lineage";

        assertThat(audit(OFFLINE, delivered(NOW, 500, 600), delivered(OLD, 0, 100)))
                .isEqualTo(65);
        assertThat(lines).containsSubsequence("t-0: delivered 0-99", "t-0, after a reset: delivered 500-599", hole);
        assertThat(audit(source(null, 500, 500), delivered(OLD, 0, 100))).isEqualTo(65);
        assertThat(holes()).containsExactly(hole);
        assertThat(audit(OFFLINE, delivered(NOW, 0, 60), delivered(OLD, 0, 100)))
                .isZero();
        assertThat(audit(source(null, -1, 100), delivered(OLD, 0, 100))).isZero();
    }

    @Test
    void theGroupsOffsetTellsWhatIsStillToBeDeliveredFromWhatIsUnknown() {
        Delivery[] records = {delivered(NOW, 0, 100), delivered(NOW, 200, 300)};

        assertThat(audit(source(NOW, 150, 300), records)).isEqualTo(75);
        assertThat(holes())
                .containsExactly(
                        "HOLE 100-149 (50): unknown: the group has passed them, but no record covers them",
                        "HOLE 150-199 (50): not delivered yet");
        assertThat(audit(OFFLINE, records)).isEqualTo(75);
        assertThat(holes()).containsExactly("HOLE 100-199 (100): not delivered yet, or unknown");
        assertThat(audit(source(NOW, 0, 300), records[1])).isEqualTo(75);
        assertThat(holes()).containsExactly("HOLE 0-199 (200): not delivered yet");
    }

    @Test
    void aPartitionWithoutDeliveriesIsCompleteOnlyIfItHasNothingToDeliver() {
        assertThat(audit(source(null, -1, 0))).isZero();
        assertThat(audit(source(NOW, 70, 70), Delivery.none(NOW, 0))).isZero();
        assertThat(audit(source(null, -1, 70))).isEqualTo(75);
        assertThat(lines).contains("t-0: nothing delivered", "70 later offsets still to come");
        assertThat(audit(source(NOW, 70, 70))).isEqualTo(75);
        assertThat(holes()).singleElement().asString().startsWith("HOLE 0-69 (70): unknown");
    }

    @Test
    void aTimeIsReachedByEventTimeOrByTheEndOfTheLog() {
        until = OptionalLong.of(150_000);

        assertThat(audit(source(NOW, 100, 101), delivered(NOW, 0, 100))).isEqualTo(75);
        assertThat(lines).endsWith("Not complete yet: 1 partition has not reached 1970-01-01T00:02:30Z.");
        assertThat(audit(OFFLINE, delivered(NOW, 0, 100))).isEqualTo(75);
        assertThat(audit(source(NOW, 100, 100), delivered(NOW, 0, 100))).isZero();
        assertThat(audit(OFFLINE, delivered(NOW, 0, 150))).isZero();
        assertThat(lines)
                .endsWith(
                        "Complete before 1970-01-01T00:02:30Z: no holes, and each partition has reached that time or its end.");
    }

    @Test
    void aTimeInTheFutureIsNotReachedByTheEndOfTheLog() {
        until = OptionalLong.of(Instant.parse("2200-01-01T00:00:00Z").toEpochMilli());
        assertThat(audit(source(NOW, 100, 100), delivered(NOW, 0, 100))).isEqualTo(75);
        assertThat(lines).endsWith("Not complete yet: 2200-01-01T00:00:00Z is in the future.");
    }

    @Test
    void aTimeWithoutAZoneIsLocal() {
        AuditCommand.Time time = new AuditCommand.Time();
        assertThat(time.convert("2024-03-05T00:00")).isEqualTo(time.convert("2024-03-05"));
        assertThat(List.of("1970-01-01T09:00+09:00", "1970-01-01T09:00+09", "1970-01-01T00:00Z"))
                .map(time::convert)
                .containsOnly(OptionalLong.of(0));
    }

    @Test
    void saysThatATopicIsMissing() {
        AuditReport report = new AuditReport(lines::add, until);
        report.add(new ChannelAudit(Map.of("g", List.of()), List.of(), true));
        assertThat(report.conclude()).isEqualTo(ExitStatus.FAILURE);
        assertThat(lines.get(0)).contains("none of its topics exists");
    }

    @Test
    void anUnreadDestinationIsNeverCompleteAndItsErrorHasNoSecret() {
        AuditReport report = new AuditReport(lines::add, until);
        PartitionAudit whole = PartitionAudit.of("t-0", List.of(delivered(NOW, 0, 100)), OFFLINE);
        report.add(new ChannelAudit(Map.of("g\u001b", List.of(whole)), List.of("no password=s3cret"), false));
        report.failed(new IOException("hdfs://kim:s3cret@nn/logs", new ConnectException("refused")));

        assertThat(report.conclude()).isEqualTo(ExitStatus.UNREACHABLE);
        assertThat(String.join("\n", lines)).contains("Cannot tell").doesNotContain("s3cret", "\u001b");
    }
}
