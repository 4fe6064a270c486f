package dev.millrace.plugins.ruby;

import dev.millrace.api.page.Field;
import dev.millrace.api.page.PageConsumer;
import dev.millrace.api.page.PageFiller;
import dev.millrace.api.page.Schema;
import dev.millrace.records.filter.Casts;
import dev.millrace.records.time.TimeFormat;
import dev.millrace.records.time.TimeOptions;
import dev.millrace.records.time.TimePrinter;
import java.io.IOException;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A plugin's {@code page_builder}. It remembers a failure, so that a plugin which rescues everything cannot lose rows. */
final class RubyRows implements RubyHost.RowSink {
    private final List<TimeOptions> times;
    private final PageFiller pages;
    private @Nullable IOException failure;

    RubyRows(Schema schema, String source, PageConsumer consumer) {
        times = schema.fields().stream().map(RubyRows::timesOf).toList();
        pages = new PageFiller(schema, source, consumer);
    }

    static TimeOptions timesOf(Field field) {
        return new TimeOptions(
                TimeFormat.of(field.format().orElse(TimePrinter.DEFAULT_FORMAT)), ZoneOffset.UTC, LocalDate.EPOCH);
    }

    @Override
    public synchronized void add(@Nullable Object[] row) throws IOException {
        try {
            if (failure == null) {
                pages.add((column, cells, index) ->
                        cells.set(index, Casts.cast(row[column], cells.type(), times.get(column))));
            }
        } catch (IOException e) {
            failure = e;
        }
        throwIfFailed();
    }

    synchronized void flush() throws IOException {
        throwIfFailed();
        pages.flush();
    }

    private void throwIfFailed() throws IOException {
        if (failure != null) {
            throw failure;
        }
    }
}
