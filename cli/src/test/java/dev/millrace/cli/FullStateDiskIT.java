package dev.millrace.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.millrace.storage.LocalFiles;
import dev.millrace.testkit.Output;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class FullStateDiskIT {
    @TempDir
    Path home;

    private final Poster poster = new Poster();

    private AgentProcess listening(Output output, Path temporary) throws Exception {
        Conf conf = new Conf()
                .source("r1", "http", "c1", "bind=127.0.0.1", "port=" + poster.port)
                .channel("c1", "memory", "capacity=10000")
                .files("k1", output, "c1");
        AgentProcess agent = AgentProcess.start(home, conf, "-Djava.io.tmpdir=" + temporary);
        agent.untilPrinted("listens on");
        return agent;
    }

    private String stopWithAFullDisk(SmallDisk disk, Output output, Path temporary) throws Exception {
        try (AgentProcess agent = listening(output, temporary)) {
            assertThat(poster.post()).isEqualTo(200);
            agent.until(
                    () -> poster.hasLastLineIn(output) && output.names().get(0).endsWith(".tmp"));
            disk.fill();
            // The sink writes these, but cannot commit them.
            assertThat(poster.post()).isEqualTo(200);
            agent.untilPrinted("No space left");
            assertThat(poster.post()).isEqualTo(200);
            agent.terminate();
            assertThat(agent.exitStatus()).isEqualTo(1);
            return agent.printed();
        }
    }

    @Test
    void whatAMemoryChannelCannotSaveIsKeptElsewhereAndCanBeSentAgain() throws Exception {
        Output output = Output.local(home.resolve("out"));
        try (SmallDisk disk = SmallDisk.mountAt(home.resolve(".millrace"))) {
            String printed = stopWithAFullDisk(disk, output, home);
            Matcher advice = Pattern.compile("are in (\\S+)\\. .* into (\\S+)").matcher(printed);
            assertThat(advice.find()).as(printed).isTrue();

            disk.free();
            Path letters = LocalFiles.list(Path.of(advice.group(1))).get(0);
            Files.move(
                    letters, Files.createDirectories(Path.of(advice.group(2))).resolve(letters.getFileName()));
            try (AgentProcess agent = listening(output, home)) {
                agent.untilPrinted("Sent the dead letters");
                agent.stop();
            }
            poster.verify(output);
        }
    }

    @Test
    void withNoRoomAnywhereTheLossIsReported() throws Exception {
        try (SmallDisk disk = SmallDisk.mountAt(home.resolve(".millrace"))) {
            assertThat(stopWithAFullDisk(disk, Output.local(home.resolve("out")), disk.path()))
                    .contains("1000 events of channel c1 are lost");
        }
    }
}
