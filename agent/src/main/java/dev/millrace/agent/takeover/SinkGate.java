package dev.millrace.agent.takeover;

import static java.util.Objects.requireNonNull;

import dev.millrace.api.Batch;
import dev.millrace.api.Deadline;
import dev.millrace.api.Failures;
import dev.millrace.api.OffsetRanges;
import dev.millrace.api.Span;
import dev.millrace.api.takeover.CommitRecords;
import dev.millrace.api.takeover.Delivery;
import dev.millrace.api.takeover.Lineage;
import dev.millrace.api.takeover.Ownership;
import dev.millrace.api.takeover.Predecessor;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Stands between a channel and one sink, and lets through only those events of a shared source that no agent has
 * delivered and that this agent may deliver. Only the sink's thread calls it.
 */
public final class SinkGate {
    /** What to do with the first events of a batch. The others go back to the channel. */
    public sealed interface Verdict {}

    /** The first so many events are to be written. */
    public record Write(int events) implements Verdict {}

    /** The first so many events are to be committed without being written, since they are another agent's. */
    public record Skip(int events) implements Verdict {}

    /** No event may pass yet. */
    public record Wait(String reason) implements Verdict {}

    /** The pause after a failed look-up, for a sink that cannot go on without one. */
    private static final Duration URGENT_RETRY = Duration.ofSeconds(1);

    private static final Duration RETRY = Duration.ofSeconds(30);

    private static final Logger LOG = LoggerFactory.getLogger(SinkGate.class);

    private final SharedStreams shared;
    private final String sink;
    private final ClaimLookUps lookUps;
    private final Map<SharedStream, UncommittedEvents> uncommitted = new LinkedHashMap<>();

    /** What the present writer has recorded. */
    private final Map<Lineage, Delivery> recorded = new HashMap<>();

    private List<Delivery> committing = List.of();
    private List<SharedStream> completing = List.of();
    private @Nullable CommitRecords records;
    private Deadline nextLookUp;
    private String lookUpFailure = "";

    /** Create all gates of a channel before any of its sinks starts. */
    SinkGate(SharedStreams shared, String sink, boolean keepsRecords) {
        this.shared = shared;
        this.sink = sink;
        lookUps = new ClaimLookUps(shared.scheduler);
        nextLookUp = shared.scheduler.deadline(Duration.ZERO);
        if (keepsRecords) {
            shared.recording.add(this);
        }
    }

    /** A new writer has been opened. An heir may have fenced the last one, so every claim must be looked up again. */
    public void opened(Optional<CommitRecords> writerRecords) {
        records = writerRecords.orElse(null);
        recorded.clear();
        synchronized (shared) {
            shared.all().forEach(stream -> stream.verified.remove(this));
        }
    }

    /** Decides about a batch that was taken. It may ask the source's servers. */
    public Verdict admit(Batch batch) {
        SharedStream stream = shared.find(batch.span());
        if (stream == null) {
            return new Write(batch.size());
        }
        lookUp(stream);
        synchronized (shared) {
            Verdict verdict = decide(stream, batch);
            if (verdict instanceof Write) {
                stream.writing.add(this);
                uncommitted.computeIfAbsent(stream, any -> new UncommittedEvents());
            }
            return verdict;
        }
    }

    private Verdict decide(SharedStream stream, Batch batch) {
        Ownership ownership = stream.ownership();
        if (ownership != null && batch.offset(0) >= ownership.limit()) {
            return new Skip(batch.size());
        }
        if (isUnverified(stream)) {
            return new Wait("it cannot ask the source who owns " + stream.name + ": " + lookUpFailure);
        }
        if (stream.isPaused()) {
            return new Wait("its source is handing partitions over");
        }
        if (ownership == null) {
            return new Write(batch.size());
        }
        Optional<SinkGate> awaited = stream.takenOver.contains(this)
                ? shared.recording.stream()
                        .filter(other -> !stream.takenOver.contains(other) && !stream.mayGoAhead())
                        .findFirst()
                : Optional.of(this);
        if (awaited.isPresent()) {
            return new Wait("sink " + awaited.get().sink + " must first find out what the last owner of "
                    + ownership.lineage().partition() + " delivered");
        }
        OffsetRanges delivered = OffsetRanges.of(shared.delivered(ownership).offsets());
        delivered.add(0, ownership.deliveredByChannel().getOrDefault(shared.channel, 0L));
        long first = batch.offset(0);
        long missing = delivered.nextMissing(first);
        return missing > first
                ? new Skip(countBelow(batch, missing))
                : new Write(countBelow(batch, Math.min(ownership.limit(), delivered.nextPresent(first))));
    }

    private static int countBelow(Batch batch, long offset) {
        int count = batch.offset(batch.size() - 1) < offset ? batch.size() : 0;
        while (count < batch.size() && batch.offset(count) < offset) {
            count++;
        }
        return count;
    }

    /** Without records a sink cannot be fenced, so it goes on with what it knows when the source does not answer. */
    private boolean isUnverified(SharedStream stream) {
        return records != null && !stream.verified.contains(this);
    }

    /** Looks up a stream's claim if that is due, and with it those of the source's other streams. */
    private void lookUp(SharedStream wanted) {
        Map<SharedStream, Long> versions = new LinkedHashMap<>();
        synchronized (shared) {
            boolean urgent = isUnverified(wanted);
            if (!(urgent || wanted.isStale()) || !nextLookUp.hasPassed()) {
                return;
            }
            shared.all().stream()
                    .filter(stream -> stream.source.equals(wanted.source))
                    .forEach(stream -> versions.put(stream, stream.version()));
        }
        try {
            Map<String, Ownership> found = lookUps.lookUp(
                    wanted.source,
                    versions.keySet().stream().map(stream -> stream.name).collect(Collectors.toSet()));
            synchronized (shared) {
                versions.forEach((stream, version) -> {
                    if (stream.version() == version) {
                        stream.lookedUp(requireNonNull(found.get(stream.name)));
                        stream.verified.add(this);
                    }
                });
                shared.notifyAll();
            }
        } catch (IOException e) {
            lookUpFailure = Failures.describe(e);
            synchronized (shared) {
                nextLookUp = shared.scheduler.deadline(isUnverified(wanted) ? URGENT_RETRY : RETRY);
            }
        }
    }

    /** Whether {@link #takeOver} has work to do. The sink must commit its events first. */
    public boolean needsTakeover() {
        lookUps.closeIfIdle();
        synchronized (shared) {
            return shared.all().stream().anyMatch(this::awaitsTakeover);
        }
    }

    private boolean awaitsTakeover(SharedStream stream) {
        return stream.needsTakeover() && !stream.takenOver.contains(this);
    }

    /** Fences the predecessors of each new stream, and tells the channel's other sinks what they had delivered. */
    public void takeOver() throws IOException, InterruptedException {
        Map<SharedStream, Ownership> streams = new LinkedHashMap<>();
        synchronized (shared) {
            shared.all().stream()
                    .filter(this::awaitsTakeover)
                    .forEach(stream -> streams.put(stream, forThisChannel(requireNonNull(stream.ownership()))));
        }
        List<Delivery> found = records == null ? List.of() : records.takeOver(List.copyOf(streams.values()));
        synchronized (shared) {
            streams.values().forEach(shared::delivered);
            found.forEach(shared::learn);
            streams.keySet().forEach(stream -> stream.takenOver.add(this));
            shared.notifyAll();
        }
        String ends = streams.values().stream()
                .filter(ownership -> records != null
                        && !ownership.clean()
                        && !ownership.predecessors().isEmpty())
                .map(ownership -> ownership.lineage().partition() + " from " + firstUndelivered(ownership))
                .sorted()
                .collect(Collectors.joining(", "));
        if (!ends.isEmpty()) {
            LOG.info("Sink {} has taken over, and delivers {}", sink, ends);
        }
    }

    private long firstUndelivered(Ownership ownership) {
        synchronized (shared) {
            return OffsetRanges.of(shared.delivered(ownership).offsets()).nextMissing(ownership.begin());
        }
    }

    /** Leaves out this agent, whose own writers are fenced when they are reopened, and the other channels' locations. */
    private Ownership forThisChannel(Ownership ownership) {
        List<Predecessor> others = new ArrayList<>();
        for (Predecessor predecessor : ownership.predecessors()) {
            Map<String, List<String>> all = predecessor.locations();
            // Two agents with one channel each may have given it different names.
            List<String> own = all.getOrDefault(
                    shared.channel, all.size() == 1 && shared.isOnlyChannel ? predecessor.allLocations() : List.of());
            if (!predecessor.agentId().equals(shared.agentId)) {
                others.add(new Predecessor(predecessor.agentId(), Map.of(shared.channel, own)));
            }
        }
        return ownership.withPredecessors(others);
    }

    /** Notes events that the writer has accepted. */
    public void written(Batch batch) {
        of(batch.span()).ifPresent(events -> events.add(batch, requireNonNull(batch.span())));
    }

    /** Notes that the sink made dead letters of events that it was given. */
    public void deadLettered(Batch batch) {
        of(batch.span()).ifPresent(events -> events.countDeadLetters(batch.size()));
    }

    /** Notes that the sink wrote nothing for some events that it was given. */
    public void filtered(Span span, int count) {
        of(span).ifPresent(events -> events.countFiltered(count));
    }

    private Optional<UncommittedEvents> of(@Nullable Span span) {
        return span == null || uncommitted.isEmpty()
                ? Optional.empty()
                : Optional.ofNullable(uncommitted.get(shared.find(span)));
    }

    /** Whether the source is waiting for a commit: of a finished takeover, or of events of a stream that it gives up. */
    public boolean needsCommit() {
        synchronized (shared) {
            return shared.all().stream().anyMatch(stream -> isComplete(stream) && !stream.recorded.contains(this))
                    || uncommitted.keySet().stream().anyMatch(SharedStream::isPaused);
        }
    }

    private boolean isComplete(SharedStream stream) {
        return stream.isAssigned() && shared.recording.contains(this) && stream.takenOver.containsAll(shared.recording);
    }

    /** Whether a commit would add to the records although it has no events, as when offsets were filtered out. */
    public boolean hasUnrecorded() {
        synchronized (shared) {
            return records != null && !changes().isEmpty();
        }
    }

    /** Returns what the commit that is about to begin must record. */
    public List<Delivery> beginCommit() {
        synchronized (shared) {
            committing = changes();
            completing = shared.all().stream().filter(this::isComplete).toList();
            return committing;
        }
    }

    private List<Delivery> changes() {
        Map<Lineage, Delivery> changes = new LinkedHashMap<>();
        for (SharedStream stream : shared.all()) {
            Ownership ownership = stream.ownership();
            UncommittedEvents events = uncommitted.get(stream);
            if (ownership != null && (events != null || (stream.isAssigned() && stream.takenOver.contains(this)))) {
                Delivery all = shared.describe(stream, ownership);
                changes.merge(
                        all.lineage(),
                        events == null
                                ? all
                                : events.addTo(
                                        all,
                                        ownership.epoch(),
                                        sink,
                                        shared.scheduler.clock().millis()),
                        Delivery::merge);
            }
        }
        return changes.values().stream()
                .filter(delivery -> !delivery.equals(recorded.get(delivery.lineage())))
                .toList();
    }

    /** The commit has taken effect. */
    public void committed() {
        synchronized (shared) {
            committing.forEach(shared::learn);
            completing.forEach(stream -> stream.recorded.add(this));
        }
        committing.forEach(delivery -> recorded.put(delivery.lineage(), delivery));
        rolledBack();
    }

    /** The events that were let through are no longer in the sink's transaction. */
    public void rolledBack() {
        synchronized (shared) {
            uncommitted.keySet().forEach(stream -> stream.writing.remove(this));
            shared.notifyAll();
        }
        uncommitted.clear();
        committing = List.of();
        completing = List.of();
    }

    public void close() {
        lookUps.close();
    }
}
