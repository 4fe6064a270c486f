package dev.millrace.storage;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class StateFileTest {
    @TempDir
    Path folder;

    @Test
    void aFailedWriteKeepsTheOldContentWhichOnlyItsOwnerCanRead() throws IOException {
        StateFile file = new StateFile(folder.resolve("state"), "TEST");
        assertThat(file.read(Binary::readText)).isEmpty();
        file.write(out -> Binary.writeText(out, "old"));

        assertThatThrownBy(() -> file.write(out -> {
                    out.write(new byte[100_000]);
                    throw new IOException("disk full");
                }))
                .hasMessage(file.path() + ": disk full");
        assertThat(file.read(Binary::readText)).contains("old");
        assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(file.path())))
                .isEqualTo("rw-------");
    }

    @Test
    void everyCutAndEveryFlippedByteIsNoticed() throws IOException {
        StateFile file = new StateFile(folder.resolve("state"), "TEST");
        file.write(out -> Binary.writeText(out, "content"));
        byte[] whole = Files.readAllBytes(file.path());
        for (int i = 0; i < whole.length; i++) {
            byte[] flipped = whole.clone();
            flipped[i] ^= 0x10;
            for (byte[] damaged : List.of(flipped, Arrays.copyOf(whole, i))) {
                Files.write(file.path(), damaged);
                assertThatThrownBy(() -> file.read(Binary::readText)).hasMessageContaining("is damaged");
            }
        }
    }

    @Test
    void aFolderHasOneUserAtATime() throws IOException {
        try (FolderLock lock = FolderLock.acquire(folder)) {
            assertThatThrownBy(() -> FolderLock.acquire(folder)).hasMessageContaining("is in use");
        }
        FolderLock.acquire(folder).close();
    }
}
