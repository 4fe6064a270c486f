package dev.millrace.records.xlsx;

import dev.millrace.records.files.NamedStream;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import org.apache.poi.ss.SpreadsheetVersion;
import org.apache.poi.ss.util.CellRangeAddress;
import org.apache.poi.ss.util.CellReference;
import org.jspecify.annotations.Nullable;

/** Reads the rows of one sheet in order. */
public final class SheetReader implements Closeable {
    private static final int MAX_COLUMNS = SpreadsheetVersion.EXCEL2007.getMaxColumns();

    private final Workbook book;
    private final String name;
    private final InputStream in;
    private final XmlCursor xml;
    private @Nullable String merged;
    private int firstDataRow = Integer.MAX_VALUE;
    private int number;

    SheetReader(Workbook book, String name, InputStream in) throws IOException {
        this.book = book;
        this.name = name;
        this.in = in;
        xml = new XmlCursor(in);
    }

    /** Returns the file and the sheet, as in {@code sales.xlsx[March]}. */
    public String name() {
        return name;
    }

    /** Returns the next row that has more than blanks, or null at the end. */
    public @Nullable SheetRow next() throws IOException {
        return NamedStream.blame(name, this::readRow).orElse(null);
    }

    /** Says that the rows above this one are no data, so that merged cells among them do not matter. */
    void dataBeginsAt(int row) {
        firstDataRow = row;
    }

    /** Returns the first range of merged cells in the data. It is known only at the end of the sheet. */
    Optional<String> merged() {
        return Optional.ofNullable(merged);
    }

    private Optional<SheetRow> readRow() throws IOException {
        while (xml.nextElement()) {
            if (xml.isAt("row")) {
                String given = xml.attribute("r");
                number = given == null ? number + 1 : Integer.parseInt(given);
                NavigableMap<Integer, SheetCell> cells = readCells();
                if (!cells.values().stream().allMatch(cell -> cell.text().isBlank())) {
                    return Optional.of(new SheetRow(number, cells));
                }
            } else if (xml.isAt("mergeCell") && merged == null) {
                String range = xml.attribute("ref");
                merged = range != null && CellRangeAddress.valueOf(range).getFirstRow() + 1 >= firstDataRow
                        ? range
                        : null;
            }
        }
        in.transferTo(OutputStream.nullOutputStream()); // The checksum is verified at the end.
        return Optional.empty();
    }

    private NavigableMap<Integer, SheetCell> readCells() throws IOException {
        NavigableMap<Integer, SheetCell> cells = new TreeMap<>();
        for (int column = -1; xml.nextElementIn("row"); ) {
            if (xml.isAt("c")) {
                String address = xml.attribute("r");
                column = Objects.checkIndex(address == null ? column + 1 : columnOf(address), MAX_COLUMNS);
                SheetCell cell = readCell();
                if (cell != null && !cell.text().isEmpty()) {
                    cells.put(column, cell);
                }
            }
        }
        return cells;
    }

    private static int columnOf(String address) {
        int letters = 0;
        while (letters < address.length() && !Character.isDigit(address.charAt(letters))) {
            letters++;
        }
        return CellReference.convertColStringToIndex(address.substring(0, letters));
    }

    private @Nullable SheetCell readCell() throws IOException {
        String type = Objects.requireNonNullElse(xml.attribute("t"), "n");
        String style = xml.attribute("s");
        boolean hasFormula = false;
        String value = null;
        while (xml.nextElementIn("c")) {
            if (xml.isAt("v")) {
                value = xml.text();
            } else if (xml.isAt("is")) {
                value = xml.richText();
            }
            hasFormula |= xml.isAt("f");
        }
        boolean isText = type.equals("str") || type.equals("inlineStr");
        if (value == null || (!isText && value.isBlank())) {
            return hasFormula ? new SheetCell(SheetCell.Kind.UNCALCULATED, "a formula without a result") : null;
        }
        return isText ? new SheetCell(SheetCell.Kind.TEXT, value) : cell(type, style, value.strip());
    }

    private SheetCell cell(String type, @Nullable String style, String value) throws IOException {
        return switch (type) {
            case "n" -> book.number(value, style == null ? 0 : Integer.parseInt(style));
            case "s" -> new SheetCell(SheetCell.Kind.TEXT, book.sharedText(Integer.parseInt(value)));
            case "b" ->
                new SheetCell(SheetCell.Kind.BOOLEAN, String.valueOf(value.equals("1") || value.equals("true")));
            case "d" -> SheetCell.ofIsoTime(value);
            case "e" -> new SheetCell(SheetCell.Kind.ERROR, value);
            default -> throw new IOException("a cell in row " + number + " has an unknown type");
        };
    }

    @Override
    public void close() throws IOException {
        in.close();
    }
}
