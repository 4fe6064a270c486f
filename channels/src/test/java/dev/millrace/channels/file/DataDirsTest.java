package dev.millrace.channels.file;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.millrace.api.channel.Channel;
import dev.millrace.api.channel.EventQueue;
import dev.millrace.api.channel.SinkTransaction;
import dev.millrace.api.sink.Progress;
import dev.millrace.storage.LocalFiles;
import dev.millrace.testkit.ChannelHarness;
import dev.millrace.testkit.Components;
import dev.millrace.testkit.Events;
import dev.millrace.testkit.Scratch;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DataDirsTest {
    @TempDir
    Path root;

    private int next;
    private ChannelHarness context;

    private Channel channel(String... dataDirs) {
        String folders =
                Stream.of(dataDirs).map(name -> root.resolve(name).toString()).collect(Collectors.joining(","));
        return Components.create(
                Channel.class, "file", "dataDirs=" + folders, "maxFileSize=16384", "minimumRequiredSpace=1048576");
    }

    private EventQueue open(String... dataDirs) throws IOException {
        Channel channel = channel(dataDirs);
        context = new ChannelHarness(channel.folder(root));
        return channel.open(context);
    }

    /** Adds about a segment's worth of events in each of six batches. */
    private void fill(String... dataDirs) throws Exception {
        try (EventQueue queue = open(dataDirs)) {
            for (int i = 0; i < 6; i++, next += 3000) {
                queue.put("source", Events.of(Events.numbers(next, next + 3000)));
                assertThat(queue.sync(Duration.ofSeconds(30))).isTrue();
            }
        }
    }

    private List<String> drain(String... dataDirs) throws Exception {
        try (EventQueue queue = open(dataDirs)) {
            SinkTransaction transaction = queue.transaction("sink");
            List<String> bodies = ChannelHarness.takeAll(transaction);
            transaction.commit(Progress.NONE);
            return bodies;
        }
    }

    private Path folderIn(String dataDir) throws IOException {
        return LocalFiles.list(root.resolve(dataDir)).get(0);
    }

    @Test
    void aStoredChannelSpreadsOverNewFoldersAndKeepsItsOrder() throws Exception {
        fill("a");
        fill("a", "b", "c");
        assertThat(LocalFiles.list(folderIn("b"))).isNotEmpty();
        assertThat(LocalFiles.list(folderIn("c"))).isNotEmpty();
        List<String> inspected = new ArrayList<>();
        channel("a", "b", "c").inspect(folderIn("a"), batch -> inspected.addAll(Events.bodies(batch)));
        assertThat(drain("a", "b", "c")).isEqualTo(inspected).isEqualTo(Events.numbers(0, next));
    }

    @Test
    void aFolderThatLeavesTheConfigIsDrainedAndThenRemoved() throws Exception {
        fill("a", "b");
        List<Path> segments = LocalFiles.list(folderIn("b"));
        fill("a");
        assertThat(LocalFiles.list(folderIn("b"))).isEqualTo(segments);
        assertThat(drain("a")).isEqualTo(Events.numbers(0, next));
        assertThat(drain("a")).isEmpty();
        assertThat(root.resolve("b")).isEmptyDirectory();
    }

    @Test
    void aMissingFolderStopsTheStartUntilItsNewPlaceIsNamed() throws Exception {
        fill("a", "b");
        Files.move(root.resolve("b"), root.resolve("moved"));
        assertThatThrownBy(() -> open("a", "b")).hasMessageContaining("is missing, and may hold events");
        assertThat(drain("a", "moved")).isEqualTo(Events.numbers(0, next));
    }

    @Test
    void theEventsOfALostDiskAreCounted() throws Exception {
        fill("a", "b");
        Path lost = folderIn("b");
        Scratch.delete(lost);
        Files.createDirectory(lost);
        int delivered = drain("a", "b").size();
        assertThat(delivered).isStrictlyBetween(0, next);
        assertThat(context.counter("EventLostCount").getCount()).isEqualTo(next - delivered);
    }

    @Test
    void channelsMayShareAFolderAndOneThatCannotBeUsedIsLeftOut() throws Exception {
        Files.createFile(root.resolve("file"));
        fill("a", "shared", "file");
        int first = next;
        fill("b", "shared");
        assertThat(drain("a", "shared")).isEqualTo(Events.numbers(0, first));
        assertThat(drain("b", "shared")).isEqualTo(Events.numbers(first, next));
    }

    @Test
    void theFirstVersionOfTheListOpens() throws Exception {
        Path own = Files.createDirectories(root.resolve("a/millrace"));
        Path other = Files.createDirectories(root.resolve("b/millrace-0123abcd"));
        Files.copy(Path.of("src/test/resources/fixtures/folders-1"), own.resolve("folders"));
        assertThat(new DataDirs(own, List.of(root.resolve("a"), root.resolve("b")), new ChronicleFraming())
                        .find()
                        .all())
                .containsExactly(own, other);
    }
}
