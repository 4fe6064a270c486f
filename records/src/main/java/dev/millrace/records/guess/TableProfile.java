package dev.millrace.records.guess;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.millrace.api.page.Bytes;
import dev.millrace.records.csv.CsvDialect;
import dev.millrace.records.csv.CsvHeader;
import dev.millrace.records.csv.CsvTokenizer;
import dev.millrace.records.text.Chunk;
import dev.millrace.records.text.Newline;
import dev.millrace.records.text.TextInput;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.Charset;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The statistics from one pass over the whole sample with one CSV dialect. */
final class TableProfile {
    /** The most columns that a guess makes. */
    static final int MAX_COLUMNS = 16_384;

    static final Pattern TOTAL = Pattern.compile("(?i)\\W*(grand |sub)?(totals?|sum|summe|gesamt|合計|합계)\\W*");

    final List<ColumnProfile> columns = new ArrayList<>();

    /** The field counts of the comment lines that {@linkplain DialectGuess#mayBeData could be rows}. */
    final Set<Integer> commentWidths = new HashSet<>();
    /** These three hold the file and line of the first broken quote, of a row of totals and of the shortest row. */
    @Nullable
    String broken;

    @Nullable
    String total;

    @Nullable
    String narrowest;

    int minWidth = Integer.MAX_VALUE;
    long brokenRows;
    boolean emptyRows;
    boolean whole;

    private final CsvDialect dialect;
    private final CsvTokenizer record;
    private final Bytes value = new Bytes(0);

    /**
     * Maps the fields of the current file to columns. A field beyond this list belongs to the column at its position.
     */
    private List<Integer> columnOf = List.of();

    private TableProfile(CsvDialect dialect) {
        this.dialect = dialect;
        record = new CsvTokenizer(dialect);
    }

    /** Profiles a sample. As in a real run, the fields of each file are matched by header name if there are names. */
    static TableProfile of(Sample sample, Charset charset, CsvDialect dialect, int skipped, List<String> names)
            throws IOException {
        TableProfile table = new TableProfile(dialect);
        table.whole = sample.scan((in, name, quota) -> {
            InputStream text = TextInput.open(in, charset);
            ByteArrayOutputStream top = new ByteArrayOutputStream();
            dialect.skipLines(text, skipped, top::write);
            table.columnOf = layout(Row.read(top.toByteArray(), dialect), CsvHeader.keys(names));
            Chunk.split(text, name, skipped + 1L, new CsvTokenizer(dialect), chunk -> {
                table.add(chunk);
                quota.use(chunk.length());
            });
        });
        return table;
    }

    /** Returns the column of each field, from the widest skipped row that has only known names, or an empty list. */
    private static List<Integer> layout(List<Row> skipped, List<String> known) {
        Map<String, Integer> positions = new HashMap<>();
        known.forEach(key -> positions.put(key, positions.size()));
        return skipped.stream()
                .map(row -> CsvHeader.keys(row.cells().subList(0, row.usedWidth())))
                .filter(positions.keySet()::containsAll)
                .max(Comparator.comparingInt(List::size))
                .map(keys -> keys.stream().map(positions::get).toList())
                .orElse(List.of());
    }

    boolean hasMarker(NullMarker marker) {
        return columns.stream().anyMatch(column -> column.markers().contains(marker));
    }

    ColumnProfile column(int index) {
        while (columns.size() <= index) {
            columns.add(new ColumnProfile());
        }
        return columns.get(index);
    }

    private void add(Chunk chunk) throws IOException {
        for (int at = 0, next; at < chunk.length(); at = next) {
            next = record.next(chunk.data(), at, chunk.length());
            int start = at;
            Supplier<String> location = () -> chunk.name() + ":" + chunk.line(start);
            if (record.problem() != null) {
                broken = brokenRows++ == 0 ? location.get() + ": " + record.problem() : broken;
            } else if (record.fields() == 0 && record.end() > at) {
                addComment(chunk.data(), at, record.end());
            } else if (record.isBlankFrom(0)) {
                emptyRows |= record.fields() > 1;
            } else {
                addRow(chunk.data(), location);
                if (chunk.isLast()
                        && TOTAL.matcher(new String(
                                        chunk.data(), record.start(0), record.end(0) - record.start(0), UTF_8))
                                .matches()) {
                    total = location.get();
                }
            }
        }
    }

    private void addComment(byte[] data, int from, int to) {
        int text = from + dialect.comment().getBytes(UTF_8).length;
        if (text < to && DialectGuess.mayBeData(new String(data, from, to - from, UTF_8), dialect.comment())) {
            record.next(data, text, to);
            commentWidths.add(record.fields());
        }
    }

    private void addRow(byte[] data, Supplier<String> location) throws IOException {
        if (record.fields() > MAX_COLUMNS) {
            throw new IOException(location.get() + ": a guess takes " + MAX_COLUMNS + " columns at most; is this CSV?");
        }
        if (record.fields() < minWidth) {
            minWidth = record.fields();
            narrowest = location.get();
        }
        for (int field = 0; field < record.fields(); field++) {
            ColumnProfile column = column(field < columnOf.size() ? columnOf.get(field) : field);
            if (record.isEscaped(field)) {
                record.unescape(field, Newline.LF.bytes(), value);
                column.add(value.data(), 0, value.size(), true, location);
            } else {
                column.add(data, record.start(field), record.end(field), record.isQuoted(field), location);
            }
        }
    }
}
