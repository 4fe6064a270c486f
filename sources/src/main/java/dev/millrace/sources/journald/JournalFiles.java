package dev.millrace.sources.journald;

import dev.millrace.storage.LocalFiles;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;

/**
 * Where {@code journalctl} looks for a journal's files. It passes over those that it may not open without a word, so the
 * source tries them itself.
 *
 * @param subfolders matches the folders directly inside a root that hold journal files too
 */
record JournalFiles(List<Path> roots, Pattern subfolders) {
    private static final String MACHINE_ID = "\\p{XDigit}{32}";

    /** For a program other than {@code journalctl}, which may run as another user or see another file system. */
    static final JournalFiles UNKNOWN = new JournalFiles(List.of(), Pattern.compile(MACHINE_ID));

    static JournalFiles of(Optional<Path> directory, Optional<String> namespace) {
        return new JournalFiles(
                directory.map(List::of).orElse(List.of(Path.of("/var/log/journal"), Path.of("/run/log/journal"))),
                Pattern.compile(MACHINE_ID
                        + namespace.map(name -> Pattern.quote("." + name)).orElse("")));
    }

    /** Returns the files and folders that cannot be opened, each with the reason. */
    Map<Path, IOException> unreadable() {
        Map<Path, IOException> failures = new HashMap<>();
        roots.forEach(root -> tryPath(root, failures));
        return failures;
    }

    private void tryPath(Path path, Map<Path, IOException> failures) {
        try {
            if (Files.isDirectory(path)) {
                for (Path entry : LocalFiles.list(path)) {
                    String name = entry.getFileName().toString();
                    if (name.endsWith(".journal")
                            || (roots.contains(path) && subfolders.matcher(name).matches())) {
                        tryPath(entry, failures);
                    }
                }
            } else {
                FileChannel.open(path).close();
            }
        } catch (NoSuchFileException ignored) {
            // The file has just been rotated, or this machine keeps no journal here.
        } catch (IOException e) {
            failures.put(path, e);
        }
    }
}
