package dev.millrace.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import org.junit.jupiter.api.Assumptions;

/** A file system of 40 MB that a test can fill. Mounting it needs root, and the test is skipped without. */
record SmallDisk(Path path) implements AutoCloseable {
    static SmallDisk mountAt(Path path) throws IOException {
        Files.createDirectories(path);
        Assumptions.assumeTrue(
                run("mount", "-t", "tmpfs", "-o", "size=40m", "tmpfs", path.toString()),
                "mounting a small file system needs root");
        return new SmallDisk(path);
    }

    private static boolean run(String... command) {
        try {
            return new ProcessBuilder(command).start().onExit().join().exitValue() == 0;
        } catch (IOException notInstalled) {
            return false;
        }
    }

    void fill() {
        assertThatThrownBy(() -> Files.write(
                        path.resolve("filler"),
                        new byte[40 << 20],
                        StandardOpenOption.CREATE,
                        StandardOpenOption.APPEND))
                .hasMessageContaining("No space left");
    }

    void free() throws IOException {
        Files.delete(path.resolve("filler"));
    }

    @Override
    public void close() {
        assertThat(run("umount", path.toString())).isTrue();
    }
}
