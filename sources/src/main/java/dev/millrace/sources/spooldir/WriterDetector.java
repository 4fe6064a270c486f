package dev.millrace.sources.spooldir;

import dev.millrace.sources.files.FileStat;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermission;
import java.time.Clock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Detects whether a file may still be written. On Linux, {@code /proc} shows the open files of this user's processes.
 * For another user, another machine or a writer that reopens the file, the only evidence is the time of the last
 * change.
 */
final class WriterDetector {
    static final Duration SHORT_QUIET = Duration.ofSeconds(5);
    static final Duration LONG_QUIET = Duration.ofSeconds(20);

    /**
     * How long the list of open files is cached, since making it is slow. A list that is younger than the quiet period
     * contains the writer of any quiet file.
     */
    private static final Duration LIST_LIFE = Duration.ofSeconds(2);

    private static final Path PROCESSES = Path.of("/proc");
    private static final Pattern REMOTE = Pattern.compile("nfs.*|cifs|smb.*|fuse.*|9p|virtiofs|ceph|lustre|gpfs|afs");

    private final Optional<Duration> configured;
    private final Clock clock;
    private final boolean isRemote;
    private final @Nullable Object self = owner(PROCESSES.resolve("self"));

    /** The descriptors of all visible processes, by the last part of their file's path, which containers agree on. */
    private Map<String, List<Path>> descriptors = Map.of();

    private long listedAt;

    WriterDetector(Path folder, Optional<Duration> configured, Clock clock) {
        this.clock = clock;
        this.configured = configured;
        isRemote = isRemote(folder);
    }

    private static boolean isRemote(Path folder) {
        try {
            return REMOTE.matcher(Files.getFileStore(folder).type()).matches();
        } catch (IOException unknownMount) {
            return true;
        }
    }

    private static @Nullable Object owner(Path path) {
        try {
            return Files.getAttribute(path, "unix:uid");
        } catch (IOException gone) {
            return null;
        }
    }

    /** Whether file times come from this machine's clock. A file server's clock may be wrong by any amount. */
    boolean shareOurClock() {
        return !isRemote;
    }

    /** How long a file must be unchanged. It is longer if its writer would be invisible, or is known to pause in mid-line. */
    Duration quietPeriod(Path file, boolean pausesInMidLine) {
        return configured.orElseGet(() ->
                pausesInMidLine || isRemote || self == null || !self.equals(owner(file)) ? LONG_QUIET : SHORT_QUIET);
    }

    boolean haveOpen(FileStat file) {
        if (isListedAsOpen(file)) {
            return true;
        }
        // No file is read before it has settled, however short the quiet period is.
        long quiet = Math.max(
                SpoolReader.SETTLE.toMillis(), configured.orElse(SHORT_QUIET).toMillis());
        long life = Math.min(LIST_LIFE.toMillis(), quiet);
        if (Math.abs(clock.millis() - listedAt) < life) {
            return false;
        }
        listedAt = clock.millis();
        descriptors = listDescriptors();
        return isListedAsOpen(file);
    }

    private boolean isListedAsOpen(FileStat file) {
        return descriptors.getOrDefault(String.valueOf(file.path().getFileName()), List.of()).stream()
                .anyMatch(descriptor -> writesTo(descriptor, file));
    }

    private static boolean writesTo(Path descriptor, FileStat file) {
        try {
            FileStat target = FileStat.of(descriptor);
            // The mode of the link itself says how the file was opened.
            return target != null
                    && target.isSameFile(file)
                    && Files.getPosixFilePermissions(descriptor, LinkOption.NOFOLLOW_LINKS)
                            .contains(PosixFilePermission.OWNER_WRITE);
        } catch (IOException closedMeanwhile) {
            return false;
        }
    }

    private static Map<String, List<Path>> listDescriptors() {
        Map<String, List<Path>> byName = new HashMap<>();
        for (Path process : entries(PROCESSES)) {
            if (Character.isDigit(String.valueOf(process.getFileName()).charAt(0))) {
                for (Path descriptor : entries(process.resolve("fd"))) {
                    byName.computeIfAbsent(targetName(descriptor), any -> new ArrayList<>())
                            .add(descriptor);
                }
            }
        }
        return byName;
    }

    /** Lists a folder of {@code /proc}. The result is empty for a process that has ended or belongs to another user. */
    private static List<Path> entries(Path folder) {
        String[] names = folder.toFile().list();
        return names == null ? List.of() : Stream.of(names).map(folder::resolve).toList();
    }

    private static String targetName(Path descriptor) {
        try {
            return String.valueOf(Files.readSymbolicLink(descriptor).getFileName());
        } catch (IOException closedMeanwhile) {
            return "";
        }
    }
}
