package dev.millrace.bulk.run;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.millrace.api.Numbers;
import dev.millrace.api.page.BadRow;
import dev.millrace.api.page.Bytes;
import dev.millrace.records.json.Json;
import dev.millrace.records.text.Utf8;
import dev.millrace.storage.LocalFiles;
import dev.millrace.storage.Store;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Base64;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ThreadLocalRandom;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Stages the rejected rows of each task, and joins them into one file of JSON Lines at the commit. */
record RejectFiles(Path folder, String owner) {
    private static final int VERSION = 1;

    private String prefix() {
        return Store.HIDDEN + owner + "-rejects-";
    }

    /** Writes the rejected rows of one task to a staged file, which it creates for the first of them.  */
    final class Writer implements Closeable {
        private @Nullable FileChannel file;
        private String path = "";

        void add(List<BadRow> rows) throws IOException {
            Bytes lines = new Bytes(0);
            rows.forEach(row -> lines.write(Json.text(describe(row)) + "\n"));
            lines.writeTo(stream());
        }

        /** Adds the rows that another process has written in this format. */
        void copy(InputStream lines) throws IOException {
            lines.transferTo(stream());
        }

        private OutputStream stream() throws IOException {
            if (file == null) {
                LocalFiles.createFolder(folder);
                path = folder.toAbsolutePath()
                        .resolve(prefix()
                                + Long.toHexString(ThreadLocalRandom.current().nextLong()))
                        .toString();
                file = LocalFiles.openPrivate(Path.of(path));
            }
            return Channels.newOutputStream(file);
        }

        /** Returns the path of the file, or an empty string if no row has been rejected. */
        String path() {
            return path;
        }

        /** Makes the file durable, and returns its {@link #path}. */
        String finish() throws IOException {
            if (file != null) {
                file.force(false);
                LocalFiles.syncFolder(folder);
            }
            return path;
        }

        @Override
        public void close() throws IOException {
            if (file != null) {
                file.close();
            }
        }
    }

    private static Map<String, Object> describe(BadRow row) {
        Map<String, Object> line = new LinkedHashMap<>(Map.of("version", VERSION));
        line.put("file", row.source());
        line.put("line", row.line());
        line.put("reason", new String(row.reason().getBytes(UTF_8), UTF_8));
        boolean isText = Utf8.isValid(row.text(), 0, row.text().length);
        line.put(
                isText ? "row" : "rowBase64",
                isText ? new String(row.text(), UTF_8) : Base64.getEncoder().encodeToString(row.text()));
        return line;
    }

    static boolean holds(TaskResult task) {
        return task.rejects().isEmpty() || Files.exists(Path.of(task.rejects()));
    }

    /** Publishes the reject file of a committed run, and tells the user. Repeating the call does no harm. */
    Optional<Path> publish(RunRecord run, Messages messages) throws IOException {
        List<String> staged = run.tasks().stream().map(TaskResult::rejects).toList();
        Optional<Path> file = join(run.info().started(), staged);
        if (file.isPresent()) {
            messages.note("The rejected rows are in " + file.get());
            // They are deleted by their paths, since a run in another working folder may have had another reject
            // folder.
            for (Path part : paths(staged)) {
                Files.deleteIfExists(part);
            }
        } else if (run.counts().rejected() > 0) {
            messages.warn(Numbers.count(run.counts().rejected(), "row", "was", "were")
                    + " rejected, and the reject file is not in " + folder);
        }
        return file;
    }

    /** Joins staged files, if they all still exist, into the reject file of a run. Returns that file if it exists. */
    Optional<Path> join(String started, Collection<String> stagedFiles) throws IOException {
        Path file = folder.resolve("rejected-" + started + ".jsonl");
        List<Path> staged = paths(stagedFiles);
        if (!staged.isEmpty() && staged.stream().allMatch(Files::exists)) {
            LocalFiles.createFolder(folder);
            LocalFiles.replace(file, out -> {
                for (Path part : staged) {
                    Files.copy(part, out);
                }
            });
        }
        return Optional.of(file).filter(Files::exists);
    }

    private static List<Path> paths(Collection<String> stagedFiles) {
        return stagedFiles.stream()
                .filter(path -> !path.isEmpty())
                .map(Path::of)
                .toList();
    }

    void discardAllBut(List<TaskResult> tasks) throws IOException {
        Set<Path> kept = tasks.stream()
                .map(task -> Path.of(task.rejects()).getFileName())
                .collect(Collectors.toSet());
        for (Path file : Files.isReadable(folder) ? LocalFiles.list(folder) : List.<Path>of()) {
            if (file.getFileName().toString().startsWith(prefix()) && !kept.contains(file.getFileName())) {
                Files.delete(file);
            }
        }
    }
}
