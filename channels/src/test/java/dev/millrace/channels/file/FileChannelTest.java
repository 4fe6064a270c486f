package dev.millrace.channels.file;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.millrace.api.Batch;
import dev.millrace.api.Numbers;
import dev.millrace.api.channel.Channel;
import dev.millrace.api.channel.EventQueue;
import dev.millrace.api.channel.SinkTransaction;
import dev.millrace.api.sink.Progress;
import dev.millrace.channels.BufferedBatch;
import dev.millrace.channels.Limits;
import dev.millrace.storage.LocalFiles;
import dev.millrace.testkit.ChannelContract;
import dev.millrace.testkit.ChannelHarness;
import dev.millrace.testkit.Components;
import dev.millrace.testkit.Events;
import java.io.IOException;
import java.io.InputStream;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class FileChannelTest extends ChannelContract {
    private static final int RECORDS = 120;
    private static final int PER_RECORD = 10;

    @Override
    protected Channel channel(int capacity) {
        return channelWith("capacity=" + capacity);
    }

    private static Channel channelWith(String... settings) {
        return Components.create(
                Channel.class,
                "file",
                Components.with(List.of("maxFileSize=16384", "minimumRequiredSpace=1048576"), settings));
    }

    private LogFolder log() {
        return new LogFolder(folder(), new ChronicleFraming());
    }

    private static List<String> lines(int from, int to) {
        return IntStream.range(from, to)
                .mapToObj(n -> "line " + n + " of the log, with some more text")
                .toList();
    }

    private List<String> fillSeveralSegments() throws Exception {
        try (EventQueue queue = open()) {
            for (int i = 0; i < RECORDS; i++) {
                put(queue, Events.of(lines(i * PER_RECORD, (i + 1) * PER_RECORD)));
            }
        }
        assertThat(log().segments()).hasSizeGreaterThan(3);
        return lines(0, RECORDS * PER_RECORD);
    }

    @Test
    void consumedSegmentsAreDeletedAndAllFilesArePrivate() throws Exception {
        List<String> written = fillSeveralSegments();
        try (Stream<Path> files = Files.walk(folder())) {
            assertThat(files)
                    .allSatisfy(file -> assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(file)))
                            .endsWith("------"));
        }
        SinkTransaction transaction = open().transaction("sink");
        assertThat(ChannelHarness.takeAll(transaction)).isEqualTo(written);
        transaction.commit(Progress.NONE);

        await().until(() -> log().segments().size() == 1);
    }

    @Test
    void preparedEventsKeepTheirSegmentsAndHoldTheDeliveredOffsetBack() throws Exception {
        try (EventQueue queue = open()) {
            for (int from = 0; from < 20_000; from += 500) {
                put(queue, Events.ofStream("s", from, from + 500));
            }
        }
        EventQueue queue = open();
        SinkTransaction other = queue.transaction("other");
        SinkTransaction sink = queue.transaction("sink");
        other.take(500, WAIT);
        other.take(100, WAIT);
        other.commit(Progress.NONE);
        assertThat(queue.positions().deliveredOffset("source", "s")).isEqualTo(600);
        sink.take(100, WAIT);
        sink.prepare(Progress.NONE);
        ChannelHarness.takeAll(other);
        other.commit(Progress.NONE);
        await().until(() -> log().segments().size() == 2);
        crash();

        queue = open();
        assertThat(queue.positions().deliveredOffset("source", "s")).isEqualTo(600);
        sink = queue.transaction("sink");
        sink.abort();
        Batch again = sink.take(500, WAIT);
        assertThat(again.span())
                .isEqualTo(Events.ofStream("s", 500, 1000).slice(100, 200).span());
        assertThat(Events.bodies(again)).isEqualTo(Events.numbers(600, 700));
        sink.commit(Progress.NONE);
        assertThat(queue.positions().deliveredOffset("source", "s")).isEqualTo(20_000);
    }

    @Test
    void anEventLargerThanAChronicleRecordComesBackWhole() throws Exception {
        String huge = "0123456789".repeat(2_000_000);
        put(open(), Events.of("before", huge, "after"));
        crash();

        assertThat(ChannelHarness.takeAll(open().transaction("sink")).equals(List.of("before", huge, "after")))
                .isTrue();
    }

    @Test
    void belowTheMinimumOfFreeSpaceItRefusesEventsAndKeepsDraining() throws Exception {
        List<String> written = fillSeveralSegments();
        EventQueue queue = open(channelWith("minimumRequiredSpace=" + Long.MAX_VALUE));
        assertThat(queue.awaitRoom(1, 1, Duration.ZERO)).isFalse();

        SinkTransaction transaction = queue.transaction("sink");
        assertThat(ChannelHarness.takeAll(transaction)).isEqualTo(written);
        transaction.commit(Progress.NONE);
        assertThat(queue.size()).isZero();
    }

    enum Damage {
        CUT,
        ZEROED,
        FLIPPED
    }

    static Stream<Object[]> damages() {
        return Stream.of(Damage.values())
                .flatMap(damage -> IntStream.range(0, 8).mapToObj(seed -> new Object[] {damage, seed}));
    }

    @ParameterizedTest
    @MethodSource("damages")
    void damageCostsOnlyWhatCannotBeReadAndIsCounted(Damage damage, int seed) throws Exception {
        List<String> written = fillSeveralSegments();
        Random random = new Random(31L * seed + damage.name().hashCode());
        List<Segment> segments = log().segments();
        Path file = segments.get(seed == 0 ? segments.size() - 1 : random.nextInt(segments.size()))
                .file();
        String content = start(file);
        int first = content.indexOf("MRF");
        // One seed hits Chronicle's own header; the others hit the records and what lies between them.
        int at = seed == 1 ? random.nextInt(200) : first + random.nextInt(content.lastIndexOf("more text") - first);
        try (RandomAccessFile bytes = new RandomAccessFile(file.toFile(), "rw")) {
            bytes.seek(at);
            switch (damage) {
                case CUT -> bytes.setLength(at);
                case ZEROED -> bytes.write(new byte[1000]);
                case FLIPPED -> bytes.write(content.charAt(at) ^ (1 << random.nextInt(8)));
            }
        }
        List<String> reported = channel(1).inspect(folder(), batch -> {}).damage();

        EventQueue queue = open();
        put(queue, Events.of("new"));
        SinkTransaction transaction = queue.transaction("sink");
        List<String> read = ChannelHarness.takeAll(transaction);
        transaction.commit(Progress.NONE);

        assertThat(read.remove(read.size() - 1)).isEqualTo("new");
        assertThat(written.stream().filter(Set.copyOf(read)::contains).toList()).isEqualTo(read);
        int lost = written.size() - read.size();
        assertThat(lost)
                .isLessThanOrEqualTo(PER_RECORD
                        * switch (damage) {
                            case CUT -> 35;
                            case ZEROED -> 3;
                            case FLIPPED -> 1;
                        });
        assertThat(context().counter("EventLostCount").getCount()).isEqualTo(lost);
        assertThat(queue.size()).isZero();
        if (lost > 0) {
            assertThat(reported)
                    .anyMatch(line -> line.equals(Numbers.count(lost, "event") + " cannot be read from " + file));
            assertThat(LocalFiles.list(folder().resolve("damaged"))).hasSize(1);
        }
    }

    private static String start(Path file) throws IOException {
        try (InputStream in = Files.newInputStream(file)) {
            return new String(in.readNBytes(1 << 20), ISO_8859_1);
        }
    }

    @Test
    void aDamagedCheckpointAndStaleLocksCostNothing() throws Exception {
        List<String> written = fillSeveralSegments();
        Files.writeString(folder().resolve("checkpoint"), "junk");
        for (Segment segment : log().segments()) {
            Files.writeString(segment.folder().resolve("metadata.cq4t"), "junk");
        }

        assertThat(ChannelHarness.takeAll(open().transaction("sink"))).isEqualTo(written);
    }

    /** A power cut can keep a later page of an unforced write and lose an earlier one. */
    @Test
    void recordsAfterATornWriteAreDroppedSoThatTheSourceSendsItAgain() throws Exception {
        Segment segment;
        try (LogWriter writer = new LogWriter(log(), 1 << 20, 0, new Recovery(List.of(), new LogState(), 0))) {
            writer.roll(new LogState());
            segment = writer.segments().get(0);
            writer.append(0, List.of(record(0, 10)));
            writer.append(1, List.of(record(10, 20), record(20, 30)));
        }
        try (RandomAccessFile bytes = new RandomAccessFile(segment.file().toFile(), "rw")) {
            bytes.seek(start(segment.file()).indexOf("14\n15\n"));
            bytes.write(new byte[6]);
        }

        EventQueue queue = open();
        assertThat(queue.positions().safeOffset("source", "s")).isEqualTo(10);
        put(queue, Events.ofStream("s", 10, 30));
        crash();
        assertThat(ChannelHarness.takeAll(open().transaction("sink"))).isEqualTo(Events.numbers(0, 30));
    }

    private static LogRecord record(int from, int to) {
        return LogRecord.Events.of(new BufferedBatch("source", Events.ofStream("s", from, to), from));
    }

    @Test
    void aGroupWhoseSyncFailsIsWrittenAgainAndDeliveredOnce() throws Exception {
        FailingSyncs framing = new FailingSyncs();
        EventQueue queue = open(new FileChannelSettings(
                new Limits(100, 100, WAIT),
                List.of(),
                1 << 20,
                0,
                framing,
                new FlumeFolders(List.of(), List.of(), false)));
        put(queue, Events.of("a"));
        framing.failNext.set(true);
        put(queue, Events.of("b"));
        put(queue, Events.of("c"));

        assertThat(context().counter("EventPutErrorCount").getCount()).isOne();
        assertThat(queue.size()).isEqualTo(3);
        crash();
        assertThat(ChannelHarness.takeAll(open().transaction("sink"))).containsExactly("a", "b", "c");
    }

    @Test
    void encryptionStopsTheStart() {
        assertThatThrownBy(() -> channelWith("encryption.keyProvider.keyStorePassword=sesame"))
                .hasMessageContaining("does not encrypt")
                .hasMessageNotContaining("sesame");
    }

    @Test
    void theFirstVersionOfTheOwnerFileKeepsAChannelOffFlumesLogs(@TempDir Path data) throws IOException {
        Files.writeString(data.resolve("log-1"), "Flume's");
        Files.copy(Path.of("src/test/resources/fixtures/millrace-owner-1"), data.resolve("millrace-owner"));
        assertThat(channelWith("dataDirs=" + data).describeFlumeBacklog(folder()))
                .singleElement()
                .asString()
                .contains("went to the channel in /data/a/millrace");
    }

    @Test
    void aSpillableChannelHoldsBothOfItsCapacities() throws IOException {
        assertThat(open(Components.create(
                                Channel.class,
                                "SPILLABLEMEMORY",
                                "memoryCapacity=10",
                                "overflowCapacity=90",
                                "byteCapacity=800000"))
                        .capacity())
                .isEqualTo(100);
    }
}
