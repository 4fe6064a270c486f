package dev.millrace.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.millrace.api.load.Data;
import dev.millrace.records.json.Json;
import dev.millrace.storage.Stores;
import dev.millrace.testkit.Components;
import dev.millrace.testkit.Installed;
import dev.millrace.testkit.KafkaBroker;
import dev.millrace.testkit.Output;
import dev.millrace.testkit.Scratch;
import java.io.IOException;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.Socket;
import java.net.SocketException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** Breaks what an agent depends on, reads its monitor as an operator would, and mends the fault again. */
class HealthIT extends Commands {
    private final int port = Scratch.port();
    private final HttpClient client = HttpClient.newHttpClient();
    private final List<AutoCloseable> started = new ArrayList<>();
    private AgentProcess agent;

    /** A broker in a process of its own, which a signal can freeze. */
    static final class Broker {
        private Broker() {}

        public static void main(String[] arguments) throws Exception {
            new KafkaBroker(Path.of("").toAbsolutePath(), Integer.parseInt(arguments[0]), Map.of()).createTopic("t", 1);
            System.out.println("The topic is ready");
            // The input ends when the test's process does.
            System.in.transferTo(OutputStream.nullOutputStream());
            Runtime.getRuntime().halt(0);
        }
    }

    @AfterEach
    void closeAll() throws Exception {
        for (AutoCloseable each : started) {
            each.close();
        }
    }

    /** Under root, the agent gives up the capabilities that let root read any file. */
    private void start(Conf conf) throws IOException {
        List<String> command = new ArrayList<>();
        if (Files.getAttribute(home, "unix:uid").equals(0)) {
            command.addAll(List.of(
                    Installed.require("setpriv").toString(),
                    "--inh-caps=-all",
                    "--bounding-set=-dac_override,-dac_read_search"));
        }
        command.addAll(List.of(AgentProcess.SCRIPTS.resolve("millrace").toString(), "agent", "-n", "a1"));
        command.addAll(List.of("-f", conf.writeIn(home).toString(), "--monitor", "127.0.0.1:" + port));

        agent = new AgentProcess(
                home, Map.of("JAVA_OPTS", "-Xmx128m -XX:TieredStopAtLevel=1 -Duser.home=" + home), command);
        started.add(agent);
        agent.untilPrinted("The monitor is at");
    }

    private static Conf discarding() {
        return new Conf().channel("c1", "memory").sink("k1", "null", "c1");
    }

    private HttpResponse<String> get(String path) throws Exception {
        return client.send(
                HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + port + path))
                        .build(),
                HttpResponse.BodyHandlers.ofString());
    }

    private void awaitUnhealthy(String... reasons) {
        agent.until(() -> {
            HttpResponse<String> health = get("/health");
            return health.statusCode() == 503 && Stream.of(reasons).allMatch(health.body()::contains);
        });
    }

    private void awaitHealthy() {
        agent.until(() -> get("/health").statusCode() == 200);
    }

    private String metric(String component, String name) throws Exception {
        return String.valueOf(Data.of(Json.parse(get("/metrics").body()))
                .data(component)
                .values()
                .get(name));
    }

    private void awaitMetric(String component, String name, long value) {
        agent.until(() -> metric(component, name).equals(Long.toString(value)));
    }

    private void chmod(String mode, String... names) throws IOException {
        for (String name : names) {
            Files.setPosixFilePermissions(home.resolve(name), PosixFilePermissions.fromString(mode));
        }
    }

    private String denied(String source, String name) {
        return "source " + source + ": it cannot read " + home.resolve(name) + ": access denied";
    }

    private void run(String... command) throws Exception {
        try (AgentProcess process = new AgentProcess(home, Map.of(), List.of(command))) {
            assertThat(process.awaitEnd()).as(process::printed).isZero();
        }
    }

    private void writeJournal(String name) throws Exception {
        put(
                "entry",
                "__REALTIME_TIMESTAMP=1700000000000000\n__MONOTONIC_TIMESTAMP=1\n_BOOT_ID=%032x\nMESSAGE=%s\n\n"
                        .formatted(1, name));
        Path writer = Installed.require("systemd-journal-remote", Path.of("/usr/lib/systemd"), Path.of("/lib/systemd"));
        Files.createDirectories(home.resolve(name).getParent());
        run(
                writer.toString(),
                "--output=" + home.resolve(name),
                home.resolve("entry").toString());
    }

    @Test
    void sourcesNameTheFileThatTheyCannotReadAndRecover() throws Exception {
        String[] files = {"logs/app.log", "spool/a", "journal/a.journal", "input"};
        put("logs/app.log", "tailed\n");
        put("spool/a", "spooled\n");
        put("spool/b", "readable\n");
        put("input", "piped\n");
        writeJournal("journal/a.journal");
        writeJournal("journal/b.journal");
        chmod("---------", files);
        start(discarding()
                .tail(home.resolve("logs/app.log"), "c1")
                .source("r2", "spooldir", "c1", "spoolDir=" + home.resolve("spool"), "quietPeriod=0")
                .source("r3", "journald", "c1", "directory=" + home.resolve("journal"))
                .source("r4", "exec", "c1", "command=cat input", "restart=true", "restartThrottle=500"));

        awaitUnhealthy(
                denied("r1", files[0]),
                denied("r2", files[1]),
                denied("r3", files[2]),
                "source r4: its command ended with status 1");
        awaitMetric("SOURCE.r1", "LagBytes", "tailed\n".length());
        awaitMetric("SOURCE.r2", "LagBytes", "spooled\n".length());
        awaitMetric("SOURCE.r2", "EventAcceptedCount", 1);

        chmod("rw-------", files);
        awaitHealthy();
        awaitMetric("SOURCE.r1", "EventAcceptedCount", 1);
        awaitMetric("SOURCE.r2", "EventAcceptedCount", 2);
        awaitMetric("SOURCE.r1", "LagBytes", 0);
        awaitMetric("SOURCE.r2", "LagBytes", 0);
    }

    @Test
    void aSpooledFileThatIsSetAsideFailsTheCheckUntilItIsDealtWith() throws Exception {
        Path failed = home.resolve("spool/a.txt.FAILED");
        put("spool/b.txt", "fine\n");
        put("spool/of-another-source.csv.FAILED", "");
        Files.writeString(home.resolve("spool/a.txt"), "wide\n", StandardCharsets.UTF_16);
        Conf conf = discarding()
                .source(
                        "r1",
                        "spooldir",
                        "c1",
                        "spoolDir=" + failed.getParent(),
                        "quietPeriod=0",
                        "includePattern=.*txt");
        start(conf);
        awaitUnhealthy("source r1: it has set " + failed + " aside: ", "UTF-16");
        awaitMetric("SOURCE.r1", "EventAcceptedCount", 1);

        agent.stop();
        start(conf);
        awaitUnhealthy(failed + " aside: an earlier run");

        Files.move(Files.writeString(failed, "mended\n"), home.resolve("spool/a.txt"));
        awaitHealthy();
        awaitMetric("SOURCE.r1", "EventAcceptedCount", 1);
    }

    @Test
    void sourcesNameTheFolderThatTheyCannotReadAndRepeatNothingAfterwards() throws Exception {
        put("logs/app.log", "tailed\n");
        put("listed/app.log", "tailed\n");
        put("spool/a", "spooled\n");
        writeJournal("journal/a.journal");
        Conf conf = discarding()
                .source("r3", "spooldir", "c1", "spoolDir=" + home.resolve("spool"), "quietPeriod=0")
                .source("r4", "journald", "c1", "directory=" + home.resolve("journal"));
        Map.of("r1", "logs", "r2", "listed")
                .forEach((name, folder) -> conf.source(
                        name,
                        "taildir",
                        "c1",
                        "filegroups=g",
                        "filegroups.g=" + home.resolve(folder + "/app.log"),
                        "positionFile=" + home.resolve(name),
                        "idleTimeout=1500"));
        start(conf);
        awaitMetric("SINK.k1", "EventDrainSuccessCount", 4);
        agent.until(() -> Files.exists(home.resolve("spool/a.COMPLETED")));
        assertThat(get("/health").statusCode()).isEqualTo(200);

        chmod("---------", "logs", "spool", "journal");
        chmod("r--------", "listed");
        awaitUnhealthy(
                denied("r1", "logs"),
                denied("r2", "listed/app.log"),
                "source r3: " + home.resolve("spool") + ": access denied",
                denied("r4", "journal"));

        chmod("rwx------", "logs", "listed", "spool", "journal");
        awaitHealthy();
        assertThat(metric("SINK.k1", "EventDrainSuccessCount")).isEqualTo("4");
    }

    @Test
    void lagCountsTheFilesThatWaitBehindAFullChannel() throws Exception {
        String text = "x".repeat(99).concat("\n").repeat(20_000);
        put("logs/a.log", text);
        put("spool/a", text);
        start(new Conf()
                .channel("c1", "memory")
                .tail(home.resolve("logs/.*log"), "c1")
                .channel("c2", "memory")
                .source("r2", "spooldir", "c2", "spoolDir=" + home.resolve("spool")));
        awaitMetric("CHANNEL.c1", "ChannelSize", 100);
        awaitMetric("CHANNEL.c2", "ChannelSize", 100);

        put("logs/b.log", "y" + text);
        put("spool/b", "y" + text);
        for (String source : List.of("SOURCE.r1", "SOURCE.r2")) {
            agent.until(() -> Long.parseLong(metric(source, "LagBytes")) > text.length());
            assertThat(Long.parseLong(metric(source, "LagBytes"))).isLessThan(2L * text.length());
        }
    }

    private Socket connect(int to) throws IOException {
        Socket socket = new Socket(InetAddress.getLoopbackAddress(), to);
        started.add(socket);
        return socket;
    }

    @Test
    void sourcesAtALimitOfConnectionsOrMemoryAreUnhealthyUntilSendersLeave() throws Exception {
        int netcat = Scratch.port();
        int http = Scratch.port();
        start(discarding()
                .source("r1", "netcat", "c1", "bind=127.0.0.1", "port=" + netcat)
                .source("r2", "http", "c1", "bind=127.0.0.1", "port=" + http));
        agent.untilPrinted("r1 listens on");
        agent.untilPrinted("r2 listens on");
        List<Socket> senders = new ArrayList<>();
        while (senders.size() <= 4096) {
            senders.add(connect(netcat));
        }
        byte[] halfAnUpload =
                ("POST / HTTP/1.1\r\nContent-Length: 1000000\r\n\r\n" + " ".repeat(500_000)).getBytes(UTF_8);
        agent.until(() -> {
            Socket sender = connect(http);
            senders.add(sender);
            try {
                sender.getOutputStream().write(halfAnUpload);
            } catch (SocketException ignored) {
                // The source has refused the upload.
            }
            return get("/health").body().contains("source r2: it refuses senders, since the memory");
        });
        awaitUnhealthy("source r1: it refuses new senders, since it has 4096 connections");

        for (Socket sender : senders) {
            sender.close();
        }
        awaitHealthy();
    }

    @Test
    void aFrozenBrokerMakesBusyAndIdleKafkaSinksUnhealthyUntilItThaws() throws Exception {
        int kafka = Scratch.port();
        AgentProcess broker = new AgentProcess(
                Files.createDirectory(home.resolve("kafka")),
                Map.of(),
                List.of(
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        "-Xmx512m",
                        "-XX:TieredStopAtLevel=1",
                        "-cp",
                        System.getProperty("java.class.path"),
                        Broker.class.getName(),
                        Integer.toString(kafka)));
        started.add(broker);
        broker.untilPrinted("The topic is ready");
        put("app.log", "before\n");
        put("late.log", "before\n");
        String[] to = {"kafka.bootstrap.servers=127.0.0.1:" + kafka, "kafka.topic=t"};
        start(new Conf()
                .tail(home.resolve("app.log"), "c1 c2")
                .channel("c1", "memory")
                .channel("c2", "memory")
                .sink("k1", "kafka", "c1", to)
                .sink("k2", "kafka", "c2", Components.with(List.of(to), "kafka.transactions=off"))
                .source(
                        "r2",
                        "taildir",
                        "c3",
                        "filegroups=g",
                        "filegroups.g=" + home.resolve("late.log"),
                        "positionFile=" + home.resolve("r2"))
                .channel("c3", "memory")
                .sink("late", "kafka", "c3", to)
                .channel("c4", "memory")
                .sink("idle", "kafka", "c4", to));
        awaitMetric("SINK.k1", "EventDrainSuccessCount", 1);
        awaitMetric("SINK.k2", "EventDrainSuccessCount", 1);

        awaitMetric("SINK.late", "EventDrainSuccessCount", 1);
        broker.signal("STOP");
        Ordeal.appendingTo(home.resolve("app.log")).feed(List.of("during"));
        String reason = ": Kafka at 127.0.0.1:" + kafka + " has not answered for more than 15 seconds";
        awaitUnhealthy("sink k1" + reason, "sink k2" + reason, "sink late" + reason, "sink idle" + reason);

        // The producer takes an event without a word from the broker, which must not pass for an answer.
        Ordeal.appendingTo(home.resolve("late.log")).feed(List.of("during"));
        awaitMetric("SINK.late", "EventDrainAttemptCount", 2);
        await().during(Duration.ofSeconds(2)).until(() -> get("/health").body().contains("sink late"));

        broker.signal("CONT");
        awaitHealthy();
        agent.untilPrinted("answers idle again");
        awaitMetric("SINK.k1", "EventDrainSuccessCount", 2);
        awaitMetric("SINK.k2", "EventDrainSuccessCount", 2);
    }

    @Test
    void theGapOfCopytruncateIsCountedAndIsNoError() throws Exception {
        String text = "x".repeat(99).concat("\n").repeat(20_000);
        put("logs/app.log", text + "late\n");
        start(new Conf().channel("c1", "memory").tail(home.resolve("logs/app.log"), "c1"));
        awaitMetric("CHANNEL.c1", "ChannelSize", 100);

        put("logs/app.log.1", text);
        put("logs/app.log", "");
        awaitMetric("SOURCE.r1", "LostByteCount", "late\n".length());
        agent.untilPrinted("rotate with create instead of copytruncate");
        assertThat(agent.printed()).doesNotContain("ERROR");
    }

    @Test
    void checkWarnsOfDroppedEventsAndDoesNotAdviseReadingFilesInUse() throws Exception {
        String[] selector = {"selector.type=multiplexing", "selector.header=app", "selector.mapping.web=c1"};
        new Conf()
                .source("r1", "seq", "c1", selector)
                .source("r2", "seq", "c1", Components.with(List.of(selector), "selector.default=c1"))
                .channel("c1", "memory")
                .files("k1", Output.local(home.resolve("out")), "c1", "hdfs.rollInterval=30")
                .writeIn(home);
        assertThat(succeed("check -f agent.conf"))
                .contains(
                        "source r1: warning: its selector has no default",
                        "header app",
                        "files a day in each folder; raise it\n")
                .doesNotContain("r2: warning", "in use");
    }

    @Test
    void aFullDiskIsNamedByTheSinkTheStateAndTheChannel() throws Exception {
        put("app.log", "first\n");
        try (SmallDisk disk = SmallDisk.mountAt(home.resolve(".millrace"))) {
            Path out = disk.path().resolve("out");
            start(new Conf()
                    .tail(home.resolve("app.log"), "c1 c2")
                    .channel("c1", "memory")
                    .files("k1", Output.local(out), "c1")
                    .channel("c2", "memory")
                    .files("k2", Output.local(home.resolve("out")), "c2")
                    .source(
                            "r2",
                            "taildir",
                            "c3",
                            "filegroups=g",
                            "filegroups.g=" + home.resolve("app.log"),
                            "positionFile=" + home.resolve("r2"))
                    .channel("c3", "file", "minimumRequiredSpace=1048576")
                    .sink("k3", "null", "c3"));
            try (AgentProcess running = agent) {
                for (String sink : List.of("SINK.k1", "SINK.k2", "SINK.k3")) {
                    awaitMetric(sink, "EventDrainSuccessCount", 1);
                }
                disk.fill();
                Ordeal.appendingTo(home.resolve("app.log")).feed(List.of("x".repeat(500_000)));
                // A component that fails gives some space back, so the test keeps the disk full and the events coming.
                running.until(() -> {
                    disk.fill();
                    Files.writeString(home.resolve("app.log"), "more\n", StandardOpenOption.APPEND);
                    String health = get("/health").body();
                    return Stream.of("sink k1: " + disk.path(), "sink k2: " + disk.path(), "channel c3: ")
                                    .allMatch(health::contains)
                            && running.printed().contains("No space left");
                });
                assertThat(running.printed().lines().filter(line -> line.contains("No space left")))
                        .allMatch(line -> line.contains(disk.path().toString()));

                disk.free();
                awaitHealthy();
            }
        }
    }

    @Test
    void aSinkOnAFullDiskSaysOnlyOnceWhereItWritesAndItsProbeNamesTheDisk() throws Exception {
        try (SmallDisk disk = SmallDisk.mountAt(home.resolve("disk"))) {
            put("disk/other", "The filler alone would just fit.");
            disk.fill();
            put("app.log", "line\n");
            start(new Conf()
                    .tail(home.resolve("app.log"), "c1")
                    .channel("c1", "memory")
                    .files("k1", Output.local(disk.path()), "c1"));
            try (AgentProcess running = agent) {
                // An empty file needs no room, so each retry creates one.
                running.until(() -> metric("SINK.k1", "ConnectionCreatedCount").matches("[3-9]|\\d\\d+"));
                assertThat(running.printed())
                        .containsOnlyOnce("writes its files under")
                        .doesNotContain("works again");
            }

            assertThatThrownBy(() -> Stores.probe(disk.path().resolve("new/folder")))
                    .hasMessage("the disk of " + disk.path() + " is full");
            disk.free();
            assertThat(Stores.probe(disk.path())).hasValue("can write in file://" + disk.path());
        }
    }
}
