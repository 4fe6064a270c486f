package dev.millrace.bulk;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.UUID;

/** Names by which one run finds what another left. */
public final class Names {
    private static final int MAX_LINKS = 40;

    private Names() {}

    /** Twelve hexadecimal digits. Stored files hold them, so the method must never change. */
    public static String digest(String text) {
        return UUID.nameUUIDFromBytes(text.getBytes(UTF_8))
                .toString()
                .replace("-", "")
                .substring(0, 12);
    }

    /** The absolute path without symbolic links. The file and its folders need not exist yet. */
    public static Path realPath(Path path) {
        try {
            return resolve(path.toAbsolutePath(), MAX_LINKS);
        } catch (IOException e) {
            // Whatever uses the path fails for the same reason, and can say what it was doing.
            return path.toAbsolutePath().normalize();
        }
    }

    private static Path resolve(Path path, int linksLeft) throws IOException {
        if (Files.exists(path)) {
            return path.toRealPath();
        }
        if (Files.isSymbolicLink(path) && linksLeft > 0) {
            return resolve(path.resolveSibling(Files.readSymbolicLink(path)), linksLeft - 1);
        }
        return resolve(requireNonNull(path.getParent()), linksLeft)
                .resolve(path.getFileName())
                .normalize();
    }
}
