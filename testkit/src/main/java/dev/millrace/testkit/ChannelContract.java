package dev.millrace.testkit;

import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import dev.millrace.api.Batch;
import dev.millrace.api.BatchBuilder;
import dev.millrace.api.Deadline;
import dev.millrace.api.HeaderValues;
import dev.millrace.api.Position;
import dev.millrace.api.RawText;
import dev.millrace.api.Scheduler;
import dev.millrace.api.Span;
import dev.millrace.api.channel.Channel;
import dev.millrace.api.channel.ChannelReport;
import dev.millrace.api.channel.EventQueue;
import dev.millrace.api.channel.SinkTransaction;
import dev.millrace.api.sink.Progress;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.FutureTask;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The tests that every channel which stores positions and progress must pass. */
public abstract class ChannelContract {
    protected static final Duration WAIT = Duration.ofSeconds(10);
    private static final int LARGE_EVENTS = 48;
    private static final Progress PROGRESS = new Progress("test", List.of(List.of("a", "b c"), List.of()));

    private final List<EventQueue> opened = new ArrayList<>();
    private Path scratch = Path.of("");
    private Path folder = scratch;
    private ChannelHarness context = new ChannelHarness(folder);

    /** Configures the channel under test with a capacity in events. */
    protected abstract Channel channel(int capacity);

    @BeforeEach
    protected void useFolder(@TempDir Path temporary) {
        scratch = temporary;
        folder = temporary.resolve("channel");
    }

    @AfterEach
    protected void closeAll() throws IOException {
        for (EventQueue queue : opened) {
            queue.close();
        }
        opened.clear();
    }

    protected final Path folder() {
        return folder;
    }

    /** The context of the queue that was opened last. */
    protected final ChannelHarness context() {
        return context;
    }

    protected final EventQueue open(Channel channel) throws IOException {
        context = new ChannelHarness(folder);
        EventQueue queue = channel.open(context);
        opened.add(queue);
        return queue;
    }

    protected final EventQueue open() throws IOException {
        return open(channel(100_000));
    }

    /** Closes all queues, and replaces their folder with what a kill at this moment would have left of it. */
    protected final void crash() throws IOException {
        Path survivor = ChannelHarness.snapshot(folder, scratch.resolve(Scratch.name()));
        closeAll();
        Scratch.delete(folder);
        folder = survivor;
    }

    protected static void put(EventQueue queue, Batch batch) throws IOException, InterruptedException {
        queue.put("source", batch);
        assertThat(queue.sync(WAIT)).isTrue();
    }

    private static List<String> take(SinkTransaction transaction, int max) throws IOException, InterruptedException {
        return Events.bodies(requireNonNull(transaction.take(max, WAIT)));
    }

    @Test
    public void aStopKeepsTheStreamAndTheOffsetOfEachEvent() throws Exception {
        Span span = new Span("s", 0, 5, Long.MAX_VALUE, "note", Span.Kind.PERISHABLE);
        long[] offsets = {5, 5, 133, 1L << 40};
        try (EventQueue queue = open()) {
            put(queue, Events.of("a", "b", "c", "d").at(span, HeaderValues.ofNumbers(offsets)));
        }
        Batch taken = requireNonNull(open().transaction("sink").take(4, WAIT));
        assertThat(taken.span()).isEqualTo(span);
        assertThat(IntStream.range(0, taken.size()).mapToLong(taken::offset).toArray())
                .isEqualTo(offsets);
    }

    @Test
    public void aStopKeepsHeadersThatFewEventsHave() throws Exception {
        BatchBuilder events = new BatchBuilder();
        List<Map<String, String>> headers = new ArrayList<>();
        for (int i = 0; i < 200; i++) {
            events.add("body").header("name" + i % 70, "value" + i);
            headers.add(Map.of("name" + i % 70, "value" + i));
        }
        try (EventQueue queue = open()) {
            put(queue, events.build(Events.TIME).slice(30, 190));
        }
        Batch taken = requireNonNull(open().transaction("sink").take(200, WAIT));
        assertThat(Events.headers(taken)).isEqualTo(headers.subList(30, 190));
        assertThat(Events.headers(taken.filter(event -> event >= 100))).isEqualTo(headers.subList(130, 190));
        assertThat(taken.weight()).isLessThan(160 * 200);
    }

    @Test
    public void aStopKeepsUndeliveredEventsWithTheirHeaders() throws Exception {
        Batch batch = new BatchBuilder()
                .add("one")
                .header("only", "1")
                .add(new byte[] {-1, '\n'})
                .header("key", RawText.fromUtf8(new byte[] {-1, 0}))
                .header(Batch.INTERNAL + "flag", "")
                .add("")
                .build(Events.TIME)
                .withHeader("shared", HeaderValues.of("서울"))
                .withHeader("number", HeaderValues.ofNumbers(new long[] {7, 8, -9}));
        try (EventQueue queue = open()) {
            put(queue, batch);
            take(queue.transaction("sink"), 3);
        }

        Batch back = requireNonNull(open().transaction("sink").take(10, WAIT));
        assertThat(Events.headers(back)).isEqualTo(Events.headers(batch));
        assertThat(Events.bodies(back)).isEqualTo(Events.bodies(batch));
        assertThat(back.allHeadersOf(1)).isEqualTo(batch.allHeadersOf(1));
        assertThat(back.body(1)).containsExactly(-1, '\n');
        assertThat(back.arrival()).isEqualTo(Events.TIME);
    }

    @Test
    public void inspectingShowsTheBacklogAndLeavesIt() throws Exception {
        try (EventQueue queue = open()) {
            put(queue, Events.ofStream("s", 0, 5));
            SinkTransaction transaction = queue.transaction("sink");
            take(transaction, 2);
            transaction.commit(PROGRESS);
        }
        List<String> backlog = new ArrayList<>();
        ChannelReport report = channel(1).inspect(folder, batch -> backlog.addAll(Events.bodies(batch)));

        assertThat(backlog).isEqualTo(Events.numbers(2, 5));
        assertThat(report.progress()).containsOnlyKeys("sink");
        assertThat(report.positions()).containsOnlyKeys("source");
        assertThat(report.damage()).isEmpty();
        assertThat(ChannelHarness.takeAll(open().transaction("sink"))).isEqualTo(backlog);
    }

    @Test
    public void aRollbackReturnsEventsInOrder() throws Exception {
        EventQueue queue = open();
        put(queue, Events.of("a", "b", "c"));
        put(queue, Events.of("d"));
        SinkTransaction transaction = queue.transaction("sink");
        take(transaction, 1);
        take(transaction, 1);
        transaction.rollback();

        assertThat(queue.size()).isEqualTo(4);
        assertThat(ChannelHarness.takeAll(transaction)).containsExactly("a", "b", "c", "d");
    }

    @Test
    public void requeuingKeepsEventsThatShareAnOffsetTogether() throws Exception {
        EventQueue queue = open();
        Span span = new Span("s", 0, 0, 3, "", Span.Kind.PERISHABLE);
        put(queue, Events.of("a", "b", "c", "d").at(span, HeaderValues.ofNumbers(new long[] {0, 1, 1, 2})));
        SinkTransaction transaction = queue.transaction("sink");
        take(transaction, 4);

        assertThat(transaction.requeue(2)).isEqualTo(3);
        transaction.commit(Progress.NONE);

        assertThat(queue.size()).isEqualTo(3);
        assertThat(ChannelHarness.takeAll(transaction)).containsExactly("b", "c", "d");
    }

    @Test
    public void concurrentSinksDeliverABacklogAndNewEventsOnce() throws Exception {
        try (EventQueue queue = open()) {
            for (int from = 0; from < 5000; from += 100) {
                queue.put("source", Events.ofStream("s", from, from + 100));
            }
            assertThat(queue.sync(WAIT)).isTrue();
        }
        EventQueue queue = open();
        List<String> delivered = Collections.synchronizedList(new ArrayList<>());
        List<FutureTask<?>> sinks = new ArrayList<>();
        for (String name : List.of("a", "b", "c")) {
            SinkTransaction transaction = queue.transaction(name);
            FutureTask<?> sink = new FutureTask<>(() -> drain(transaction, delivered, 10_000));
            Scheduler.system().start(name, sink);
            sinks.add(sink);
        }
        for (int from = 5000; from < 10_000; from += 100) {
            put(queue, Events.ofStream("s", from, from + 100));
        }

        for (FutureTask<?> sink : sinks) {
            assertThat(sink.get()).isEqualTo(true);
        }
        delivered.sort(Comparator.comparing(Integer::valueOf));
        assertThat(delivered).isEqualTo(Events.numbers(0, 10_000));
        assertThat(queue.size()).isZero();
    }

    /** Commits each take, and returns whether all sinks together delivered that many events in time. */
    private static boolean drain(SinkTransaction transaction, List<String> delivered, int events) throws Exception {
        Deadline deadline = Deadline.in(Duration.ofMinutes(1));
        while (delivered.size() < events && !deadline.hasPassed()) {
            Batch batch = transaction.take(70, Duration.ofMillis(10));
            if (batch != null) {
                transaction.commit(Progress.NONE);
                delivered.addAll(Events.bodies(batch));
            }
        }
        return delivered.size() >= events;
    }

    @Test
    public void aCommitStoresTakesAndProgressTogether() throws Exception {
        EventQueue queue = open();
        put(queue, Events.ofStream("s", 0, 10));
        SinkTransaction transaction = queue.transaction("sink");
        take(transaction, 4);
        transaction.commit(PROGRESS);
        take(transaction, 4);
        queue.progress().store("other", PROGRESS);
        assertThat(queue.positions().safeOffset("source", "s")).isEqualTo(queue.isDurable() ? 10 : 4);
        crash();

        queue = open();
        put(queue, Events.ofStream("s", 0, 12));
        assertThat(queue.progress().all()).isEqualTo(Map.of("sink", PROGRESS, "other", PROGRESS));
        assertThat(ChannelHarness.takeAll(queue.transaction("sink"))).isEqualTo(Events.numbers(4, 12));
    }

    @Test
    public void aBatchWithoutEventsMovesThePositionAndTheLastOneEndsIt() throws Exception {
        put(open(), Events.ofStream("s", 0, 10).filter(event -> false));
        crash();
        EventQueue queue = open();
        assertThat(queue.positions().of("source")).contains(List.of(new Position("s", 0, 10, "note 10")));

        put(queue, Batch.marker(new Span("s", 0, 10, 10, "", Span.Kind.LAST)));
        crash();
        assertThat(open().positions().of("source")).contains(List.of());
    }

    @Test
    public void aRegisteredSourceIsKnownAfterACrash() throws Exception {
        EventQueue queue = open();
        assertThat(queue.positions().of("source")).isEmpty();
        queue.positions().register("source", List.of(new Position("s", 2, 5, "note")));
        crash();

        assertThat(open().positions().of("source")).contains(List.of(new Position("s", 2, 5, "note")));
    }

    @Test
    public void anUnregisteredSourceIsUnknownAfterACrash() throws Exception {
        EventQueue queue = open();
        queue.positions().register("source", List.of(new Position("s", 2, 5, "note")));
        queue.positions().unregister("source");
        crash();

        assertThat(open().positions().of("source")).isEmpty();
    }

    private EventQueue restart(boolean crash) throws IOException {
        if (crash) {
            crash();
        } else {
            closeAll();
        }
        return open();
    }

    private static SinkTransaction prepare(EventQueue queue, int events) throws IOException, InterruptedException {
        SinkTransaction transaction = queue.transaction("sink");
        take(transaction, events);
        transaction.prepare(PROGRESS);
        return transaction;
    }

    private static List<String> deliverAll(EventQueue queue, String sink) throws IOException, InterruptedException {
        SinkTransaction transaction = queue.transaction(sink);
        List<String> bodies = ChannelHarness.takeAll(transaction);
        transaction.commit(Progress.NONE);
        return bodies;
    }

    @Test
    public void preparedEventsStayWithTheirSinkAndBlockNobody() throws Exception {
        EventQueue queue = open(channel(2));
        put(queue, Events.of("a", "b"));
        prepare(queue, 2).abort();
        SinkTransaction transaction = prepare(queue, 2);
        transaction.rollback();
        queue.progress().store("sink", Progress.NONE);

        assertThat(queue.size()).isEqualTo(2);
        assertThat(queue.progress().prepared()).isEqualTo(Map.of("sink", PROGRESS));
        assertThat(queue.transaction("other").needsCommit()).isFalse();
        assertThat(queue.awaitRoom(1, Long.MAX_VALUE / 2, WAIT)).isTrue();
        put(queue, Events.of("c"));
        assertThat(transaction.take(1, Duration.ZERO)).isNull();
        assertThat(deliverAll(queue, "other")).containsExactly("c");
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    public void preparedEventsThatCannotBeReplayedSurviveStops(boolean commit) throws Exception {
        EventQueue queue = open();
        put(queue, Events.of("a", "b", "c", "d"));
        take(queue.transaction("other"), 1);
        prepare(queue, 2);
        restart(false);
        closeAll();
        assertThat(channel(1).inspect(folder, batch -> {}).prepared()).isEqualTo(Map.of("sink", PROGRESS));
        assertThat(deliverAll(open(), "other")).containsExactly("a", "d");

        queue = restart(true);
        assertThat(queue.size()).isEqualTo(2);
        assertThat(queue.progress().all()).isEmpty();
        resolve(queue.transaction("sink"), commit);

        queue = restart(true);
        assertThat(queue.progress().prepared()).isEmpty();
        assertThat(queue.progress().all()).isEqualTo(commit ? Map.of("sink", PROGRESS) : Map.of());
        assertThat(deliverAll(queue, "other")).isEqualTo(commit ? List.of() : List.of("b", "c"));
    }

    private static void resolve(SinkTransaction transaction, boolean commit) throws IOException, InterruptedException {
        if (commit) {
            transaction.commit(PROGRESS);
        } else {
            transaction.abort();
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    public void anAbortAfterTheStreamHasEndedLosesNothing(boolean crash) throws Exception {
        EventQueue queue = open();
        put(queue, Events.ofStream("s", 0, 6));
        prepare(queue, 3);
        queue = restart(crash);
        put(queue, Events.ofStream("s", 0, 6));
        put(queue, Batch.marker(new Span("s", 0, 6, 6, "", Span.Kind.LAST)));
        assertThat(deliverAll(queue, "other")).isEqualTo(Events.numbers(3, 6));

        queue = restart(false);
        queue.transaction("sink").abort();
        assertThat(deliverAll(queue, "other")).isEqualTo(Events.numbers(0, 3));
    }

    @Test
    public void theDeliveredOffsetFollowsCommitsInAnyOrder() throws Exception {
        EventQueue queue = open();
        put(queue, Events.ofStream("s", 0, 10));
        put(queue, Events.ofStream("s", 10, 20).filter(event -> false));
        put(queue, Events.ofStream("s", 25, 30));
        put(queue, Events.ofStream("s", 30, 40).filter(event -> false));
        queue = restart(false);
        SinkTransaction first = prepare(queue, 4);
        SinkTransaction second = queue.transaction("second");
        take(second, 3);
        second.commit(Progress.NONE);
        assertThat(queue.positions().deliveredOffset("source", "s")).isLessThanOrEqualTo(0);

        first.commit(PROGRESS);
        assertThat(queue.positions().deliveredOffset("source", "s")).isEqualTo(7);
        deliverAll(queue, "second");
        assertThat(queue.positions().deliveredOffset("source", "s")).isEqualTo(40);
    }

    @Test
    public void aFailingSinkMakesNoRoom() throws Exception {
        EventQueue queue = open(channel(2));
        assertThat(queue.awaitRoom(5, 1, Duration.ZERO))
                .as("room in an empty channel")
                .isTrue();
        put(queue, Events.of("a", "b"));
        assertThat(queue.awaitRoom(1, 1, Duration.ZERO)).isFalse();
        SinkTransaction transaction = queue.transaction("sink");
        take(transaction, 2);
        transaction.rollback();
        take(transaction, 2);
        assertThat(queue.awaitRoom(1, 1, Duration.ZERO)).isFalse();

        transaction.commit(Progress.NONE);
        assertThat(queue.awaitRoom(1, 1, Duration.ZERO)).isTrue();
    }

    /**
     * Checks the channel against a model: a source that replays from the channel's position, and three sinks that keep
     * what they commit.
     */
    @ParameterizedTest
    @ValueSource(longs = {1, 2, 3, 4, 5, 6, 7, 8})
    public void randomPutsTakesCommitsFailuresAndRestartsDeliverEachEventOnce(long seed) throws Exception {
        Random random = new Random(seed);
        List<String> delivered = new ArrayList<>();
        List<List<String>> uncommitted =
                Stream.<List<String>>generate(ArrayList::new).limit(3).toList();
        Set<String> prepared = new HashSet<>();
        int produced = 0;
        for (int life = 0; life < 6; life++) {
            EventQueue queue = open();
            int next = queue.positions().of("source").orElse(List.of()).stream()
                    .mapToInt(at -> (int) at.offset())
                    .sum();
            // The source starts earlier, as it does when another of its channels is further behind.
            next -= random.nextInt(next + 1) / 2;
            List<String> names = List.of("a", "b", "c");
            List<SinkTransaction> transactions =
                    names.stream().map(queue::transaction).toList();
            assertThat(queue.progress().prepared().keySet()).isEqualTo(prepared);
            names.stream()
                    .filter(name -> !prepared.contains(name))
                    .forEach(name -> uncommitted.get(names.indexOf(name)).clear());
            for (int step = 0; step < 60; step++) {
                int sink = random.nextInt(3);
                long low = queue.positions().deliveredOffset("source", "s");
                assertThat(IntStream.range(0, (int) low)
                                .filter(event -> event % 7 != 3)
                                .mapToObj(Integer::toString))
                        .allMatch(Set.copyOf(delivered)::contains);
                switch (random.nextInt(11)) {
                    case 0, 1 -> {
                        int from = next;
                        next += 1 + random.nextInt(20);
                        put(queue, Events.ofStream("s", from, next).filter(event -> (from + event) % 7 != 3));
                        produced = Math.max(produced, next);
                    }
                    case 2, 3 -> {
                        transactions.get(sink).commit(random.nextBoolean() ? PROGRESS : Progress.NONE);
                        delivered.addAll(uncommitted.get(sink));
                        uncommitted.get(sink).clear();
                        prepared.remove(names.get(sink));
                    }
                    case 4 -> {
                        transactions.get(sink).rollback();
                        if (!prepared.contains(names.get(sink))) {
                            uncommitted.get(sink).clear();
                        }
                    }
                    case 5, 6 -> {
                        transactions.get(sink).prepare(PROGRESS);
                        prepared.add(names.get(sink));
                    }
                    case 7 -> {
                        transactions.get(sink).abort();
                        uncommitted.get(sink).clear();
                        prepared.remove(names.get(sink));
                    }
                    default ->
                        Optional.ofNullable(transactions.get(sink).take(1 + random.nextInt(12), Duration.ZERO))
                                .ifPresent(batch -> uncommitted.get(sink).addAll(Events.bodies(batch)));
                }
            }
            if (random.nextBoolean()) {
                crash();
            } else {
                closeAll();
            }
        }
        EventQueue queue = open();
        put(queue, Events.ofStream("s", 0, produced).filter(event -> event % 7 != 3));
        for (String sink : prepared) {
            queue.transaction(sink).abort();
        }
        delivered.addAll(deliverAll(queue, "a"));

        assertThat(delivered)
                .containsExactlyInAnyOrderElementsOf(IntStream.range(0, produced)
                        .filter(event -> event % 7 != 3)
                        .mapToObj(Integer::toString)
                        .toList());
        assertThat(queue.size()).isZero();
        assertThat(queue.positions().safeOffset("source", "s")).isEqualTo(produced);
        assertThat(queue.positions().deliveredOffset("source", "s")).isEqualTo(produced);
    }

    /** Takes 48 replayable events of 1 MiB each, which is more than a transaction keeps in memory. */
    private static SinkTransaction takeAndSpill(EventQueue queue) throws IOException, InterruptedException {
        SinkTransaction transaction = queue.transaction("sink");
        for (int offset = 0; offset < LARGE_EVENTS; offset++) {
            put(queue, large(offset));
            assertThat(transaction.take(1, WAIT)).isNotNull();
            transaction.spill();
        }
        return transaction;
    }

    private static Batch large(int offset) {
        return Events.of(offset + " " + "x".repeat(1 << 20))
                .withHeader("h", HeaderValues.of("v" + offset))
                .at(
                        new Span("s", 0, offset, offset + 1L, "", Span.Kind.PERISHABLE),
                        HeaderValues.ofNumbers(new long[] {offset}));
    }

    private static void assertTakesLargeEventsInOrder(SinkTransaction transaction)
            throws IOException, InterruptedException {
        for (int offset = 0; offset < LARGE_EVENTS; offset++) {
            Batch taken = requireNonNull(transaction.take(1, WAIT));
            assertThat(taken.span()).isEqualTo(large(offset).span());
            assertThat(taken.headersOf(0)).isEqualTo(Map.of("h", "v" + offset));
            assertThat(taken.text(0).equals(large(offset).text(0))).isTrue();
            transaction.spill();
        }
    }

    @Test
    public void aSpilledTransactionOutgrowsTheMemoryAndComesBackAtEachRollback() throws Exception {
        EventQueue queue = open();
        context.budget().divideAmong(1, 20, 1);
        SinkTransaction transaction = takeAndSpill(queue);
        assertThat(context.memoryShare()).isLessThan((long) LARGE_EVENTS << 20);
        assertThat(transaction.needsCommit()).isFalse();

        for (int attempt = 0; attempt < 2; attempt++) {
            transaction.rollback();
            assertTakesLargeEventsInOrder(transaction);
        }
        transaction.commit(PROGRESS);

        assertThat(queue.size()).isZero();
        assertThat(queue.positions().deliveredOffset("source", "s")).isEqualTo(LARGE_EVENTS);
    }

    @Test
    public void aStopLosesNoSpilledEventThatTheSourceSendsAgain() throws Exception {
        try (EventQueue queue = open()) {
            context.budget().divideAmong(1, 20, 1);
            takeAndSpill(queue);
        }

        EventQueue queue = open();
        for (long offset = queue.positions().of("source").orElseThrow().get(0).offset();
                offset < LARGE_EVENTS;
                offset++) {
            put(queue, large((int) offset));
        }
        assertThat(queue.size()).isEqualTo(LARGE_EVENTS);
        assertTakesLargeEventsInOrder(queue.transaction("sink"));
    }

    @Test
    public void aSpilledTransactionThatWasPreparedCanBeAbortedAfterACrash() throws Exception {
        takeAndSpill(open()).prepare(PROGRESS);
        crash();

        EventQueue queue = open();
        context.budget().divideAmong(1, 20, 1);
        for (int offset = 0; offset < LARGE_EVENTS; offset++) {
            put(queue, large(offset));
        }
        SinkTransaction transaction = queue.transaction("sink");
        transaction.abort();

        assertTakesLargeEventsInOrder(transaction);
    }
}
