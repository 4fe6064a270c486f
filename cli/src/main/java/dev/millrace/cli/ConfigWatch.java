package dev.millrace.cli;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.function.Supplier;

/** Notices that config files, or files that they name, have changed. One that is still being written must first stay the same for a second. */
final class ConfigWatch {
    private static final Duration SETTLE = Duration.ofSeconds(1);

    private final Supplier<List<Path>> files;
    private List<String> used;
    private List<String> seen;

    /** Make it before the files are read. The list is asked for at each look, since an edit can change it. */
    ConfigWatch(Supplier<List<Path>> files) {
        this.files = files;
        used = stamps();
        seen = used;
    }

    Duration nextLook(Duration usual) {
        return seen.equals(used) ? usual : SETTLE;
    }

    boolean hasSettledOnAChange() {
        List<String> before = seen;
        seen = stamps();
        return seen.equals(before) && !seen.equals(used);
    }

    /** The files are about to be read. */
    void accept() {
        used = stamps();
        seen = used;
    }

    private List<String> stamps() {
        return files.get().stream()
                .map(file -> {
                    try {
                        return Files.readAttributes(file, "unix:fileKey,size,lastModifiedTime,ctime")
                                .toString();
                    } catch (IOException e) {
                        return "missing";
                    }
                })
                .toList();
    }
}
