package dev.millrace.records.csv;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.millrace.api.Numbers;
import dev.millrace.api.config.ComponentType;
import dev.millrace.api.config.Setting;
import dev.millrace.api.config.Settings;
import dev.millrace.api.config.ValueType;
import dev.millrace.api.load.Parser;
import dev.millrace.api.page.BadDataException;
import dev.millrace.api.page.BadValue;
import dev.millrace.api.page.Bytes;
import dev.millrace.api.page.Cells;
import dev.millrace.api.page.ColumnType;
import dev.millrace.api.page.Page;
import dev.millrace.api.page.PageConsumer;
import dev.millrace.records.csv.HeaderMatcher.Layout;
import dev.millrace.records.text.ByteSearch;
import dev.millrace.records.text.CellParser;
import dev.millrace.records.text.Chunk;
import dev.millrace.records.text.Newline;
import dev.millrace.records.text.Separators;
import dev.millrace.records.text.TextColumn;
import dev.millrace.records.text.TextFile;
import dev.millrace.records.text.TextInput;
import dev.millrace.records.text.TextParser;
import dev.millrace.records.text.Utf8;
import dev.millrace.records.time.TimeOptions;
import java.io.IOException;
import java.io.InputStream;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads CSV. */
public final class CsvParser extends TextParser {
    public static final Setting<Integer> SKIP_LINES = Setting.of(
                    "skip_header_lines",
                    ValueType.integer(0, Integer.MAX_VALUE),
                    "The lines to skip at the start of each file.")
            .byDefault(0);
    public static final Setting<String> NULL_STRING =
            Setting.text("null_string", "The text of a null. Without it, an empty field without quotes is null.");
    public static final Setting<Boolean> QUOTED_NULLS = Setting.flag(
            "allow_quoted_nulls", true, "Whether `null_string` is a null in quotes too. Else it is text there.");

    private static final Setting<Boolean> HEADER_LINE =
            Setting.flag("header_line", false, "The old way to skip one line.");
    public static final Setting<Boolean> MATCH_HEADER = Setting.flag(
            "match_header",
            true,
            "Whether the headers among the skipped lines are compared, and fields are found by name. Else every file is"
                    + " read by position.");
    private static final Setting<Newline> NEWLINE = Setting.of(
                    "newline", Newline.TYPE, "What a line end inside quotes becomes.")
            .byDefault(Newline.CRLF);
    private static final Setting<String> COLUMNS =
            TextColumn.COLUMNS.withEntryKeys(Separators.DECIMAL, Separators.THOUSANDS);
    private static final Setting<Boolean> OPTIONAL_COLUMNS =
            Setting.flag("allow_optional_columns", false, "Whether a short row is filled with nulls.");
    private static final Setting<Boolean> EXTRA_COLUMNS = Setting.flag(
            "allow_extra_columns", false, "Whether a long row is cut. Empty fields at its end are always allowed.");
    private static final Setting<Boolean> SKIP_EMPTY_ROWS = Setting.flag(
            "skip_empty_rows", false, "Whether a row of bare delimiters is skipped. Else it is a row of nulls.");

    public static final ComponentType<Parser> TYPE = new ComponentType<>(
            Parser.class,
            List.of("csv"),
            "Reads delimited text. Empty lines are skipped.",
            Stream.of(
                            List.<Setting<?>>of(COLUMNS),
                            CsvDialect.SETTINGS,
                            List.<Setting<?>>of(
                                    SKIP_LINES,
                                    HEADER_LINE,
                                    MATCH_HEADER,
                                    NULL_STRING,
                                    QUOTED_NULLS,
                                    OPTIONAL_COLUMNS,
                                    EXTRA_COLUMNS,
                                    SKIP_EMPTY_ROWS,
                                    STOP_ON_INVALID,
                                    TextInput.CHARSET,
                                    NEWLINE,
                                    TimeOptions.DEFAULT_FORMAT,
                                    TimeOptions.DEFAULT_ZONE,
                                    TimeOptions.DEFAULT_DATE))
                    .flatMap(List::stream)
                    .toList(),
            CsvParser::new);

    private final CsvDialect dialect;
    private final int skipLines;
    private final byte @Nullable [] nullText;
    private final boolean quotedNulls;
    private final byte[] newline;
    private final boolean optionalColumns;
    private final boolean extraColumns;
    private final boolean skipEmptyRows;
    private final boolean matchesHeaders;
    private final HeaderMatcher headers;
    private final Settings options;

    /** The keys of the options that have been suggested already, or that the user has chosen. */
    private final Set<String> settled = ConcurrentHashMap.newKeySet();

    private volatile @Nullable Match lastMatch;

    private CsvParser(Settings options) {
        super(options, TextColumn.list(options, COLUMNS));
        dialect = CsvDialect.of(options);
        skipLines = Math.max(options.get(SKIP_LINES), options.get(HEADER_LINE) ? 1 : 0);
        nullText = options.find(NULL_STRING).map(Bytes::utf8).orElse(null);
        quotedNulls = options.get(QUOTED_NULLS);
        newline = options.get(NEWLINE).bytes();
        optionalColumns = options.get(OPTIONAL_COLUMNS);
        extraColumns = options.get(EXTRA_COLUMNS);
        skipEmptyRows = options.get(SKIP_EMPTY_ROWS);
        matchesHeaders = options.get(MATCH_HEADER);
        headers = new HeaderMatcher(schema.names(), optionalColumns, extraColumns, this::isRow);
        this.options = options;
        if (options.isSet(SKIP_EMPTY_ROWS)) {
            settled.add(SKIP_EMPTY_ROWS.key());
        }
    }

    public int skippedLines() {
        return skipLines;
    }

    public boolean matchesHeaders() {
        return matchesHeaders;
    }

    /** Whether the config's columns are named after this header's fields, in whatever order. */
    public boolean namesColumns(CsvHeader header) {
        return headers.namesColumns(header);
    }

    /**
     * Reads the header of a file, to serve as the reference for other files. The result is empty for a file without
     * rows.
     */
    public Optional<CsvHeader> header(InputStream in, String name) throws IOException {
        SkippedLines skipped = SkippedLines.read(TextInput.open(in, charset), skipLines, dialect);
        if (skipped.endsFile()) {
            return Optional.empty();
        }
        CsvHeader header = headers.find(name, skipped, List.of());
        boolean isTyped = schema.fields().stream().anyMatch(field -> field.type() != ColumnType.STRING);
        if (matchesHeaders && isTyped && !namesColumns(header) && isRow(header.names())) {
            options.warn(SKIP_LINES, "the header of " + name + " looks like a row of data, and is skipped");
        }
        return Optional.of(header);
    }

    /** Returns a parser that matches the header of each file against the reference. */
    public TextParser expecting(CsvHeader reference) {
        return new TextParser(options, columns) {

            @Override
            public void read(TextFile file, PageConsumer consumer) throws IOException {
                readFile(Optional.of(reference), file, consumer);
            }
        };
    }

    @Override
    public void read(TextFile file, PageConsumer consumer) throws IOException {
        readFile(Optional.empty(), file, consumer);
    }

    /** Without a reference, a file's header is compared only with the config. */
    private void readFile(Optional<CsvHeader> reference, TextFile file, PageConsumer consumer) throws IOException {
        SkippedLines skipped = SkippedLines.read(file.text(), skipLines, dialect);
        Layout layout = matchesHeaders ? layoutOf(file.name(), skipped, reference) : Layout.inOrder(columns.size());
        file.skippedHeader(skipped.length(), skipLines);
        CsvTokenizer framing = new CsvTokenizer(dialect);
        file.skipLoaded(framing);
        file.split(framing, chunk -> consumer.add(() -> parse(chunk, layout)));
    }

    /** Thousands of small files usually begin alike, and comparing a header takes longer than parsing such a file. */
    private Layout layoutOf(String file, SkippedLines skipped, Optional<CsvHeader> reference) throws BadDataException {
        Match match = lastMatch;
        if (match == null
                || !match.skipped().equals(skipped)
                || !match.reference().equals(reference)) {
            CsvHeader expected = reference.orElseGet(() -> headers.find(file, skipped, List.of()));
            match = new Match(skipped, reference, headers.match(file, skipped, expected));
            lastMatch = match;
        }
        return match.layout();
    }

    private record Match(SkippedLines skipped, Optional<CsvHeader> reference, Layout layout) {}

    /** Returns whether these skipped fields would parse as a valid row of data. */
    private boolean isRow(List<String> fields) {
        if (fields.isEmpty() || (fields.size() < columns.size() && !optionalColumns)) {
            return false;
        }
        CellParser[] parsers = TextColumn.parsers(columns);
        try {
            for (int i = 0; i < Math.min(parsers.length, fields.size()); i++) {
                String text = dialect.trim() ? fields.get(i).strip() : fields.get(i);
                if (!text.isEmpty() && !Arrays.equals(Bytes.utf8(text), nullText)) {
                    parsers[i].parse(text, new Cells(schema.field(i).type(), 1), 0);
                }
            }
            return true;
        } catch (BadValue e) {
            return false;
        }
    }

    private Page parse(Chunk chunk, Layout layout) {
        Page page = new Page(schema, chunk.rowsFor(schema), chunk);
        new RowReader(false, layout).read(chunk.data(), 0, chunk.length(), page);
        return page;
    }

    @Override
    public Optional<RecordReader> recordReader() {
        return charset.equals(UTF_8)
                ? Optional.of(new RowReader(skipLines > 0, Layout.inOrder(columns.size())))
                : Optional.empty();
    }

    private void suggestOnce(Setting<?> option, String message) {
        if (settled.add(option.key())) {
            options.warn(option, message);
        }
    }

    private final class RowReader implements RecordReader {
        private final CsvTokenizer record = new CsvTokenizer(dialect);
        private final CellParser[] parsers = TextColumn.parsers(columns);
        private final Bytes unescaped = new Bytes(0);

        private final byte[][] header;
        private final int[] columnOf;

        /** Events have no line numbers, so {@code skipsHeaders} skips each record that equals the column names. */
        RowReader(boolean skipsHeaders, Layout layout) {
            columnOf = layout.columnOf();
            header = skipsHeaders ? schema.names().stream().map(Bytes::utf8).toArray(byte[][]::new) : new byte[0][];
        }

        private boolean isHeader(byte[] data) {
            if (header.length != record.fields()) {
                return false;
            }
            int field = 0;
            while (field < header.length
                    && Arrays.equals(
                            data, record.start(field), record.end(field), header[field], 0, header[field].length)) {
                field++;
            }
            return field == header.length;
        }

        @Override
        public void read(byte[] data, int from, int to, Page page) {
            boolean valid = Utf8.isValid(data, from, to);
            for (int at = from, next; at < to; at = next) {
                next = record.next(data, at, to);
                if (isSkipped() || isHeader(data)) {
                    continue;
                }
                try {
                    if (!valid && !Utf8.isValid(data, at, record.end())) {
                        throw TextInput.notIn(charset);
                    }
                    checkFields();
                    fill(data, page);
                    page.endRow(at, record.end());
                    suggestOptions(data, page.size() == 1);
                } catch (BadValue e) {
                    page.reject(at, record.end(), e, skipsInvalid);
                }
            }
        }

        private boolean isSkipped() {
            return record.fields() == 0
                    || ((skipEmptyRows || (record.fields() == 1 && parsers.length > 1)) && record.isBlankFrom(0));
        }

        private void suggestOptions(byte[] data, boolean isFirstRow) {
            if (record.fields() > 1 && record.isBlankFrom(0)) {
                suggestOnce(
                        SKIP_EMPTY_ROWS,
                        "rows of bare delimiters are loaded as rows of nulls; set skip_empty_rows to true, or to false to keep them");
            } else if (isFirstRow
                    && !dialect.trim()
                    && record.fields() > 1
                    && IntStream.range(1, record.fields()).allMatch(field -> beginsWithSpace(data, field))) {
                // A guessed config always sets this option, so false does not show that the user has chosen it.
                suggestOnce(
                        CsvDialect.TRIM,
                        "the space after each delimiter stays in the value; set trim_if_not_quoted to true to drop it");
            }
        }

        private boolean beginsWithSpace(byte[] data, int field) {
            return !record.isQuoted(field)
                    && record.start(field) < record.end(field)
                    && data[record.start(field)] == ' ';
        }

        private void checkFields() {
            String problem = record.problem();
            if (problem != null) {
                throw new BadValue(problem);
            }
            boolean few = record.fields() < columnOf.length;
            if (few ? !optionalColumns : (!extraColumns && !record.isBlankFrom(columnOf.length))) {
                throw new BadValue("this row has " + Numbers.count(record.fields(), "field") + " for "
                        + Numbers.count(columnOf.length, "column") + "; check the delimiter, or set "
                        + (few ? OPTIONAL_COLUMNS : EXTRA_COLUMNS).key());
            }
        }

        private void fill(byte[] data, Page page) {
            int row = page.beginRow();
            for (int field = 0; field < Math.min(columnOf.length, record.fields()); field++) {
                int column = columnOf[field];
                if (column == Layout.UNUSED) {
                    continue;
                }
                try {
                    if (record.isEscaped(field)) {
                        record.unescape(field, newline, unescaped);
                        set(field, column, unescaped.data(), 0, unescaped.size(), page.column(column), row);
                    } else {
                        set(field, column, data, record.start(field), record.end(field), page.column(column), row);
                    }
                } catch (BadValue e) {
                    throw e.in(schema.field(column));
                }
            }
        }

        private void set(int field, int column, byte[] data, int from, int to, Cells cells, int row) {
            boolean isNull = nullText == null
                    ? from == to && !record.isQuoted(field)
                    : to - from == nullText.length
                            && ByteSearch.startsWith(data, from, to, nullText)
                            && (quotedNulls || !record.isQuoted(field));
            if (!isNull) {
                parsers[column].parse(data, from, to, cells, row);
            }
        }
    }
}
