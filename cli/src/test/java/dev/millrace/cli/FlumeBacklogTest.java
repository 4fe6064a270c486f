package dev.millrace.cli;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.millrace.agent.Agent;
import dev.millrace.api.Batch;
import dev.millrace.api.Numbers;
import dev.millrace.api.channel.Channel;
import dev.millrace.api.channel.EventQueue;
import dev.millrace.api.channel.SinkTransaction;
import dev.millrace.api.sink.Progress;
import dev.millrace.storage.LocalFiles;
import dev.millrace.testkit.ChannelHarness;
import dev.millrace.testkit.Components;
import dev.millrace.testkit.Events;
import dev.millrace.testkit.Output;
import dev.millrace.testkit.Scratch;
import java.io.IOException;
import java.io.OutputStream;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.security.KeyStore;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.FutureTask;
import javax.crypto.KeyGenerator;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** File channels on the folders that Flume's own channel has left. A copy of the folders of a running Flume stands for a kill. */
class FlumeBacklogTest extends InProcessAgents {
    private static final Duration WAIT = Duration.ofSeconds(30);

    private ChannelHarness context;

    @BeforeAll
    static void findFlumesJars() {
        System.setProperty("millrace.flume.lib", "../plugins/target/flume");
    }

    private String[] settings(String root, String... more) {
        Path at = folder.resolve(root);
        return Components.with(
                List.of(
                        "dataDirs=" + at.resolve("a") + "," + at.resolve("b"),
                        "checkpointDir=" + at.resolve("checkpoint"),
                        "minimumRequiredSpace=1048576"),
                more);
    }

    private Flume flume(String... more) throws Exception {
        return new Flume(settings("flume", more));
    }

    private void leave(int from, int to) throws Exception {
        try (Flume flume = flume()) {
            flume.fill(from, to, 100);
        }
    }

    private Channel channel(String root, String... more) {
        return Components.create(Channel.class, "file", settings(root, more));
    }

    private EventQueue open(Channel channel) throws IOException {
        context = new ChannelHarness(channel.folder(folder));
        return channel.open(context);
    }

    private List<String> describe(Channel channel) throws IOException {
        return channel.describeFlumeBacklog(channel.folder(folder));
    }

    private static List<String> deliver(EventQueue queue, int most) throws Exception {
        List<String> bodies = new ArrayList<>();
        SinkTransaction transaction = queue.transaction("sink");
        while (bodies.size() < most && queue.size() > 0) {
            Batch batch = transaction.take(most - bodies.size(), Duration.ofMillis(20));
            if (batch != null) {
                assertThat(batch.headersOf(0))
                        .isEqualTo(Map.of("copy", "é" + Events.bodies(batch).get(0)));
                bodies.addAll(Events.bodies(batch));
                transaction.commit(Progress.NONE);
            }
        }
        return bodies;
    }

    /** Delivers all events, and waits for the end of the takeover. */
    private List<String> drain(Channel channel) throws Exception {
        try (EventQueue queue = open(channel)) {
            List<String> bodies = deliver(queue, Integer.MAX_VALUE);
            assertThat(queue.awaitRoom(1, 1, WAIT)).isTrue();
            return bodies;
        }
    }

    private Map<Path, String> flumesFiles(String root) throws IOException {
        Map<Path, String> files = new TreeMap<>();
        for (String part : List.of("a", "b", "checkpoint")) {
            for (Path file : LocalFiles.list(folder.resolve(root).resolve(part))) {
                if (Files.isRegularFile(file) && !file.endsWith("millrace-owner")) {
                    files.put(file, Files.getLastModifiedTime(file) + " " + Arrays.hashCode(Files.readAllBytes(file)));
                }
            }
        }
        return files;
    }

    /** Opens the first log, at the end of its records. Flume's padding follows them. */
    private RandomAccessFile firstLog() throws IOException {
        Path path = folder.resolve("flume/a/log-1");
        RandomAccessFile log = new RandomAccessFile(path.toFile(), "rw");
        log.seek(Files.readString(path, ISO_8859_1).indexOf("\u0080".repeat(100)));
        return log;
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 2, 3, 4, 5, 6})
    void exactlyTheCommittedAndUndeliveredEventsComeInOrder(int seed) throws Exception {
        Random random = new Random(seed);
        Set<String> pending = new HashSet<>();
        int next = 0;
        for (int life = 0; life < 2; life++) {
            Map<String, List<String>> open = new HashMap<>();
            try (Flume flume = flume("maxFileSize=4000", "checkpointOnClose=" + random.nextBoolean())) {
                for (int step = 0; step < 300; step++) {
                    String name = List.of("p1", "p2", "t1", "t2").get(random.nextInt(4));
                    List<String> events = open.computeIfAbsent(name, any -> new ArrayList<>());
                    int choice = random.nextInt(20);
                    if (choice == 0) {
                        flume.run("checkpoint");
                    } else if (choice < 3) {
                        flume.run("rollback " + name);
                        events.clear();
                    } else if (choice < 10) {
                        flume.run("commit " + name);
                        events.forEach(name.startsWith("p") ? pending::add : pending::remove);
                        events.clear();
                    } else if (name.startsWith("p")) {
                        List<String> bodies = Events.numbers(next, next + 1 + random.nextInt(9));
                        next += bodies.size();
                        flume.put(name, bodies);
                        events.addAll(bodies);
                    } else {
                        events.addAll(flume.run("take " + name + " " + random.nextInt(9)));
                    }
                }
                ChannelHarness.snapshot(folder.resolve("flume"), folder.resolve("killed" + life));
            }
        }
        List<String> expected =
                Events.numbers(0, next).stream().filter(pending::contains).toList();
        assertThat(expected).isNotEmpty();
        for (Path file : flumesFiles("killed1").keySet()) {
            Files.setLastModifiedTime(file, FileTime.from(Instant.now().minusSeconds(60)));
        }
        for (String root : List.of("killed1", "flume")) {
            Map<Path, String> before = flumesFiles(root);
            assertThat(describe(channel(root)))
                    .singleElement()
                    .asString()
                    .startsWith("takes over " + Numbers.count(expected.size(), "event"));
            assertThat(drain(channel(root))).isEqualTo(expected);
            assertThat(describe(channel(root))).singleElement().asString().contains("You can now delete");
            assertThat(drain(channel(root))).isEmpty();
            assertThat(flumesFiles(root)).isEqualTo(before);
        }
    }

    @Test
    void aBacklogAboveTheCapacityComesOnceThroughCrashesAndBeforeNewEvents() throws Exception {
        leave(0, 3000);
        List<String> delivered = new ArrayList<>();
        String root = "flume";
        for (int crash = 0; crash < 3; crash++) {
            try (EventQueue queue = open(channel(root, "capacity=100"))) {
                assertThat(queue.size()).isEqualTo(3000 - delivered.size());
                delivered.addAll(deliver(queue, 777));
                assertThat(queue.awaitRoom(1, 1, Duration.ZERO)).isFalse();
                queue.put("source", Events.ofStream("s", 3000, 3010));
                ChannelHarness.snapshot(folder.resolve(root), folder.resolve(root + "+"));
            }
            root += "+";
        }
        Channel channel = channel(root);
        List<String> inspected = new ArrayList<>();
        assertThat(channel.inspect(channel.folder(folder), batch -> inspected.addAll(Events.bodies(batch)))
                        .positions())
                .isEmpty();
        assertThat(inspected).isEqualTo(Events.numbers(delivered.size(), 3000));
        delivered.addAll(drain(channel));
        assertThat(delivered).isEqualTo(Events.numbers(0, 3000));
    }

    @Test
    void itPassesThroughADiskThatIsShortOfSpace() throws Exception {
        leave(0, 500);
        try (EventQueue queue = open(channel("flume", "minimumRequiredSpace=" + Long.MAX_VALUE))) {
            assertThat(deliver(queue, 500)).isEqualTo(Events.numbers(0, 500));
        }
    }

    @Test
    void aRunningFlumeStopsTheStart() throws Exception {
        try (Flume flume = flume()) {
            assertThatThrownBy(() -> open(channel("flume"))).hasMessageContaining("Flume is running on");
            assertThatThrownBy(() -> describe(channel("flume"))).hasMessageContaining("Flume is running on");
            flume.fill(0, 10, 10);
        }
        assertThat(drain(channel("flume"))).isEqualTo(Events.numbers(0, 10));
    }

    @Test
    void aFlumeWhoseProcessIsHiddenIsKnownByItsWrites() throws Exception {
        leave(0, 10);
        Files.createFile(folder.resolve("flume/a/in_use.lock"));
        Path log = folder.resolve("flume/a/log-1");
        FutureTask<List<String>> described = new FutureTask<>(() -> describe(channel("flume")));
        new Thread(described).start();
        await().until(() -> Files.setLastModifiedTime(log, FileTime.from(Instant.now())) != null && described.isDone());
        assertThatThrownBy(described::get).hasMessageContaining("Flume is running on");
    }

    @Test
    void aReturnFromFlumeTakesOnlyWhatIsNew() throws Exception {
        leave(0, 300);
        assertThat(drain(channel("flume"))).isEqualTo(Events.numbers(0, 300));
        try (Flume flume = flume()) {
            assertThat(flume.deliver(100)).isEqualTo(Events.numbers(0, 100));
            flume.fill(300, 600, 100);
        }
        assertThat(drain(channel("flume"))).isEqualTo(Events.numbers(300, 600));

        for (Path file : flumesFiles("flume").keySet()) {
            Files.delete(file);
        }
        assertThat(describe(channel("flume"))).isEmpty();
        leave(600, 900);
        assertThat(drain(channel("flume"))).isEqualTo(Events.numbers(600, 900));
    }

    @Test
    void anotherChannelDoesNotTakeTheBacklogAgain() throws Exception {
        leave(0, 300);
        assertThat(drain(channel("flume"))).hasSize(300);
        Channel reordered = channel("flume", "dataDirs=" + folder.resolve("flume/b") + "," + folder.resolve("flume/a"));
        assertThat(describe(reordered)).singleElement().asString().contains("left alone", "millrace-owner");
        assertThat(drain(reordered)).isEmpty();
    }

    @Test
    void aLogThatIsInNoneOfDataDirsStopsTheStart() throws Exception {
        leave(0, 300);
        assertThatThrownBy(() -> open(channel("flume", "dataDirs=" + folder.resolve("flume/a"))))
                .hasMessageContaining("log-2, which is in none of dataDirs");
        assertThat(drain(channel("flume"))).isEqualTo(Events.numbers(0, 300));
    }

    @ParameterizedTest
    @ValueSource(strings = {"missing", "foreign", "unfinished", "zeroed", "backup"})
    void aCheckpointThatDoesNotFitIsNotUsed(String fault) throws Exception {
        Path checkpoint = folder.resolve("flume/checkpoint");
        try (Flume flume = flume()) {
            flume.fill(0, 500, 100);
            flume.deliver(150);
        }
        ChannelHarness.snapshot(checkpoint, folder.resolve(fault));
        // The queue begins at the long 1029, and the long 4 marks a checkpoint that is being written.
        try (RandomAccessFile file =
                new RandomAccessFile(checkpoint.resolve("checkpoint").toFile(), "rw")) {
            file.seek(8L * (fault.equals("zeroed") ? 1029 : 4));
            file.write(fault.equals("zeroed") ? new byte[80_000] : new byte[] {0, 0, 0, 0, 0, 0, 0, 1});
        }
        if (fault.equals("missing") || fault.equals("foreign")) {
            Scratch.delete(checkpoint);
        }
        if (fault.equals("foreign")) {
            new Flume(settings("other", "checkpointDir=" + checkpoint)).close();
        }
        Channel channel = channel("flume", "backupCheckpointDir=" + folder.resolve("backup"));
        assertThat(describe(channel).toString().contains("no whole checkpoint")).isEqualTo(!fault.equals("backup"));
        assertThat(drain(channel)).isEqualTo(Events.numbers(150, 500));
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 1, 2, 3, 4, 5})
    void damageCostsOnlyTheEventsThatItTouches(int seed) throws Exception {
        boolean checkpointed = seed < 4;
        try (Flume flume = flume("checkpointOnClose=" + checkpointed)) {
            flume.fill(0, 400, 10);
        }
        try (RandomAccessFile log = firstLog()) {

            if (seed == 0) {
                log.setLength(log.getFilePointer() - 150);
            } else {
                log.seek(100L + new Random(seed).nextInt((int) log.getFilePointer() - 500));
                log.write("damage".repeat(25).getBytes(UTF_8));
            }
        }
        List<String> read = drain(channel("flume"));
        assertThat(read)
                .hasSizeBetween(396, 399)
                .isEqualTo(
                        Events.numbers(0, 400).stream().filter(read::contains).toList());
        assertThat(context.counter("EventLostCount").getCount())
                .isBetween(checkpointed ? 400L - read.size() : 1, 400L - read.size());
        assertThat(drain(channel("flume"))).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(ints = {20, 45})
    void aWriteThatWasCutShortIsNoDamage(int missing) throws Exception {
        try (Flume flume = flume("dataDirs=" + folder.resolve("flume/a"), "checkpointOnClose=false")) {
            flume.fill(0, 20, 10);
        }
        try (RandomAccessFile log = firstLog()) {
            log.seek(log.getFilePointer() - missing);
            log.write("\u0080".repeat(missing).getBytes(ISO_8859_1));
        }
        assertThat(drain(channel("flume"))).isEqualTo(Events.numbers(0, 10));
        assertThat(context.counter("EventLostCount").getCount()).isZero();
    }

    @Test
    void anEncryptedBacklogStopsTheStart() throws Exception {
        KeyStore keys = KeyStore.getInstance("JCEKS");
        char[] password = "sesame".toCharArray();
        keys.load(null, password);
        keys.setKeyEntry("key", KeyGenerator.getInstance("AES").generateKey(), password, null);
        try (OutputStream out = Files.newOutputStream(folder.resolve("keys"))) {
            keys.store(out, password);
        }
        try (Flume flume = flume(
                "encryption.activeKey=key",
                "encryption.cipherProvider=AESCTRNOPADDING",
                "encryption.keyProvider=JCEKSFILE",
                "encryption.keyProvider.keyStoreFile=" + folder.resolve("keys"),
                "encryption.keyProvider.keys=key",
                "encryption.keyProvider.keyStorePasswordFile="
                        + Files.writeString(folder.resolve("password"), "sesame"))) {
            flume.fill(0, 10, 10);
        }
        assertThatThrownBy(() -> open(channel("flume"))).hasMessageContaining("is a log of an encrypted channel");
    }

    @Test
    void taildirGoesOnBehindTheBacklogFromFlumesPosition() throws Exception {
        leave(0, 2000);
        long position = Files.size(log(Events.numbers(0, 2000)));
        Path log = log(Events.numbers(2000, 3000));
        Files.writeString(
                Path.of(log + "-positions"),
                "[{\"inode\":" + Files.getAttribute(log, "unix:ino") + ",\"pos\":" + position + ",\"file\":\"" + log
                        + "\"}]");
        Output output = blocked("down");
        Conf conf = new Conf()
                .tail(log, "c1")
                .channel("c1", "file", settings("flume", "capacity=500", "transactionCapacity=100"))
                .files("k1", output, "c1");
        try (Agent agent = start(conf)) {
            awaitCount(agent, "SOURCE.r1.EventReceivedCount", 1);
        }
        Files.delete(folder.resolve("down"));
        try (Agent agent = start(conf)) {
            awaitCount(agent, "SINK.k1.EventDrainSuccessCount", 3000);
        }
        assertThat(output.finishedLines()).isEqualTo(Events.numbers(0, 3000));
    }
}
