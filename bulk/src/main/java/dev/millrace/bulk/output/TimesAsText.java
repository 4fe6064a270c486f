package dev.millrace.bulk.output;

import dev.millrace.api.config.Setting;
import dev.millrace.api.config.Settings;
import dev.millrace.api.load.Compression;
import dev.millrace.api.load.Formatter;
import dev.millrace.api.page.Cells;
import dev.millrace.api.page.ColumnType;
import dev.millrace.api.page.Field;
import dev.millrace.api.page.Page;
import dev.millrace.api.page.PageWriter;
import dev.millrace.api.page.Schema;
import dev.millrace.records.text.CellPrinter;
import dev.millrace.records.time.TimeFormat;
import dev.millrace.records.time.TimeOptions;
import dev.millrace.records.time.Zones;
import java.io.IOException;
import java.io.OutputStream;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Gives a typed formatter the timestamps as strings, in those columns for which the options name a format or a zone. */
record TimesAsText(Settings options, Formatter formatter) implements Formatter {
    private static final Setting<TimeFormat> FORMAT = Setting.of(
            TimeOptions.DEFAULT_FORMAT.key(),
            TimeFormat.TYPE,
            "If set, timestamps are written as strings in this [format](../../bulk.md#times).");
    private static final Setting<ZoneId> ZONE = Setting.of(
            TimeOptions.DEFAULT_ZONE.key(), Zones.TYPE, "If set, timestamps are written as strings in this zone.");
    static final List<Setting<?>> SETTINGS = List.of(FORMAT, ZONE, CellPrinter.COLUMN_OPTIONS);

    @Override
    public boolean writesTables() {
        return formatter.writesTables();
    }

    @Override
    public Format bind(Schema schema) throws IOException {
        List<CellPrinter> all = CellPrinter.of(options, schema);
        Set<String> named = options.sections(CellPrinter.COLUMN_OPTIONS).keySet();
        Map<Integer, CellPrinter> printers = new HashMap<>();
        List<Field> fields = new ArrayList<>(schema.fields());
        for (int index = 0; index < fields.size(); index++) {
            Field field = fields.get(index);
            if (field.type() == ColumnType.TIMESTAMP
                    && (options.isSet(FORMAT) || options.isSet(ZONE) || named.contains(field.name()))) {
                printers.put(index, all.get(index));
                fields.set(index, new Field(field.name(), ColumnType.STRING));
            }
        }
        Format format = formatter.bind(new Schema(fields));
        return printers.isEmpty() ? format : new Printing(format, printers);
    }

    private record Printing(Format format, Map<Integer, CellPrinter> printers) implements Format {
        private Page print(Page page) {
            List<Cells> columns = new ArrayList<>(page.columns());
            printers.forEach((index, printer) -> {
                Cells texts = new Cells(ColumnType.STRING, page.size());
                for (int row = 0; row < page.size(); row++) {
                    if (!page.column(index).isNull(row)) {
                        int start = texts.texts().size();
                        printer.print(page.column(index), row, texts.texts());
                        texts.endText(row, start);
                    }
                }
                columns.set(index, texts);
            });
            return page.with(columns);
        }

        @Override
        public void rejectInvalid(Page page) {
            format.rejectInvalid(print(page));
        }

        @Override
        public PageWriter open(OutputStream out, Compression compression) throws IOException {
            PageWriter writer = format.open(out, compression);
            return new PageWriter() {
                @Override
                public Step encode(Page page) throws IOException {
                    return writer.encode(print(page));
                }

                @Override
                public long pending() {
                    return writer.pending();
                }

                @Override
                public long weight() {
                    return writer.weight();
                }

                @Override
                public void flush() throws IOException {
                    writer.flush();
                }

                @Override
                public void finish() throws IOException {
                    writer.finish();
                }
            };
        }

        @Override
        public void committed() throws IOException {
            format.committed();
        }

        @Override
        public void close() throws IOException {
            format.close();
        }
    }
}
