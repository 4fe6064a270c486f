package dev.millrace.cli;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.function.Supplier;

/** Notices that config files, or files that they name, have changed and then stayed the same for a second. */
final class ConfigWatch {
    private static final Duration SETTLE = Duration.ofSeconds(1);

    private final Supplier<List<Path>> files;
    private List<String> used = List.of();
    private List<String> seen = List.of();

    /** Create it before the files are read. The list is fetched at each poll, because an edit can change it. */
    ConfigWatch(Supplier<List<Path>> files) {
        this.files = files;
        accept();
    }

    /** Returns how long to wait before the next poll, which is less than usual while a change is settling. */
    Duration nextPoll(Duration usual) {
        return seen.equals(used) ? usual : SETTLE;
    }

    boolean hasSettledOnAChange() {
        List<String> before = seen;
        seen = files.get().stream().map(ConfigWatch::version).toList();
        return seen.equals(before) && !seen.equals(used);
    }

    /** Marks the files' present versions as used. Call it just before they are read. */
    void accept() {
        used = seen = files.get().stream().map(ConfigWatch::version).toList();
    }

    private static String version(Path file) {
        try {
            return Files.readAttributes(file, "unix:fileKey,size,lastModifiedTime,ctime")
                    .toString();
        } catch (IOException e) {
            return "missing";
        }
    }
}
