package dev.millrace.bulk.output;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.millrace.api.config.ComponentType;
import dev.millrace.api.config.Setting;
import dev.millrace.api.config.Settings;
import dev.millrace.api.load.Data;
import dev.millrace.api.load.Formatter;
import dev.millrace.api.load.Output;
import dev.millrace.api.page.Bytes;
import dev.millrace.api.page.PageWriter;
import dev.millrace.api.page.Schema;
import dev.millrace.records.Compressions;
import dev.millrace.records.text.CellPrinter;
import dev.millrace.records.text.TextFormat;
import dev.millrace.records.time.TimeFormat;
import dev.millrace.records.time.TimePrinter;
import dev.millrace.records.time.Zones;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.FilterOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.Writer;
import java.time.ZoneId;
import java.util.List;

/**
 * Writes the rows of all tasks to standard output, as one file. Only the commit ends the file, so the Parquet or the gzip stream of a
 * failed run does not pass for a whole one.
 */
public final class StdoutOutput implements Output {
    private static final Setting<String> FORMATTER = Setting.mapping(
            Encoding.FORMATTER.key(),
            "The [formatter](formatters.md). Without one, values are printed with commas and no quotes.");
    private static final Setting<Boolean> NAMES = Setting.flag(
            "prints_column_names", false, "Whether the columns' names come first, if there is no formatter.");
    private static final Setting<ZoneId> ZONE = Setting.of(
                    "timezone", Zones.TYPE, "The zone of times, if there is no formatter.")
            .byDefault("UTC");

    // System.out would hide a full disk or a closed pipe.
    public static final ComponentType<Output> TYPE =
            type(new FileOutputStream(FileDescriptor.out), Boolean.getBoolean("millrace.terminal.out"));

    private final Settings options;
    private final Encoding encoding;
    private final OutputStream stream;
    private final boolean isTerminal;

    private StdoutOutput(Settings options, OutputStream stream, boolean isTerminal) {
        this.options = options;
        this.stream = stream;
        this.isTerminal = isTerminal;
        encoding = options.isSet(FORMATTER)
                ? Encoding.of(options)
                : new Encoding(schema -> plainFormat(options, schema), Compressions.encoders(options));
        for (Setting<?> setting : List.of(NAMES, ZONE)) {
            if (options.isSet(FORMATTER) && options.isSet(setting)) {
                options.warn(setting, setting.key() + " has no effect with a formatter, which has options of its own");
            }
        }
    }

    /** The output on a stream that stands for standard output. It never closes the stream. */
    public static ComponentType<Output> type(OutputStream stream, boolean isTerminal) {
        return new ComponentType<>(
                Output.class,
                List.of("stdout"),
                "Prints rows as they come, [as one file](../../file-output.md#standard-output).",
                List.of(FORMATTER, Compressions.ENCODERS, NAMES, ZONE),
                options -> new StdoutOutput(options, stream, isTerminal));
    }

    private static Formatter.Format plainFormat(Settings options, Schema schema) {
        List<CellPrinter> printers = schema.fields().stream()
                .map(field -> new CellPrinter(
                        field,
                        CellPrinter.zonelessTimes(field)
                                .orElseGet(() -> new TimePrinter(
                                        TimeFormat.of(field.format().orElse(TimePrinter.DEFAULT_FORMAT)),
                                        options.get(ZONE)))))
                .toList();
        Bytes header = new Bytes(0);
        header.write(options.get(NAMES) ? String.join(",", schema.names()) + "\n" : "");
        return new TextFormat(
                header,
                (page, row, out) -> {
                    for (int i = 0; i < printers.size(); i++) {
                        if (!page.column(i).isNull(row)) {
                            printers.get(i).print(page.column(i), row, out);
                        }
                        out.write(i + 1 < printers.size() ? ',' : '\n');
                    }
                },
                UTF_8);
    }

    @Override
    public boolean storesExactTypes() {
        return encoding.formatter().writesTables();
    }

    @Override
    public Load begin(Job job) throws IOException {
        if (isTerminal
                && (encoding.formatter().writesTables()
                        || !options.items(Compressions.ENCODERS).isEmpty())) {
            throw options.invalid(
                    Settings.TYPE, "would write binary data to the terminal; redirect it to a file or a pipe");
        }
        Formatter.Format format = encoding.formatter().bind(job.schema());
        PageWriter pages = format.open(new Unclosed(stream), encoding.encoders());
        return new Load() {
            @Override
            public Writer open(int task) {
                return pages::encode;
            }

            @Override
            public boolean isSerial() {
                return true;
            }

            @Override
            public Data commit(List<Data> reports) throws IOException {
                pages.finish();
                format.committed();
                return Data.NONE;
            }

            @Override
            public void close() throws IOException {
                format.close();
            }
        };
    }

    /** Keeps a formatter from closing the stream. */
    private static final class Unclosed extends FilterOutputStream {
        Unclosed(OutputStream out) {
            super(out);
        }

        @Override
        public void write(byte[] data, int from, int length) throws IOException {
            out.write(data, from, length);
        }

        @Override
        public void close() throws IOException {
            flush();
        }
    }
}
