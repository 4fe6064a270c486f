package dev.millrace.bulk.output;

import dev.millrace.api.load.Compression;
import dev.millrace.api.load.Data;
import dev.millrace.api.load.Formatter;
import dev.millrace.api.load.Output;
import dev.millrace.api.page.Page;
import dev.millrace.api.page.PageWriter;
import dev.millrace.tables.PartitionedWriter;
import dev.millrace.tables.Selection;
import java.io.Closeable;
import java.io.IOException;
import java.io.OutputStream;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Writes the rows of one task into its parts. */
final class PartWriter implements Output.Writer {
    /** How the rows of a task are split into parts. A size of 0 is no limit. */
    record Split(Partitioner partitioner, long maxSize) {}

    /** The files of one task. Closing it releases them. */
    interface Staging extends Closeable {
        /** Begins a part, which closing the stream ends. */
        OutputStream create(String partition) throws IOException;

        /** Makes the parts durable, and returns the task's report. */
        Data finish(boolean hasRows) throws IOException;
    }

    private final Staging staging;
    private final PageWriter pages;
    private volatile boolean hasRows;
    private Data report = Data.NONE;

    PartWriter(Staging staging, Formatter.Format format, Compression encoders, Optional<Split> split)
            throws IOException {
        this.staging = staging;
        pages = split.isPresent()
                ? splitting(format, encoders, split.get())
                : format.open(staging.create(""), encoders);
    }

    private PageWriter splitting(Formatter.Format format, Compression encoders, Split split) {
        PartitionedWriter<String> files = new PartitionedWriter<>(
                format, encoders, new PartitionedWriter.Limits(split.maxSize(), 0), staging::create);
        return new PageWriter() {
            @Override
            public Step encode(Page page) throws IOException {
                format.rejectInvalid(page);
                Map<String, List<Selection>> rows = split.partitioner().split(page);
                return () -> {
                    files.write(rows);
                    if (!files.fitInto(PartitionedWriter.TASK_BUDGET)) {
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
        report = staging.finish(hasRows);
    }

    @Override
    public Data report() {
        return report;
    }

    @Override
    public void close() throws IOException {
        staging.close();
    }
}
