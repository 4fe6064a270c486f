package dev.millrace.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.millrace.agent.Agent;
import dev.millrace.agent.state.DeadLetterFile;
import dev.millrace.api.Batch;
import dev.millrace.api.Position;
import dev.millrace.api.channel.Channel;
import dev.millrace.api.channel.ChannelReport;
import dev.millrace.testkit.Components;
import dev.millrace.testkit.Events;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.zip.ZipEntry;
import java.util.zip.ZipInputStream;
import org.junit.jupiter.api.Test;

/** Opens state folders as agents left them. Never make a fixture anew: add one for each new version of a format. */
class StoredFormatsTest extends InProcessAgents {
    private Path unpack(String fixture) throws IOException {
        Path state = folder.resolve("state");
        try (ZipInputStream zip = new ZipInputStream(getClass().getResourceAsStream("/fixtures/" + fixture))) {
            for (ZipEntry entry; (entry = zip.getNextEntry()) != null; ) {
                Files.createDirectories(state.resolve(entry.getName()).getParent());
                Files.copy(zip, state.resolve(entry.getName()));
            }
        }
        return state;
    }

    /** A taildir source has sent 40 lines to both channels, the last one with a header. A spooldir source has begun a file. */
    @Test
    void version2OpensWithItsOffsetsAndItsRareHeader() throws Exception {
        Path state = unpack("state-2.zip");
        List<Batch> disk = new ArrayList<>();
        List<Batch> heap = new ArrayList<>();
        Components.create(Channel.class, "file").inspect(state.resolve("channels/disk/log"), disk::add);
        ChannelReport report =
                Components.create(Channel.class, "memory").inspect(state.resolve("channels/heap"), heap::add);

        assertThat(report.positions().get("r2"))
                .singleElement()
                .extracting(Position::note)
                .asString()
                .startsWith("spool-2 ");
        assertThat(heap).flatMap(Events::bodies).hasSize(40);
        for (Batch tailed : List.of(disk.get(0), heap.get(0))) {
            assertThat(Events.bodies(tailed)).startsWith("0", "1").endsWith("rare=서울");
            assertThat(List.of(tailed.headersOf(38), tailed.headersOf(39)))
                    .containsExactly(Map.of(), Map.of("rare", "서울"));
            assertThat(tailed.offset(39)).isEqualTo(107);
        }
    }

    /** A taildir source has sent "one" and "둘" to a file channel and a memory channel, whose sinks were down. */
    @Test
    void version1OpensWhole() throws Exception {
        Path state = unpack("state-1.zip");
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
