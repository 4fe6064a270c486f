package dev.millrace.bulk.run;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.millrace.api.page.BadRow;
import dev.millrace.api.page.Bytes;
import dev.millrace.records.json.Json;
import dev.millrace.records.text.Utf8;
import dev.millrace.storage.LocalFiles;
import dev.millrace.storage.Store;
import java.io.Closeable;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Base64;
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

    /** The rejects of one task. Its file is made by the first. */
    final class Staged implements Closeable {
        private @Nullable FileChannel file;
        private String path = "";

        void add(List<BadRow> rows) throws IOException {
            if (file == null) {
                LocalFiles.createFolder(folder);
                path = folder.toAbsolutePath()
                        .resolve(prefix()
                                + Long.toHexString(ThreadLocalRandom.current().nextLong()))
                        .toString();
                file = LocalFiles.openPrivate(Path.of(path));
            }
            Bytes lines = new Bytes(0);
            rows.forEach(row -> lines.write(Json.text(describe(row)) + "\n"));
            lines.writeTo(java.nio.channels.Channels.newOutputStream(file));
        }

        /** The path of the file, or nothing if no row has been rejected. */
        String path() {
            return path;
        }

        /** Makes them durable, and gives their path, or nothing. */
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

    /** Joins staged files into the reject file of the run that started then. It can be repeated. */
    Optional<Path> publish(String started, List<String> stagedFiles) throws IOException {
        List<Path> staged = stagedFiles.stream()
                .filter(path -> !path.isEmpty())
                .map(Path::of)
                .toList();
        if (!staged.isEmpty() && staged.stream().allMatch(Files::exists)) {
            LocalFiles.createFolder(folder);
            LocalFiles.replace(file(started), out -> {
                for (Path part : staged) {
                    Files.copy(part, out);
                }
            });
        }
        return published(started);
    }

    private Optional<Path> published(String started) {
        return Optional.of(file(started)).filter(Files::exists);
    }

    private Path file(String started) {
        return folder.resolve("rejected-" + started + ".jsonl");
    }

    /** Deletes staged files by their paths, since another working folder may have given them another reject folder. */
    void delete(List<String> stagedFiles) throws IOException {
        for (String path : stagedFiles) {
            if (!path.isEmpty()) {
                Files.deleteIfExists(Path.of(path));
            }
        }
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
