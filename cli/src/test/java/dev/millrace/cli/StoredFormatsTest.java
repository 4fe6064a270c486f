package dev.millrace.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.millrace.agent.Agent;
import dev.millrace.agent.state.DeadLetterFile;
import dev.millrace.api.Position;
import dev.millrace.api.channel.Channel;
import dev.millrace.api.channel.ChannelReport;
import dev.millrace.testkit.Components;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.util.List;
import java.util.zip.ZipEntry;
import java.util.zip.ZipInputStream;
import org.junit.jupiter.api.Test;

/**
 * Opens a state folder as an agent left it. Its taildir source had sent "one" and "둘" to a file channel and a memory
 * channel, whose sinks were down. Never make a fixture anew: add one for each new version of a format.
 */
class StoredFormatsTest extends InProcessAgents {
    @Test
    void version1OpensWhole() throws Exception {
        Path state = folder.resolve("state");
        try (ZipInputStream zip = new ZipInputStream(getClass().getResourceAsStream("/fixtures/state-1.zip"))) {
            for (ZipEntry entry; (entry = zip.getNextEntry()) != null; ) {
                Files.createDirectories(state.resolve(entry.getName()).getParent());
                Files.copy(zip, state.resolve(entry.getName()));
            }
        }
        ChannelReport report =
                Components.create(Channel.class, "file").inspect(state.resolve("channels/disk/log"), batch -> {});
        assertThat(report.damage()).isEmpty();
        assertThat(report.positions().get("r1")).map(Position::offset).containsExactly(8L);
        assertThat(Components.create(Channel.class, "memory")
                        .inspect(state.resolve("channels/heap"), batch -> {})
                        .progress()
                        .get("k2 hdfs")
                        .format())
                .isEqualTo("files/1");
        DeadLetterFile.list(DeadLetterFile.folder(state)).get(0).requestResend(state, Clock.systemUTC());

        Conf conf = new Conf()
                .source("r2", "seq", "disk", "totalEvents=0")
                .channel("disk", "file")
                .channel("heap", "memory")
                .files("k1", output("disk"), "disk", "serializer=header_and_text")
                .files("k2", output("heap"), "heap", "serializer=header_and_text");
        try (Agent agent = start(conf)) {
            awaitCount(agent, "SINK.k1.EventDrainSuccessCount", 3);
        }

        List<String> tailed = List.of("{byteoffset=0, dc=서울} one", "{byteoffset=4, dc=서울} 둘");
        assertThat(output("heap").finishedLines()).isEqualTo(tailed);
        assertThat(output("disk").finishedLines())
                .hasSize(3)
                .containsSequence(tailed)
                .contains("{} too long");
    }
}
