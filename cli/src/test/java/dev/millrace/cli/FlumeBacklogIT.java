package dev.millrace.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.millrace.testkit.Events;
import dev.millrace.testkit.Output;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;

/** The commands, on what Flume has left in its default folders. */
class FlumeBacklogIT extends Commands {
    private static final int EVENTS = 60_000;

    @Test
    void oneChannelTakesOverTheDefaultFoldersThroughKills() throws Exception {
        Path flumes = home.resolve(".flume/file-channel");
        Output output = Output.local(home.resolve("out"));
        Conf conf = new Conf()
                .channel("c1", "file", "capacity=200", "transactionCapacity=100", "minimumRequiredSpace=1048576")
                .files("k1", output, "c1");
        conf.writeIn(home);
        try (Flume flume = new Flume(
                "dataDirs=" + flumes.resolve("data"),
                "checkpointDir=" + flumes.resolve("checkpoint"),
                "capacity=" + EVENTS)) {
            flume.fill(0, EVENTS, 1000);
            try (AgentProcess refused = AgentProcess.start(home, conf)) {
                assertThat(refused.exitStatus()).isOne();
                assertThat(refused.printed()).contains("Flume is running on " + flumes);
            }
        }
        assertThat(succeed("check -f agent.conf"))
                .contains("c1: takes over 60,000 events that Flume has left in " + flumes);
        for (int kill = 0; kill < 2; kill++) {
            try (AgentProcess agent = AgentProcess.start(home, conf)) {
                agent.untilPrinted("Flow:");
            }
        }
        long bytes = Events.numbers(0, EVENTS).stream()
                .mapToLong(line -> line.length() + 1)
                .sum();
        try (AgentProcess agent = AgentProcess.start(home, conf)) {
            agent.untilPrinted("You can now delete the log-* files");
            agent.until(() -> output.bytes() >= bytes);
            agent.stop();
        }
        assertThat(output.finishedLines()).isEqualTo(Events.numbers(0, EVENTS));
        assertThat(succeed("check -f agent.conf")).contains("has been taken over");
        assertThat(succeed("check -f agent.conf --state-dir another")).contains("left alone");
    }
}
