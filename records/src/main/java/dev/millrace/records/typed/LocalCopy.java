package dev.millrace.records.typed;

import dev.millrace.api.page.BadDataException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;

/** Gives a stream to a library that must seek, by way of a temporary file that only its owner can read. */
final class LocalCopy {
    interface Opener<T> {
        T open(Path file) throws IOException;
    }

    private LocalCopy() {}

    /** The file loses its name at once, and its bytes when the result is closed. */
    static <T> T open(InputStream in, String name, String format, Opener<T> opener) throws IOException {
        Path copy = Files.createTempFile("millrace-", null);
        try {
            try (OutputStream out = Files.newOutputStream(copy)) {
                in.transferTo(out);
            }
            try {
                return opener.open(copy);
            } catch (IOException | RuntimeException e) {
                throw new BadDataException(name + " is not a whole " + format + " file");
            }
        } finally {
            Files.delete(copy);
        }
    }
}
