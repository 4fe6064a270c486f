package dev.millrace.bulk.output;

import dev.millrace.api.load.Compression;
import dev.millrace.api.load.Data;
import dev.millrace.api.load.Formatter;
import dev.millrace.api.load.Output;
import dev.millrace.storage.Location;
import dev.millrace.storage.Store;
import dev.millrace.storage.commit.FileCommitter;
import dev.millrace.storage.commit.LocatedFile;
import dev.millrace.storage.commit.WholeFile;
import java.io.Closeable;
import java.io.IOException;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * One run of the file output. Each task stages its parts with the {@link FileCommitter}, and the commit publishes the parts
 * under a lock that every load with these part names takes. The methods are synchronized because only one thread at a time
 * may use the store.
 */
final class FileLoad implements Output.Load {
    private final PartFolder folder;
    private final boolean incremental;
    private final Formatter.Format format;
    private final Compression encoders;
    private final Optional<PartWriter.Split> split;

    /** The staged files that no commit has touched, as far as this run knows. */
    private final Set<String> untouched = new HashSet<>();

    private List<String> published = List.of();

    FileLoad(
            PartFolder folder,
            boolean incremental,
            Formatter.Format format,
            Compression encoders,
            Optional<PartWriter.Split> split) {
        this.split = split;
        this.folder = folder;
        this.incremental = incremental;
        this.format = format;
        this.encoders = encoders;
    }

    static Output.Refused refusal(LocatedFile missing) {
        return new Output.Refused("something else deleted, moved or changed " + missing.path());
    }

    @Override
    public Output.Writer open(int task) throws IOException {
        return new PartWriter(new StagedParts(), format, encoders, split);
    }

    /** The hidden files of one task. A task without rows keeps none. */
    private final class StagedParts implements PartWriter.Staging {
        private final Map<WholeFile, String> partitions = new LinkedHashMap<>();

        @Override
        public OutputStream create(String partition) throws IOException {
            synchronized (FileLoad.this) {
                WholeFile file = folder.committer().stage(folder.folder());
                partitions.put(file, partition);
                return file.asStream();
            }
        }

        @Override
        public Data finish(boolean hasRows) throws IOException {
            for (WholeFile file : partitions.keySet()) {
                file.close();
            }
            List<Part> parts = new ArrayList<>();
            synchronized (FileLoad.this) {
                for (Map.Entry<WholeFile, String> file : partitions.entrySet()) {
                    if (hasRows) {
                        parts.add(new Part(file.getKey().describe(), file.getValue()));
                        untouched.add(file.getKey().hidden());
                    } else {
                        folder.store().delete(file.getKey().hidden());
                    }
                }
                folder.store().syncNames();
            }
            return PartReport.encode(parts);
        }

        @Override
        public void close() throws IOException {
            for (WholeFile file : partitions.keySet()) {
                file.abandon();
            }
        }
    }

    @Override
    public synchronized boolean holds(Data report) throws IOException {
        for (LocatedFile part : folder.committer().locate(Part.files(PartReport.decode(List.of(report))), List.of())) {
            if (part.state() == LocatedFile.State.MISSING) {
                return false;
            }
            untouched.add(part.path());
        }
        return true;
    }

    @Override
    public synchronized void discardAllBut(List<Data> reports) throws IOException {
        folder.discardAllBut(Part.files(PartReport.decode(reports)));
    }

    @Override
    public synchronized Data commit(List<Data> reports) throws IOException {
        List<Part> parts = PartReport.decode(reports);
        boolean isFirstTry =
                parts.stream().allMatch(part -> untouched.contains(part.file().hidden()));
        untouched.clear();
        if (incremental ? !parts.isEmpty() : !reports.isEmpty()) {
            try (Closeable lock = folder.lock()) {
                if (!incremental) {
                    published = new ReplacingCommit(folder, parts).commit();
                } else if (isFirstTry) {
                    published = new AddingCommit(folder, parts).commit();
                } else {
                    published = new AddingCommit(folder, parts).finish(PartReport.version1Start(reports));
                }
            }
        }
        format.committed();
        return Data.NONE;
    }

    @Override
    public synchronized void rollBack(List<Data> reports) throws IOException {
        try (Closeable lock = folder.lock()) {
            new AddingCommit(folder, PartReport.decode(reports)).rollBack();
        }
    }

    @Override
    public synchronized List<String> files() {
        String root = folder.store().root();
        return published.stream()
                .map(path -> root.equals(Location.LOCAL) ? path : root + path)
                .toList();
    }

    @Override
    public void close() throws IOException {
        try (Store store = folder.store()) {
            format.close();
        }
    }

    @Override
    public synchronized void adopt(List<Data> reports, boolean hadOtherAttempts) {
        PartReport.decode(reports).forEach(part -> untouched.add(part.file().hidden()));
    }
}
