package dev.millrace.sources.spooldir;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.millrace.sources.files.FileStat;
import dev.millrace.storage.LocalFiles;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A spool folder: which of its files are still to be read, and how a file is marked as done. */
record Spool(
        Path folder,
        boolean recursive,
        Pattern include,
        Pattern ignore,
        Order order,
        String suffix,
        Completion completion,
        Path trackerFolder) {
    static final String FAILED = ".FAILED";

    /** Which file is read next. */
    enum Order {
        OLDEST,
        YOUNGEST,
        RANDOM
    }

    /** What happens to a file once all its events are delivered. */
    enum Completion {
        RENAME,
        DELETE,
        MARK_IN_TRACKER
    }

    /**
     * What a spool holds apart from the files that are done.
     *
     * @param waiting the files to read, in the order in which to read them
     * @param setAside the files that have the suffix {@link #FAILED}
     * @param forbidden the paths that this user may not look into
     */
    record Contents(List<FileStat> waiting, SortedSet<Path> setAside, Map<Path, IOException> forbidden) {}

    Contents list() throws IOException {
        List<FileStat> files = new ArrayList<>();
        Contents contents = new Contents(files, new TreeSet<>(), new HashMap<>());
        if (!Files.isDirectory(folder)) {
            throw new NoSuchFileException(folder.toString(), null, "there is no such folder; make it");
        }
        collect(folder, contents);
        Comparator<FileStat> byAge = Comparator.comparingLong(FileStat::modified);
        switch (order) {
            case OLDEST -> files.sort(byAge);
            case YOUNGEST -> files.sort(byAge.reversed());
            case RANDOM -> Collections.shuffle(files);
        }
        return contents;
    }

    private void collect(Path parent, Contents contents) throws IOException {
        for (Path path : LocalFiles.list(parent)) {
            String name = path.getFileName().toString();
            if (name.startsWith(".")
                    || name.endsWith(suffix)
                    || ignore.matcher(name).matches()
                    || path.equals(trackerFolder)) {
                continue;
            }
            if (name.endsWith(FAILED)) {
                if (wasSetAside(path)) {
                    contents.setAside().add(path);
                }
            } else if (recursive && Files.isDirectory(path, LinkOption.NOFOLLOW_LINKS)) {
                try {
                    collect(path, contents);
                } catch (AccessDeniedException e) {
                    contents.forbidden().put(path, e);
                }
            } else if (include.matcher(name).matches()) {
                FileStat file = FileStat.of(path);
                if (file == null) {
                    FileStat.denial(path)
                            .ifPresent(denial -> contents.forbidden().put(path, denial));
                } else if (!isMarked(file)) {
                    contents.waiting().add(file);
                }
            }
        }
    }

    /** Whether {@link #rename} can have given a file its name. Another source may share the folder, with other patterns. */
    private boolean wasSetAside(Path failed) {
        String name = failed.getFileName().toString();
        String stem = name.substring(0, name.length() - FAILED.length());
        return Stream.of(stem, stem.replaceFirst("\\.\\d+$", ""))
                        .anyMatch(original -> include.matcher(original).matches()
                                && !ignore.matcher(original).matches())
                && Files.isRegularFile(failed);
    }

    /**
     * Whether {@code trackerDir} marks a file as done. Flume's markers are empty. Millrace's hold the file's size and
     * time, so that a later file of the same name is read too.
     */
    private boolean isMarked(FileStat file) throws IOException {
        String mark = readMark(file);
        if (mark == null) {
            return false;
        }
        Checkpoint end = Checkpoint.parse(mark);
        return end != null
                ? file.hasSameSizeAndTime(end.file())
                : List.of("", "1 " + file.size() + " " + file.modified()).contains(mark);
    }

    /** Returns where to begin a file. A file that has grown since it was marked continues after what was read. */
    Checkpoint resumePoint(FileStat file) throws IOException {
        String mark = readMark(file);
        Checkpoint end = mark == null ? null : Checkpoint.parse(mark);
        return end != null && end.continuesIn(file) ? end.resumeIn(file, end.replayFrom()) : Checkpoint.unread(file);
    }

    private @Nullable String readMark(FileStat file) throws IOException {
        return completion == Completion.MARK_IN_TRACKER && Files.exists(mark(file))
                ? Files.readString(mark(file))
                : null;
    }

    private Path mark(FileStat file) {
        return trackerFolder.resolve(folder.relativize(file.path()) + suffix);
    }

    /** Marks a file as done. It is durable once the file's folder is synced. */
    void finish(Checkpoint end) throws IOException {
        FileStat file = end.file();
        switch (completion) {
            case RENAME -> rename(file.path(), suffix);
            case DELETE -> Files.delete(file.path());
            case MARK_IN_TRACKER -> {
                LocalFiles.createFolder(LocalFiles.parent(mark(file)));
                LocalFiles.replace(mark(file), out -> out.write(end.note().getBytes(UTF_8)));
            }
        }
    }

    /** Adds a suffix, with a number before it if that name is taken. */
    static Path rename(Path file, String completion) throws IOException {
        Path target = file.resolveSibling(file.getFileName() + completion);
        for (int number = 1; Files.exists(target, LinkOption.NOFOLLOW_LINKS); number++) {
            target = file.resolveSibling(file.getFileName() + "." + number + completion);
        }
        return Files.move(file, target);
    }
}
