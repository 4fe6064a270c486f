package dev.millrace.sinks.files;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;

import dev.millrace.api.sink.Progress;
import dev.millrace.storage.StoreOptions;
import dev.millrace.storage.commit.PendingFile;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;

class ProgressFormatTest {
    @Test
    void version1IsReadAndWritten() throws IOException {
        Progress stored = new Progress(
                "files/1",
                List.of(
                        List.of("store", "hdfs://nn:8020", ".millrace-a-b-"),
                        List.of("login", "web@EXAMPLE.COM", "/etc/web.keytab", ""),
                        List.of("folder", "/logs"),
                        List.of(
                                "file",
                                "/logs",
                                ".millrace-a-b-1",
                                "web.17.gz.tmp",
                                "web.",
                                "17",
                                ".gz",
                                "16386",
                                "512",
                                "00"),
                        List.of("unmarked", "/logs", "86400000"),
                        List.of("watermark", "17")));
        FileProgress.Entry file = new FileProgress.Entry(
                "/logs",
                new PendingFile(
                        PendingFile.Mode.GROWING,
                        "/logs/.millrace-a-b-1",
                        "/logs/web.17.gz.tmp",
                        "16386",
                        512,
                        "00",
                        ""),
                new FileName("web.", 17, ".gz"));
        FileProgress progress = new FileProgress(
                "hdfs://nn:8020",
                new StoreOptions.Login("web@EXAMPLE.COM", "/etc/web.keytab", ""),
                ".millrace-a-b-",
                Set.of("/logs"),
                List.of(file),
                new Markers.State(Map.of("/logs", 86_400_000L), 17));

        assertThat(ProgressFormat.decode(stored)).isEqualTo(progress);
        assertThat(ProgressFormat.encode(progress)).isEqualTo(stored);
    }

    @Test
    void aFingerprintSurvivesTheCodec() throws IOException {
        Progress stored = new Progress(
                "files/1",
                List.of(
                        List.of("store", "file://", ".h-"),
                        List.of("folder", "/logs"),
                        List.of("file", "/logs", ".h-1", "a1.tmp", "a", "1", "", "7", "512", "", "c0ffee")));

        assertThat(ProgressFormat.decode(stored).files().get(0).file().fingerprint())
                .isEqualTo("c0ffee");
        assertThat(ProgressFormat.encode(ProgressFormat.decode(stored))).isEqualTo(stored);
    }

    @Test
    void anUnknownVersionIsRefused() {
        assertThatIOException()
                .isThrownBy(() -> ProgressFormat.decode(new Progress("files/9", List.of())))
                .withMessageContaining("files/9");
    }
}
