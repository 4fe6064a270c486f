package dev.millrace.sinks.hdfs;

import static org.assertj.core.api.Assertions.assertThat;

import dev.millrace.api.Batch;
import dev.millrace.api.OffsetRanges.Range;
import dev.millrace.api.sink.Progress;
import dev.millrace.api.sink.SinkWriter;
import dev.millrace.api.takeover.Delivery;
import dev.millrace.api.takeover.EventCounts;
import dev.millrace.api.takeover.Lineage;
import dev.millrace.api.takeover.Ownership;
import dev.millrace.api.takeover.Predecessor;
import dev.millrace.api.takeover.RecordScope;
import dev.millrace.sinks.files.FileSink;
import dev.millrace.testkit.Events;
import dev.millrace.testkit.Output;
import dev.millrace.testkit.SinkHarness;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** An agent of a group, which delivers one partition whose events are their own offsets. It plays the runtime's part. */
final class Member extends SinkHarness implements AutoCloseable {
    static final String LOGS = "_millrace/the+group/c1";

    final CrashPoints points = new CrashPoints();
    FileSink sink;
    SinkWriter writer;
    Lineage lineage = new Lineage("the group", "clicks-0", "first");
    long epoch;
    Optional<String> group = Optional.of("the group");
    Progress inDoubt;
    Boolean tookEffect;
    String degraded = "";

    /** The offset up to which the member knows the partition to be delivered. */
    int next;

    Member(Output output, String... settings) {
        sink = (FileSink) HdfsSinkTest.sinkFor(output, settings);
    }

    @Override
    public RecordScope scope() {
        return new RecordScope(agentId(), owner(), "c1", group);
    }

    @Override
    public Optional<Progress> inDoubt() {
        return Optional.ofNullable(inDoubt);
    }

    @Override
    public void resolve(boolean committed) throws IOException {
        if (inDoubt != null) {
            tookEffect = committed;
            super.record(committed ? inDoubt : progress());
            inDoubt = null;
        }
    }

    @Override
    public void degraded(String reason) {
        degraded = reason;
    }

    Member open() throws IOException {
        close();
        writer = sink.open(this, points.stores());
        return this;
    }

    /** Claims the partition after these members, and records what they have delivered. */
    Member takeOver(boolean clean, Member... predecessors) throws Exception {
        epoch = Stream.of(predecessors)
                .mapToLong(member -> member.epoch + 1)
                .max()
                .orElse(epoch);
        List<Predecessor> named =
                Stream.of(predecessors).map(Member::asPredecessor).toList();
        Ownership claim = new Ownership(lineage, epoch, 0, Ownership.HELD, named, clean, Map.of(), List.of());
        next = end(writer.records().orElseThrow().takeOver(List.of(claim)));
        commit();
        return this;
    }

    static int end(List<Delivery> deliveries) {
        return (int) deliveries.stream()
                .flatMap(it -> it.offsets().stream())
                .mapToLong(Range::to)
                .max()
                .orElse(0);
    }

    Predecessor asPredecessor() {
        return new Predecessor(
                agentId(), Map.of("c1", List.of(sink.recordLocation(scope()).orElseThrow())));
    }

    void write(int events) throws Exception {
        write(Events.of(Events.numbers(next, next + events)));
    }

    void write(Batch batch) throws Exception {
        next += batch.size();
        writer.write(batch);
    }

    void prepare() throws Exception {
        inDoubt = writer.prepare();
    }

    void commitAtDestination() throws Exception {
        List<Range> offsets = next == 0 ? List.of() : List.of(new Range(0, next));
        Delivery all = new Delivery(lineage, epoch, offsets, List.of(), EventCounts.NONE, clock().millis(), 0);
        writer.records().orElseThrow().commit(List.of(all));
    }

    void commit() throws Exception {
        prepare();
        commitAtDestination();
        record(inDoubt);
        inDoubt = null;
        writer.publish();
    }

    Member deliver(int events) throws Exception {
        write(events);
        commit();
        return this;
    }

    void stop() throws Exception {
        writer.finish();
        while (writer.wantsCommit()) {
            commit();
        }
        close();
    }

    long lostFiles() {
        return counter("LostFileCount").getCount();
    }

    /** Without {@link #stop}, this leaves HDFS as the loss of the machine does. */
    @Override
    public void close() throws IOException {
        SinkWriter closing = writer;
        writer = null;
        if (closing != null) {
            closing.close();
        }
    }

    static List<String> logs(Output output) throws IOException {
        return new Output(output.fileSystem(), output.uri() + "/" + LOGS).names();
    }

    /** The lines of all data files, after checking that each is finished. */
    static List<String> lines(Output output) throws IOException {
        List<String> lines = new ArrayList<>();
        for (String name : output.names()) {
            assertThat(name).as(output.uri()).doesNotContain(".millrace-").doesNotEndWith(".tmp");
            output.text(name).lines().forEach(lines::add);
        }
        return lines;
    }

    static void assertHolds(Output output, int events) throws IOException {
        assertThat(lines(output)).as(output.uri()).containsExactlyInAnyOrderElementsOf(Events.numbers(0, events));
    }
}
