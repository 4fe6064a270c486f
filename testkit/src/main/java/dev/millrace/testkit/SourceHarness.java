package dev.millrace.testkit;

import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.millrace.api.Batch;
import dev.millrace.api.Position;
import dev.millrace.api.Span;
import dev.millrace.api.source.Source;
import dev.millrace.api.source.SourceContext;
import dev.millrace.api.source.SourceReader;
import dev.millrace.api.takeover.Handover;
import java.io.Closeable;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;

/**
 * Stands in for the runtime and one channel around a source, on the test's thread. It does not drop replayed events,
 * and it fails if a span does not begin where the last one ended.
 */
public final class SourceHarness extends TestContext implements SourceContext, Closeable {
    private static final Duration PATIENCE = Duration.ofSeconds(30);

    private final List<Batch> batches = new ArrayList<>();
    private @Nullable SourceReader reader;
    private @Nullable Handover handover;
    private boolean full;
    private final Set<String> expected = new HashSet<>();
    private int timesCaughtUp;
    private int waitsForSink;

    /** How many of the batches count as safe; all if it is negative. */
    private int safeBatches = -1;

    /** How many of the safe batches count as delivered. */
    private int deliveredBatches = Integer.MAX_VALUE;

    public SourceHarness start(Source source) throws IOException {
        close();
        reader = source.open(this);
        return this;
    }

    public SourceReader reader() {
        return requireNonNull(reader, "no source has been started");
    }

    /** Polls until a condition holds. */
    public void pollUntil(Callable<Boolean> condition) {
        await().pollInSameThread()
                .pollDelay(Duration.ZERO)
                .pollInterval(Duration.ofMillis(1))
                .atMost(PATIENCE)
                .until(() -> {
                    expected.clear();
                    reader().poll();
                    return condition.call();
                });
    }

    /** Polls until at least that many events have come in all, and gives their bodies. */
    public List<String> read(int events) {
        pollUntil(() -> batches.stream().mapToInt(Batch::size).sum() >= events);
        return bodies();
    }

    public List<String> bodies() {
        return batches.stream().flatMap(batch -> Events.bodies(batch).stream()).toList();
    }

    public List<Map<String, String>> headers() {
        return batches.stream().flatMap(batch -> Events.headers(batch).stream()).toList();
    }

    /** Gives the sources that start from now on these sinks to hand partitions over with. */
    public void setHandover(Handover sinks) {
        handover = sinks;
    }

    @Override
    public Optional<Handover> handover() {
        return Optional.ofNullable(handover);
    }

    /** While it is full, the channel refuses requests. */
    public void setFull(boolean isFull) {
        full = isFull;
    }

    /** Stops the safe offsets from advancing, as when the sink is down. */
    public void stallSink() {
        safeBatches = batches.size();
    }

    /** Stops only the delivered offsets from advancing, as when the sink of a file channel is down. */
    public void stallDelivery() {
        deliveredBatches = batches.size();
    }

    /** Ends the reader, loses the channel with its positions, and returns the bodies that had been delivered. */
    public List<String> loseChannel() throws IOException {
        close();
        batches.subList(countDelivered(), batches.size()).clear();
        List<String> delivered = bodies();
        batches.clear();
        resumeSink();
        return delivered;
    }

    public void resumeSink() {
        deliveredBatches = Integer.MAX_VALUE;
        safeBatches = -1;
    }

    /** Ends the reader, and loses all but the first events, as a crash of a memory channel does. */
    public void crashKeeping(int events) throws IOException {
        List<Batch> kept = new ArrayList<>();
        int left = events;
        for (int i = 0; i < batches.size() && (left > 0 || batches.get(i).size() == 0); i++) {
            Batch batch = batches.get(i);
            int end = batch.sliceEnd(left);
            kept.add(batch.slice(0, end));
            if (end < batch.size()) {
                // A later marker would move the position past the events that are lost.
                break;
            }
            left -= Math.min(left, end);
        }
        batches.clear();
        batches.addAll(kept);
        close();
        safeBatches = -1;
    }

    @Override
    public List<Position> positions() {
        return List.copyOf(positionsAfter(batches.size()).values());
    }

    private Map<String, Position> positionsAfter(int count) {
        Map<String, Position> positions = new LinkedHashMap<>();
        for (Batch batch : batches.subList(0, count)) {
            Span span = batch.span();
            if (span != null) {
                positions.put(span.stream(), new Position(span.stream(), span.begin(), span.to(), span.note()));
                if (span.kind() == Span.Kind.LAST) {
                    positions.remove(span.stream());
                }
            }
        }
        return positions;
    }

    @Override
    public void put(Batch batch) {
        Span span = batch.span();
        if (span != null) {
            Position last = positionsAfter(batches.size()).get(span.stream());
            assertThat(span.from()).as("start of %s", span).isEqualTo(last == null ? span.begin() : last.offset());
        }
        batches.add(batch);
    }

    @Override
    public boolean offer(List<Batch> request, Duration waited) {
        if (!full) {
            request.forEach(this::put);
        }
        return !full;
    }

    @Override
    public boolean flush(Duration wait) {
        return safeBatches < 0;
    }

    @Override
    public long safeOffset(String stream) {
        return offsetAfter(countSafe(), stream);
    }

    @Override
    public long deliveredOffset(String stream) {
        return offsetAfter(countDelivered(), stream);
    }

    private int countSafe() {
        return safeBatches < 0 ? batches.size() : Math.min(safeBatches, batches.size());
    }

    private int countDelivered() {
        return Math.min(deliveredBatches, countSafe());
    }

    private long offsetAfter(int count, String stream) {
        Position position = positionsAfter(count).get(stream);
        return position == null ? -1 : position.offset();
    }

    @Override
    public void expect(String stream) {
        expected.add(stream);
    }

    /** Returns the streams for which the last poll reported unread events. */
    public Set<String> expected() {
        return expected;
    }

    @Override
    public void caughtUp() {
        timesCaughtUp++;
    }

    public int timesCaughtUp() {
        return timesCaughtUp;
    }

    /** How often the source has waited for offsets to become safe. */
    public int waitsForSink() {
        return waitsForSink;
    }

    @Override
    public boolean awaitSafe(Map<String, Long> offsets, Duration wait) {
        waitsForSink++;
        return offsets.entrySet().stream().allMatch(end -> safeOffset(end.getKey()) >= end.getValue());
    }

    @Override
    public boolean awaitDelivered(Map<String, Long> offsets, Duration wait) {
        waitsForSink++;
        return offsets.entrySet().stream().allMatch(end -> deliveredOffset(end.getKey()) >= end.getValue());
    }

    @Override
    public void close() throws IOException {
        if (reader != null) {
            reader.close();
            reader = null;
        }
    }
}
