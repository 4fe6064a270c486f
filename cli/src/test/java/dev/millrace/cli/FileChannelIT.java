package dev.millrace.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.millrace.testkit.Components;
import dev.millrace.testkit.Output;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class FileChannelIT {
    @TempDir
    Path home;

    private final Poster poster = new Poster();

    private Conf conf(Output output, String... channel) {
        return new Conf()
                .source("r1", "http", "c1", "bind=127.0.0.1", "port=" + poster.port)
                .channel(
                        "c1", "file", Components.with(List.of("minimumRequiredSpace=1048576", "keep-alive=1"), channel))
                .files("k1", output, "c1");
    }

    private AgentProcess listening(Conf conf) throws IOException {
        AgentProcess agent = AgentProcess.start(home, conf);
        agent.untilPrinted("listens on");
        return agent;
    }

    private void drainAndVerify(AgentProcess agent, Output output) throws Exception {
        agent.until(() -> poster.post() == 200);
        agent.until(() -> poster.hasLastLineIn(output));
        agent.stop();
        poster.verify(output);
    }

    @Test
    void everyAnsweredRequestSurvivesKillsInTheMiddleOfOthers() throws Exception {
        Output output = Output.local(home.resolve("out"));
        for (int kill = 0; kill < 3; kill++) {
            FutureTask<Integer> client = new FutureTask<>(() -> {
                int status;
                do {
                    status = poster.post();
                } while (status == 200);
                return status;
            });
            try (AgentProcess agent = listening(conf(output))) {
                int enough = poster.accepted() + 20_000;
                new Thread(client).start();
                agent.until(() -> poster.accepted() > enough);
            }
            assertThat(client.get()).isZero();
        }

        try (AgentProcess agent = listening(conf(output))) {
            drainAndVerify(agent, output);
        }
    }

    @Test
    void aStopWhileTheChannelIsOpeningIsClean() throws Exception {
        try (AgentProcess agent =
                AgentProcess.start(home, conf(Output.local(home.resolve("out"))), "--state-dir", "state")) {
            agent.spinUntil(() -> Files.exists(home.resolve("state/lock")));
            agent.stop();
            assertThat(agent.printed()).doesNotContain("ERROR");
        }
    }

    @Test
    void inspectAndDumpShowTheBacklogOfAStoppedAgent() throws Exception {
        Conf conf = conf(Output.local(Files.createFile(home.resolve("blocked")).resolve("out")));
        String[] which = {"-f", home.resolve("agent.conf").toString(), "-n", "a1"};
        try (AgentProcess agent = listening(conf);
                AgentProcess tooEarly =
                        AgentProcess.millrace(home, Components.with(List.of("channel", "inspect"), which))) {
            assertThat(poster.post()).isEqualTo(200);
            assertThat(tooEarly.exitStatus()).isEqualTo(1);
            assertThat(tooEarly.printed()).contains("is in use by a running agent");
        }

        try (AgentProcess inspect =
                AgentProcess.millrace(home, Components.with(List.of("channel", "inspect"), which))) {
            assertThat(inspect.exitStatus()).isZero();
            assertThat(inspect.printed())
                    .contains("backlog: 500 events", "oldest event: arrived 2", "checksums: verified");
        }
        try (AgentProcess dump = AgentProcess.millrace(home, Components.with(List.of("channel", "dump"), which))) {
            assertThat(dump.exitStatus()).isZero();
            assertThat(dump.printed().lines())
                    .hasSize(500)
                    .allMatch(line -> line.startsWith("{\"version\":1,\"channel\":\"c1\",\"headers\":{},\"body\":\""));
        }
    }

    @Test
    void aFullDiskLosesNothingKeepsDrainingAndRecoversWithoutARestart() throws Exception {
        Path block = Files.createFile(home.resolve("block"));
        Output output = Output.local(block.resolve("out"));
        try (SmallDisk disk = SmallDisk.mountAt(home.resolve("disk"));
                AgentProcess agent = listening(conf(output, "dataDirs=" + disk.path(), "maxFileSize=4000000"))) {
            // First the channel fills the disk itself, and must drain to get out.
            agent.until(() -> poster.post() == 503);
            assertThat(poster.accepted()).isGreaterThan(100_000);
            Files.delete(block);
            agent.until(() -> poster.post() == 200);

            // Then something else takes every last byte, again and again.
            for (int refusals = 0; refusals < 3; ) {
                disk.fill();
                refusals += poster.post() == 200 ? 0 : 1;
            }
            disk.free();
            drainAndVerify(agent, output);
        }
    }
}
