package dev.millrace.records.xlsx;

import dev.millrace.api.config.ComponentType;
import dev.millrace.api.config.Setting;
import dev.millrace.api.config.Settings;
import dev.millrace.api.config.ValueType;
import dev.millrace.api.load.Parser;
import dev.millrace.api.page.PageConsumer;
import dev.millrace.api.page.Schema;
import dev.millrace.records.files.Expansion;
import dev.millrace.records.text.Separators;
import dev.millrace.records.text.TextColumn;
import dev.millrace.records.time.TimeOptions;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.IntStream;
import org.apache.poi.ss.util.CellReference;

/** The xlsx parser. One thread reads a sheet, and others convert its cells. */
public final class XlsxParser implements Parser {
    public static final Setting<String> SHEET = Setting.text(
            "sheet", "The sheet's name, or its position from 1. By default the first visible one that has cells.");
    public static final Setting<Boolean> HEADER = Setting.flag(
            "header",
            true,
            "Whether columns are found by their names in a header. Else they are read in order from A.");
    public static final Setting<Integer> SKIP_ROWS = Setting.of(
                    "skip_rows",
                    ValueType.integer(0, 1 << 20),
                    "The rows to skip below the header, or at the top of a sheet without one.")
            .byDefault(0);
    public static final Setting<Integer> COLUMN = Setting.of(
            "column", new ValueType<>("letters", XlsxParser::position), "The column's letters in the sheet.");
    public static final Setting<String> NULL_STRING = Setting.text("null_string", "A text that stands for null.");
    public static final Setting<Boolean> ERRORS_AS_NULL = Setting.flag(
            "errors_as_null", false, "Whether a cell with an error such as `#N/A` is null. Else its row is bad.");
    static final Setting<Boolean> EXTRA_COLUMNS = Setting.flag(
            "allow_extra_columns",
            false,
            "Whether cells outside the listed columns are dropped. Else their row is bad.");
    private static final Setting<String> COLUMNS = TextColumn.declare(
                    "As for csv. An entry may give its place, as in `column: C`. Formats and separators apply to text cells.")
            .required()
            .withEntryKeys(Separators.DECIMAL, Separators.THOUSANDS, COLUMN);

    public static final ComponentType<Parser> TYPE = new ComponentType<>(
            Parser.class,
            List.of("xlsx"),
            "Reads one sheet of an Excel [workbook](../../xlsx.md).",
            List.of(
                    COLUMNS,
                    SHEET,
                    HEADER,
                    SKIP_ROWS,
                    NULL_STRING,
                    ERRORS_AS_NULL,
                    EXTRA_COLUMNS,
                    STOP_ON_INVALID,
                    Expansion.SETTING,
                    TimeOptions.DEFAULT_FORMAT,
                    TimeOptions.DEFAULT_ZONE,
                    TimeOptions.DEFAULT_DATE),
            XlsxParser::new);

    private static final int PAGE_BYTES = 1 << 20;

    private final Settings options;
    private final List<TextColumn> columns;
    private final List<Optional<Integer>> givenPositions;
    private final Set<String> warned = ConcurrentHashMap.newKeySet();

    private XlsxParser(Settings options) {
        this.options = options;
        columns = TextColumn.list(options, COLUMNS);
        givenPositions =
                options.items(COLUMNS).stream().map(entry -> entry.find(COLUMN)).toList();
    }

    private static int position(String letters) {
        if (!letters.matches("[A-Za-z]{1,3}")) {
            throw new IllegalArgumentException("write the letters of a column, such as C or AB");
        }
        return CellReference.convertColStringToIndex(letters);
    }

    @Override
    public Schema schema() {
        return TextColumn.schema(columns);
    }

    @Override
    public boolean needsSeek() {
        return true;
    }

    @Override
    public void read(InputStream in, String name, PageConsumer consumer) throws IOException {
        try (Workbook book = Workbook.open(in, name, Expansion.of(options))) {
            Optional<String> chosen = options.isSet(SHEET) ? options.find(SHEET) : firstSheet(book, name);
            if (chosen.isPresent()) {
                try (SheetReader sheet = book.sheet(chosen.get())) {
                    read(sheet, consumer);
                }
            }
        }
    }

    private Optional<String> firstSheet(Workbook book, String name) throws IOException {
        List<String> sheets = book.filledSheets(true);
        if (sheets.size() != 1) {
            warnOnce(
                    SHEET,
                    sheets.isEmpty()
                            ? name + " has no visible sheet with cells"
                            : name + " has the sheets " + String.join(", ", sheets)
                                    + ", and only the first is read; set sheet to choose");
        }
        return sheets.stream().findFirst();
    }

    private void read(SheetReader sheet, PageConsumer consumer) throws IOException {
        List<String> names = schema().names();
        Optional<SheetHeader> header = options.get(HEADER)
                ? SheetHeader.find(
                        sheet,
                        IntStream.range(0, names.size())
                                .filter(i -> givenPositions.get(i).isEmpty())
                                .mapToObj(names::get)
                                .toList())
                : Optional.empty();
        List<Integer> positions = IntStream.range(0, names.size())
                .mapToObj(i -> givenPositions
                        .get(i)
                        .or(() -> header.map(found -> found.positions().get(names.get(i))))
                        .orElse(i))
                .toList();
        int first = header.map(found -> found.row().number()).orElse(0) + options.get(SKIP_ROWS) + 1;
        sheet.dataBeginsAt(first);
        for (List<SheetRow> rows = take(sheet, first); !rows.isEmpty(); rows = take(sheet, first)) {
            SheetPage page = new SheetPage(sheet.name(), rows, positions, columns, options);
            consumer.add(page::convert);
        }
        sheet.merged()
                .ifPresent(range -> warnOnce(
                        COLUMNS,
                        sheet.name() + " has merged cells, such as " + range
                                + ". Only the first holds the value, and the others are null"));
    }

    private static List<SheetRow> take(SheetReader sheet, int first) throws IOException {
        List<SheetRow> rows = new ArrayList<>();
        for (int bytes = 0; bytes < PAGE_BYTES; ) {
            SheetRow row = sheet.next();
            if (row == null) {
                break;
            }
            if (row.number() >= first) {
                rows.add(row);
                bytes += row.weight();
            }
        }
        return rows;
    }

    private void warnOnce(Setting<?> option, String message) {
        if (warned.add(option.key())) {
            options.warn(option, message);
        }
    }
}
