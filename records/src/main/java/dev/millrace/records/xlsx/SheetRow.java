package dev.millrace.records.xlsx;

import java.util.List;
import java.util.NavigableMap;
import java.util.stream.IntStream;
import org.apache.poi.ss.util.CellReference;

/**
 * A row that is not empty.
 *
 * @param number as the spreadsheet shows it
 * @param cells by their column, where A is 0
 */
public record SheetRow(int number, NavigableMap<Integer, SheetCell> cells) {
    /** Returns the text of a cell, which is empty if there is none. */
    public String text(int column) {
        SheetCell cell = cells.get(column);
        return cell == null ? "" : cell.text();
    }

    /** Returns the texts from column A to the last cell. */
    public List<String> texts() {
        return IntStream.rangeClosed(0, cells.lastKey()).mapToObj(this::text).toList();
    }

    /** Returns the name of a cell, such as {@code C7}. */
    public String address(int column) {
        return letters(column) + number;
    }

    public static String letters(int column) {
        return CellReference.convertNumToColString(column);
    }

    /** Estimates the bytes that the row takes in memory. */
    public int weight() {
        return cells.values().stream()
                .mapToInt(cell -> 100 + cell.text().length())
                .sum();
    }
}
