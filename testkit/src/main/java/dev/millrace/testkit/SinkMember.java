package dev.millrace.testkit;

import static java.util.Objects.requireNonNull;

import dev.millrace.api.Batch;
import dev.millrace.api.OffsetRanges.Range;
import dev.millrace.api.sink.Progress;
import dev.millrace.api.sink.Sink;
import dev.millrace.api.sink.SinkWriter;
import dev.millrace.api.takeover.Delivery;
import dev.millrace.api.takeover.EventCounts;
import dev.millrace.api.takeover.Lineage;
import dev.millrace.api.takeover.Ownership;
import dev.millrace.api.takeover.Predecessor;
import dev.millrace.api.takeover.RecordScope;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** An agent of a group, which delivers one partition whose events are their own offsets. It plays the runtime's part. */
public abstract class SinkMember extends SinkHarness implements AutoCloseable {
    public Lineage lineage = new Lineage("the group", "clicks-0", "first");
    public long epoch;
    public Optional<String> group = Optional.of("the group");
    public @Nullable Progress inDoubt;
    public @Nullable Boolean tookEffect;
    public String degraded = "";

    /** The offset up to which the member knows the partition to be delivered. */
    public int next;

    public @Nullable SinkWriter writer;

    protected abstract Sink sink();

    protected SinkWriter openWriter() throws IOException {
        return sink().open(this);
    }

    protected Batch batchOf(List<String> bodies) {
        return Events.of(bodies);
    }

    private SinkWriter writer() {
        return requireNonNull(writer);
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

    public SinkMember open() throws IOException {
        close();
        writer = openWriter();
        return this;
    }

    /** Claims the partition after these members, and records what they have delivered. */
    public SinkMember takeOver(boolean clean, SinkMember... predecessors) throws Exception {
        epoch = Stream.of(predecessors)
                .mapToLong(member -> member.epoch + 1)
                .max()
                .orElse(epoch);
        List<Predecessor> named =
                Stream.of(predecessors).map(SinkMember::asPredecessor).toList();
        Ownership claim = new Ownership(lineage, epoch, 0, Ownership.HELD, named, clean, Map.of(), List.of());
        next = end(writer().records().orElseThrow().takeOver(List.of(claim)));
        commit();
        return this;
    }

    public static int end(List<Delivery> deliveries) {
        return (int) deliveries.stream()
                .flatMap(it -> it.offsets().stream())
                .mapToLong(Range::to)
                .max()
                .orElse(0);
    }

    public Predecessor asPredecessor() {
        return new Predecessor(
                agentId(), Map.of("c1", List.of(sink().recordLocation(scope()).orElseThrow())));
    }

    public void write(int events) throws Exception {
        write(batchOf(Events.numbers(next, next + events)));
    }

    public void write(Batch batch) throws Exception {
        next += batch.size();
        writer().write(batch);
    }

    public void prepare() throws Exception {
        inDoubt = writer().prepare();
    }

    public void commitAtDestination() throws Exception {
        List<Range> offsets = next == 0 ? List.of() : List.of(new Range(0, next));
        Delivery all = new Delivery(lineage, epoch, offsets, List.of(), EventCounts.NONE, clock().millis(), 0);
        writer().records().orElseThrow().commit(List.of(all));
    }

    public void commit() throws Exception {
        prepare();
        commitAtDestination();
        record(requireNonNull(inDoubt));
        inDoubt = null;
        writer().publish();
    }

    public SinkMember deliver(int events) throws Exception {
        write(events);
        commit();
        return this;
    }

    public void stop() throws Exception {
        writer().finish();
        while (writer().wantsCommit()) {
            commit();
        }
        close();
    }

    public long lostFiles() {
        return counter("LostFileCount").getCount();
    }

    /** Without {@link #stop}, this leaves the destination as the loss of the machine does. */
    @Override
    public void close() throws IOException {
        SinkWriter closing = writer;
        writer = null;
        if (closing != null) {
            closing.close();
        }
    }
}
