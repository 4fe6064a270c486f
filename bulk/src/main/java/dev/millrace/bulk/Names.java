package dev.millrace.bulk;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.millrace.storage.Store;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import java.util.UUID;
import java.util.regex.Pattern;

/** Stable names, by which a run finds the files that an earlier run has left. */
public final class Names {
    private static final int MAX_LINKS = 40;

    private static final Pattern STAGED_FILE =
            Pattern.compile("/" + Pattern.quote(Store.HIDDEN) + "([0-9a-f]+)-[^/]*$");

    private Names() {}

    /** Finds the owner in the path of a staged part or reject file. */
    public static Optional<String> ownerOfStagedFile(String path) {
        return STAGED_FILE.matcher(path).results().map(match -> match.group(1)).findFirst();
    }

    /** Returns a hash of twelve hexadecimal digits. Stored files hold such hashes, so the algorithm must never change. */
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
