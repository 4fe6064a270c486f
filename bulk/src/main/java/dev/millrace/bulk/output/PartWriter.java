package dev.millrace.bulk.output;

import dev.millrace.api.load.Compression;
import dev.millrace.api.load.Data;
import dev.millrace.api.load.Formatter;
import dev.millrace.api.load.Output;
import dev.millrace.api.page.Page;
import dev.millrace.api.page.PageWriter;
import dev.millrace.storage.Workers;
import dev.millrace.storage.commit.WholeFile;
import dev.millrace.tables.PartitionedWriter;
import dev.millrace.tables.Selection;
import java.io.IOException;
import java.io.OutputStream;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Stages the parts of one task. A task without rows has none. */
final class PartWriter implements Output.Writer {
    /** Each task that runs may hold this much in the open parts of its partitions. */
    private static final long BUDGET = Math.min(1 << 30, Runtime.getRuntime().maxMemory() / 4 / Workers.CORES);

    /** How the rows of a task are split into parts. A size of 0 is no limit. */
    record Split(Partitioner partitioner, long maxSize) {}

    /** Creates hidden files, and takes note of them once they are closed. */
    interface Staging {
        WholeFile stage() throws IOException;

        /** Makes the names of the parts durable, and deletes the other files. */
        void keep(List<Part> parts, List<WholeFile> others) throws IOException;
    }

    private final Staging staging;
    private final Map<WholeFile, String> partitions = new LinkedHashMap<>();
    private final PageWriter pages;
    private volatile boolean hasRows;

    PartWriter(Staging staging, Formatter.Format format, Compression encoders, Optional<Split> split)
            throws IOException {
        this.staging = staging;
        pages = split.isPresent() ? splitting(format, encoders, split.get()) : format.open(create(""), encoders);
    }

    private OutputStream create(String partition) throws IOException {
        WholeFile file = staging.stage();
        partitions.put(file, partition);
        return file.asStream();
    }

    private PageWriter splitting(Formatter.Format format, Compression encoders, Split split) {
        PartitionedWriter<String> files = new PartitionedWriter<>(
                format, encoders, new PartitionedWriter.Limits(split.maxSize(), 0), this::create);
        return new PageWriter() {
            @Override
            public Step encode(Page page) throws IOException {
                format.rejectInvalid(page);
                Map<String, List<Selection>> rows = split.partitioner().split(page);
                return () -> {
                    files.write(rows);
                    if (!files.fitInto(BUDGET)) {
                        files.finish();
                    }
                };
            }

            @Override
            public void finish() throws IOException {
                files.finish();
            }
        };
    }

    @Override
    public Step encode(Page page) throws IOException {
        hasRows = true;
        return pages.encode(page);
    }

    @Override
    public void finish() throws IOException {
        pages.finish();
        for (WholeFile file : partitions.keySet()) {
            file.close();
        }
        staging.keep(parts(), hasRows ? List.of() : List.copyOf(partitions.keySet()));
    }

    private List<Part> parts() {
        return partitions.entrySet().stream()
                .filter(any -> hasRows)
                .map(part -> new Part(part.getKey().describe(), part.getValue()))
                .toList();
    }

    @Override
    public Data report() {
        return PartReport.encode(parts());
    }

    @Override
    public void close() throws IOException {
        for (WholeFile file : partitions.keySet()) {
            file.abandon();
        }
    }
}
