package dev.millrace.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.millrace.agent.monitor.ControlSocket;
import dev.millrace.testkit.Events;
import dev.millrace.testkit.Output;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ReloadIT {
    @TempDir
    Path home;

    private Conf conf(int round) throws IOException {
        return new Conf()
                .tail(home.resolve("app.log"), "c1")
                .channel("c1", "memory", "capacity=" + (1000 + round))
                .files("k" + round % 3, Output.local(home.resolve("out")), "c1")
                .source("other", "seq", "c2", "totalEvents=3")
                .channel("c2", "file")
                .files("steady", Output.local(home.resolve("steady")), "c2");
    }

    private static long count(String text, String part) {
        return text.lines().filter(line -> line.contains(part)).count();
    }

    @Test
    void twentyReloadsUnderLoadSomeBrokenGiveEachLineOnce() throws Exception {
        AtomicBoolean feeding = new AtomicBoolean(true);
        AtomicInteger sent = new AtomicInteger();
        FutureTask<Boolean> feeder = new FutureTask<>(() -> {
            await().forever().pollInterval(Duration.ofMillis(5)).until(() -> {
                Ordeal.appendingTo(home.resolve("app.log")).feed(Events.numbers(sent.get(), sent.addAndGet(100)));
                return !feeding.get();
            });
            return true;
        });
        new Thread(feeder).start();
        Output output = Output.local(home.resolve("out"));
        try (AgentProcess agent = AgentProcess.start(home, conf(0), "--no-reload-conf")) {
            agent.untilPrinted("has started");
            for (int round = 1; round <= 20; round++) {
                long bytes = output.bytes();
                agent.until(() -> output.bytes() > bytes);
                (round % 4 == 0 ? conf(round).channel("c1", "memry") : conf(round)).writeIn(home);
                agent.hangUp();
                int rounds = round;
                agent.until(() -> count(agent.printed(), "Reloaded: 1 flows unchanged")
                                + count(agent.printed(), "The old flows go on")
                        == rounds);
            }
            feeding.set(false);
            feeder.get();
            agent.until(() -> output.bytes() >= Files.size(home.resolve("app.log")));
            agent.stop();
            assertThat(count(agent.printed(), "The old flows go on")).isEqualTo(5);
        } finally {
            feeding.set(false);
        }
        assertThat(output.finishedLines().stream()
                        .map(Integer::valueOf)
                        .sorted()
                        .toList()
                        .equals(IntStream.range(0, sent.get()).boxed().toList()))
                .isTrue();
        assertThat(Output.local(home.resolve("steady")).texts())
                .as("the flow that never restarted")
                .containsExactly("0\n1\n2\n");
    }

    @Test
    void aChangedFileIsNoticedButNotIfItWouldStrandABacklog() throws Exception {
        Output blocked = Output.local(Files.createFile(home.resolve("block")).resolve("out"));
        Conf first = new Conf()
                .tail(Files.writeString(home.resolve("app.log"), "kept\n"), "c1")
                .channel("c1", "file");
        try (AgentProcess agent = AgentProcess.start(home, first.files("k1", blocked, "c1"), "--poll-interval", "1")) {
            agent.untilPrinted("keeps trying");
            new Conf().channel("renamed", "file").writeIn(home);
            agent.untilPrinted("the new config is not used: the file channel c1 still holds 1 event in");
            Output output = Output.local(home.resolve("out"));
            first.files("k1", output, "c1").writeIn(home);
            agent.until(() -> output.bytes() > 0);
            agent.stop();
            assertThat(output.finishedLines()).containsExactly("kept");
        }
    }

    @Test
    void underNohupAHangUpReloadsTheAgentAndSparesItsCommand() throws Exception {
        Output output = Output.local(home.resolve("out"));
        Path script = Files.writeString(home.resolve("command.sh"), "kill -HUP $$\necho survived\n");
        Conf conf = new Conf()
                .source("r1", "exec", "c1", "command=sh " + script)
                .channel("c1", "memory")
                .files("k1", output, "c1");
        List<String> command = List.of(
                "nohup",
                AgentProcess.SCRIPTS.resolve("agent").toString(),
                "-f",
                conf.writeIn(home).toString(),
                "--no-reload-conf");
        try (AgentProcess agent = new AgentProcess(home, Map.of(), command)) {
            agent.until(() -> output.bytes() > 0);
            agent.hangUp();
            agent.untilPrinted("Reloaded: 1 flows unchanged");
            agent.stop();
        }
        assertThat(output.finishedLines()).containsExactly("survived");
    }

    private String reload(int status) throws Exception {
        try (AgentProcess command = AgentProcess.millrace(home, "reload", "--state-dir", "state")) {
            assertThat(command.awaitEnd()).as(command::printed).isEqualTo(status);
            return command.printed();
        }
    }

    @Test
    void theReloadCommandSaysWhetherTheConfigWasTakenAndWhyNot() throws Exception {
        try (AgentProcess agent = AgentProcess.start(home, conf(0), "--no-reload-conf", "--state-dir", "state")) {
            agent.until(() -> ControlSocket.answers(home.resolve("state")));
            conf(1).channel("c1", "memry").writeIn(home);
            assertThat(reload(1)).contains("agent.conf:", "memry", "the new config is not used: it has errors");
            conf(1).writeIn(home);
            assertThat(reload(0)).contains("has reloaded");
            assertThat(agent.printed()).contains("Reloaded: 1 flows unchanged, 1 stopped, 1 started");
        }
        assertThat(ControlSocket.answers(home.resolve("state")))
                .as("after a kill")
                .isFalse();
        assertThat(reload(1)).contains("no agent answers");
    }

    @Test
    void pollingNoticesAnEditOfARecordsFileAndOfWhatItIncludes() throws Exception {
        String parser = "parser: {type: csv, columns: [{name: %s, type: string}]}\n";
        Path records = Files.writeString(home.resolve("records.yml.liquid"), "{% include 'parser' %}\n");
        Path included = Files.writeString(home.resolve("_parser.yml.liquid"), parser.formatted("a"));
        Conf conf = new Conf()
                .channel("c1", "memory")
                .sink(
                        "k1",
                        "hdfs",
                        "c1",
                        "hdfs.path=" + home.resolve("out").toUri(),
                        "hdfs.fileType=Parquet",
                        "records=records.yml.liquid");
        try (AgentProcess agent = AgentProcess.start(home, conf, "--poll-interval", "1")) {
            agent.untilPrinted("has started");
            FileTime modified = Files.getLastModifiedTime(included);
            Files.setLastModifiedTime(Files.writeString(included, parser.formatted("b")), modified);
            agent.until(() -> count(agent.printed(), "1 stopped, 1 started") == 1);
            Files.delete(records);
            agent.untilPrinted("the new config is not used");
            Files.writeString(records, parser.formatted("c"));
            agent.until(() -> count(agent.printed(), "1 stopped, 1 started") == 2);
        }
    }
}
