package dev.millrace.storage;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class StoreTest {
    @TempDir
    Path folder;

    @Test
    void aRenameNeverReplacesAndCompletesOneThatACrashLeftHalfDone() throws IOException {
        Path ours = Files.writeString(folder.resolve("ours"), "ours");
        Path theirs = Files.writeString(folder.resolve("theirs"), "theirs");
        Path target = Files.createLink(folder.resolve("target"), ours);
        try (TruncatingStore store = Stores.open("", StoreOptions.DEFAULT, TruncatingStore.class)) {
            assertThat(store.rename(ours.toString(), theirs.toString())).isFalse();
            assertThat(store.rename(ours.toString(), target.toString())).isTrue();
        }

        assertThat(theirs).hasContent("theirs");
        assertThat(target).hasContent("ours");
        assertThat(ours).doesNotExist();
    }

    @Test
    void aNamedPipeIsReadAsAStream() throws Exception {
        Path pipe = folder.resolve("pipe");
        assertThat(new ProcessBuilder("mkfifo", pipe.toString()).start().waitFor())
                .isZero();
        try (FileChannel writer = FileChannel.open(pipe, StandardOpenOption.READ, StandardOpenOption.WRITE);
                Store store = Stores.open(Location.LOCAL, StoreOptions.DEFAULT);
                InputStream in = new BufferedInputStream(store.openToRead(pipe.toString()))) {
            writer.write(ByteBuffer.wrap(new byte[] {1, 2}));

            assertThat(in.read(new byte[10])).isEqualTo(2);
        }
    }

    @Test
    void aCallToAServerThatNeverAnswersTimesOut() throws IOException {
        try (ServerSocket silent = new ServerSocket(0, 5, InetAddress.getLoopbackAddress());
                TruncatingStore store = Stores.open(
                        "hdfs://127.0.0.1:" + silent.getLocalPort(),
                        new StoreOptions(Duration.ofSeconds(2), StoreOptions.Login.NONE),
                        TruncatingStore.class)) {
            assertThatThrownBy(() -> store.find("/file")).hasMessageContaining("did not answer within 2000 ms");
            assertThatThrownBy(() -> store.find("/file")).hasMessageContaining("was given up");
        }
    }

    @ParameterizedTest
    @CsvSource({
        "hdfs://nn:8020/a b/%Y, hdfs://nn:8020, /a b/%Y",
        "HDFS://service, hdfs://service, /",
        "hdfs:///data, hdfs://, /data",
        "file:/data, file://, /data",
        "file:///data, file://, /data",
        "logs/%H:%M, '', logs/%H:%M"
    })
    void locations(String text, String root, String path) {
        assertThat(Location.parse(text)).isEqualTo(new Location(root, path));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {"file://data/logs", "s3a://key:secret@bucket/logs", "gopher://host/logs", "hdfs://%{host}/logs"})
    void unusableLocationsAreRefused(String text) {
        assertThatThrownBy(() -> Location.parse(text)).hasMessageStartingWith("write ");
    }
}
