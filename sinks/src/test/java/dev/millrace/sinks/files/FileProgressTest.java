package dev.millrace.sinks.files;

import static org.assertj.core.api.Assertions.assertThat;

import dev.millrace.api.sink.Progress;
import dev.millrace.storage.StoreOptions;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;

class FileProgressTest {
    @Test
    void version1IsReadAndWritten() {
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
        FileProgress.Committed file = new FileProgress.Committed(
                "/logs", ".millrace-a-b-1", "web.17.gz.tmp", new FileName("web.", 17, ".gz"), "16386", 512, "00", "");
        FileProgress progress = new FileProgress(
                "hdfs://nn:8020",
                new StoreOptions.Login("web@EXAMPLE.COM", "/etc/web.keytab", ""),
                ".millrace-a-b-",
                Set.of("/logs"),
                List.of(file),
                new Markers.State(Map.of("/logs", 86_400_000L), 17));

        assertThat(FileProgress.decode(stored)).isEqualTo(progress);
        assertThat(progress.encode()).isEqualTo(stored);
    }
}
