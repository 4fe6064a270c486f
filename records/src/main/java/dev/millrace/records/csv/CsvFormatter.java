package dev.millrace.records.csv;

import dev.millrace.api.config.ComponentType;
import dev.millrace.api.config.Setting;
import dev.millrace.api.config.Settings;
import dev.millrace.api.config.ValueType;
import dev.millrace.api.load.Formatter;
import dev.millrace.api.page.Bytes;
import dev.millrace.api.page.Cells;
import dev.millrace.api.page.ColumnType;
import dev.millrace.api.page.Page;
import dev.millrace.api.page.Schema;
import dev.millrace.records.text.ByteSearch;
import dev.millrace.records.text.CellPrinter;
import dev.millrace.records.text.Newline;
import dev.millrace.records.text.TextFormat;
import dev.millrace.records.text.TextInput;
import dev.millrace.records.time.TimeOptions;
import dev.millrace.records.time.TimePrinter;
import java.time.Instant;
import java.util.List;
import java.util.stream.IntStream;

/** Writes CSV. Each value is first written unquoted, and is rewritten only if it turns out to need quotes. */
public final class CsvFormatter implements TextFormat.RowPrinter {
    private enum Quoting {
        MINIMAL,
        ALL,
        NONE
    }

    private static final Setting<Boolean> HEADER =
            Setting.flag("header_line", true, "Whether each file begins with the columns' names.");
    private static final Setting<Integer> QUOTE = Setting.of(
                    "quote", CsvDialect.CHARACTER, "What surrounds a quoted field.")
            .byDefault('"');
    private static final Setting<Quoting> QUOTING = Setting.of(
                    "quote_policy",
                    ValueType.oneOf(Quoting.class),
                    "Which values are quoted. NONE escapes delimiters and line ends instead.")
            .byDefault(Quoting.MINIMAL);
    private static final Setting<Integer> ESCAPE = Setting.of(
            "escape",
            CsvDialect.CHARACTER,
            "What goes before a quote in a value. By default the quote, or a backslash under NONE.");
    private static final Setting<String> NULL_STRING =
            Setting.text("null_string", "The text of a null. By default nothing.");
    private static final Setting<Newline> NEWLINE =
            Setting.of("newline", Newline.TYPE, "What ends a row.").byDefault(Newline.CRLF);
    private static final Setting<Newline> INNER_NEWLINE = Setting.of(
                    "newline_in_field", Newline.TYPE, "What a line end in a value becomes.")
            .byDefault(Newline.LF);
    private static final Setting<Boolean> GUARD_FORMULAS = Setting.flag(
            "escape_formulas",
            false,
            "Whether a string that a spreadsheet would run as a formula gets an apostrophe before it.");

    public static final ComponentType<Formatter> TYPE = new ComponentType<>(
            Formatter.class,
            List.of("csv"),
            "Writes delimited text.",
            List.of(
                    HEADER,
                    CsvDialect.DELIMITER,
                    QUOTE,
                    QUOTING,
                    ESCAPE,
                    NULL_STRING,
                    NEWLINE,
                    INNER_NEWLINE,
                    GUARD_FORMULAS,
                    TextInput.CHARSET,
                    TimeOptions.DEFAULT_OUTPUT_FORMAT,
                    TimeOptions.DEFAULT_ZONE,
                    CellPrinter.COLUMN_OPTIONS),
            options -> schema -> {
                CsvFormatter csv = new CsvFormatter(options, schema);
                return new TextFormat(
                        options.get(HEADER) ? csv.header(schema) : new Bytes(0), csv, options.get(TextInput.CHARSET));
            });

    private final CellPrinter[] printers;
    private final Quoting quoting;
    private final byte[] delimiter;
    private final int quote;
    private final int escape;
    private final byte[] nullText;
    private final byte[] newline;
    private final byte[] innerNewline;
    private final boolean guardFormulas;
    private final boolean[] special = new boolean[256];
    /** Marks the columns whose type guarantees that no value needs quotes, so that their values are not scanned. */
    private final boolean[] neverQuoted;

    private CsvFormatter(Settings options, Schema schema) {
        printers = CellPrinter.of(options, schema).toArray(CellPrinter[]::new);
        quoting = options.get(QUOTING);
        delimiter = Bytes.utf8(options.get(CsvDialect.DELIMITER));
        quote = options.get(QUOTE) == CsvDialect.NONE ? '"' : options.get(QUOTE);
        escape = options.find(ESCAPE)
                .filter(given -> given != CsvDialect.NONE)
                .orElse(quoting == Quoting.NONE ? '\\' : quote);
        nullText = Bytes.utf8(options.find(NULL_STRING).orElse(""));
        newline = options.get(NEWLINE).bytes();
        innerNewline = options.get(INNER_NEWLINE).bytes();
        guardFormulas = options.get(GUARD_FORMULAS);
        IntStream.of(delimiter[0] & 0xff, quote, '\r', '\n').forEach(each -> special[each] = true);
        boolean numbersAreSafe = quoting != Quoting.ALL
                && nullText.length == 0
                && "0123456789.-EtruefalsNIniy".chars().noneMatch(each -> special[each]);
        neverQuoted = new boolean[schema.size()];
        for (int i = 0; i < neverQuoted.length; i++) {
            ColumnType type = schema.field(i).type();
            neverQuoted[i] = numbersAreSafe
                    && (type == ColumnType.TIMESTAMP ? isNeverQuoted(printers[i].times()) : !type.isText());
        }
    }

    /**
     * A common delimiter or quote can only come from the literal text of a time format, so one sample time reveals it.
     */
    private boolean isNeverQuoted(TimePrinter times) {
        String sample = times.print(Instant.EPOCH);
        return ",;|\t".indexOf(delimiter[0]) >= 0
                && quote == '"'
                && !sample.isEmpty()
                && sample.chars().noneMatch(each -> each < special.length && special[each]);
    }

    private Bytes header(Schema schema) {
        Bytes out = new Bytes(0);
        for (int i = 0; i < schema.size(); i++) {
            out.write(delimiter, 0, i == 0 ? 0 : delimiter.length);
            int start = out.size();
            out.write(schema.field(i).name());
            quoteIfNeeded(out, start, guardFormulas);
        }
        out.write(newline);
        return out;
    }

    @Override
    public void print(Page page, int row, Bytes out) {
        for (int i = 0; i < printers.length; i++) {
            if (i > 0) {
                write(delimiter, out);
            }
            Cells cells = page.column(i);
            if (cells.isNull(row)) {
                out.write(nullText);
                continue;
            }
            int start = out.size();
            printers[i].print(cells, row, out);
            if (!neverQuoted[i]) {
                quoteIfNeeded(out, start, guardFormulas && cells.type() == ColumnType.STRING);
            }
        }
        write(newline, out);
    }

    private static void write(byte[] bytes, Bytes out) {
        for (byte each : bytes) {
            out.write(each);
        }
    }

    /** Quotes or escapes the value at the end of the buffer, if it needs that. */
    private void quoteIfNeeded(Bytes out, int start, boolean mayBeFormula) {
        byte[] data = out.data();
        int end = out.size();
        boolean formula = mayBeFormula && end > start && "=+-@\t\r".indexOf(data[start]) >= 0;
        boolean needed = formula
                || quoting == Quoting.ALL
                || (end - start == nullText.length && ByteSearch.startsWith(data, start, end, nullText));
        for (int at = start; at < end && !needed; at++) {
            needed = special[data[at] & 0xff]
                    && (data[at] != delimiter[0] || ByteSearch.startsWith(data, at, end, delimiter));
        }
        if (needed) {
            rewrite(data, start, end, formula, out);
            out.remove(start, end);
        }
    }

    private void rewrite(byte[] data, int from, int to, boolean formula, Bytes out) {
        boolean quoted = quoting != Quoting.NONE;
        if (quoted) {
            out.write(quote);
        }
        if (formula) {
            out.write('\'');
        }
        for (int at = from; at < to; at++) {
            byte next = data[at];
            boolean lineEnd = next == '\r' || next == '\n';
            if (quoted ? next == quote || next == escape : lineEnd || ByteSearch.startsWith(data, at, to, delimiter)) {
                out.write(escape);
            }
            if (lineEnd) {
                write(innerNewline, out);
                at += next == '\r' && at + 1 < to && data[at + 1] == '\n' ? 1 : 0;
            } else {
                out.write(next);
            }
        }
        if (quoted) {
            out.write(quote);
        }
    }
}
