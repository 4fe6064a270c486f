package dev.millrace.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.millrace.agent.state.StateFolder;
import dev.millrace.storage.Binary;
import dev.millrace.storage.StateFile;
import dev.millrace.testkit.KafkaBroker;
import dev.millrace.testkit.Output;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What operators do to state folders: copy them, move them, and use them under sudo. */
class StateFolderIT extends Commands {
    private static final int SERVICE_USER = 4242;

    private AgentProcess agent(String state) throws IOException {
        Conf conf = new Conf()
                .tail(home.resolve("app.log"), "c1")
                .channel("c1", "file")
                .files("k1", Output.local(home.resolve("out")), "c1");
        return AgentProcess.start(home, conf, "--state-dir", state, "--no-reload-conf");
    }

    private String startAndStop(String state) throws Exception {
        try (AgentProcess agent = agent(state)) {
            agent.untilPrinted("has started");
            agent.stop();
            return agent.printed();
        }
    }

    private void assertRefused(String state, String running) throws Exception {
        try (AgentProcess agent = agent(state)) {
            assertThat(agent.exitStatus()).isOne();
            assertThat(agent.printed())
                    .contains("are copies of one state folder, and an agent is running on " + home.resolve(running));
        }
    }

    private void shell(String command) throws Exception {
        assertThat(new ProcessBuilder("sh", "-c", command)
                        .directory(home.toFile())
                        .start()
                        .waitFor())
                .isZero();
    }

    @Test
    void aCopyOnAnotherMachineShowsInTheKafkaGroup() throws Exception {
        String topic = KafkaBroker.shared().newTopic(1);
        // Two copies on one machine would not start, so these agents only share what Kafka sees of a copy.
        Conf conf = new Conf()
                .source(
                        "r1",
                        "kafka",
                        "c1",
                        "kafka.bootstrap.servers=" + KafkaBroker.shared().address(),
                        "kafka.topics=" + topic,
                        "kafka.consumer.group.id=" + topic,
                        "kafka.consumer.group.instance.id=same",
                        "kafka.consumer.heartbeat.interval.ms=200")
                .channel("c1", "memory", "capacity=10000")
                .sink("k1", "null", "c1");
        try (AgentProcess one = AgentProcess.start(home.resolve("one"), conf);
                AgentProcess other = AgentProcess.start(home.resolve("other"), conf)) {
            String reason = "The agent must stop: another agent reads Kafka under the same group.instance.id";
            await().atMost(Duration.ofSeconds(90)).until(() -> (one.printed() + other.printed()).contains(reason));
            assertThat((one.printed().contains(reason) ? one : other).exitStatus())
                    .isOne();
        }
    }

    @Test
    void ofTwoCopiesOnlyOneRunsAtATime() throws Exception {
        put("app.log", "once\n");
        Output output = Output.local(home.resolve("out"));
        try (AgentProcess agent = agent("state")) {
            agent.until(() -> output.bytes() > 0);
            agent.stop();
        }
        shell("cp -a state copy");
        try (AgentProcess original = agent("state")) {
            original.untilPrinted("has started");
            assertRefused("copy", "state");
            succeed("channel inspect -f agent.conf --state-dir copy");
        }
        try (AgentProcess copy = agent("copy")) {
            copy.untilPrinted("has started");
            assertRefused("state", "copy");
        }
        shell("rm -r state && mv copy moved");
        assertThat(startAndStop("moved")).doesNotContain("WARN");
        assertThat(output.finishedLines()).containsExactly("once");
    }

    @Test
    void aCopyFromAnotherHostStopsIfItSeesItsOriginalInUseAndElseWarns() throws Exception {
        startAndStop("state");
        shell("cp -a state copy");
        new StateFile(home.resolve("copy/last-run"), "MRUN").write(out -> {
            Binary.writeText(out, "elsewhere");
            Binary.writeText(out, home.resolve("state").toString());
        });
        // An agent on another machine holds the folder, but not this machine's lock on the id.
        try (StateFolder original = StateFolder.openToInspect(home.resolve("state"))) {
            assertRefused("copy", "state");
        }
        assertThat(startAndStop("copy")).contains("was last used on the host elsewhere");
    }

    @Test
    void rootLeavesOnlyFilesOfTheFoldersOwner() throws Exception {
        assumeTrue(Files.getAttribute(home, "unix:uid").equals(0), "only root can give files away");
        put("app.log", "one\n");
        shell("chown " + SERVICE_USER + " .");
        startAndStop("state");
        assertOwnedByTheServiceUser();

        put("state/dead-letters/1-source.r1.jsonl", "");
        shell("chown -R " + SERVICE_USER + " state/dead-letters && rm state/lock");
        succeed("channel inspect -f agent.conf --state-dir state");
        succeed("dead-letters resend --state-dir state");
        assertThat(home.resolve("state/dead-letters/resend")).isNotEmptyDirectory();
        assertOwnedByTheServiceUser();
    }

    private void assertOwnedByTheServiceUser() throws IOException {
        try (Stream<Path> files = Files.walk(home.resolve("state"))) {
            for (Path file : files.toList()) {
                assertThat(Files.getAttribute(file, "unix:uid")).as("%s", file).isEqualTo(SERVICE_USER);
            }
        }
    }

    @Test
    void aChannelThatHasStoredNothingYetIsNotTakenForALostOne(@TempDir Path folder) throws Exception {
        Conf conf = new Conf()
                .tail(folder.resolve("app.log"), "c1")
                .channel("c1", "memory")
                .sink("k1", "null", "c1")
                .channel("c2", "memory")
                .sink("k2", "null", "c2");
        for (int life = 0; life < 2; life++) {
            try (AgentProcess agent = AgentProcess.start(folder, conf)) {
                agent.untilPrinted("has started");
                assertThat(agent.printed()).doesNotContain("are gone");
            }
        }
    }
}
