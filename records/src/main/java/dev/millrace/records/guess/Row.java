package dev.millrace.records.guess;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.millrace.records.csv.CsvDialect;
import dev.millrace.records.csv.CsvTokenizer;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.ToIntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * A record from the start of a file, as text.
 *
 * @param line where it begins, counted from 1
 * @param quoted how many of its fields are in quotes
 */
record Row(int line, int lines, String text, List<String> cells, int quoted, boolean broken) {
    private static final int MAX_ROWS = 1000;

    /** Reads the first records that are not blank. */
    static List<Row> read(byte[] head, CsvDialect dialect) {
        CsvTokenizer record = new CsvTokenizer(dialect);

        List<Row> rows = new ArrayList<>();
        for (int at = 0, next, line = 1; at < head.length && rows.size() < MAX_ROWS; at = next) {
            next = record.next(head, at, head.length);
            String text = new String(head, at, next - at, UTF_8);
            int lines = (int) text.lines().count();
            if (!record.isBlankFrom(0)) {
                List<String> cells = record.values().stream().map(String::strip).toList();
                long quoted = IntStream.range(0, cells.size())
                        .filter(record::isQuoted)
                        .count();
                rows.add(new Row(line, lines, text, cells, (int) quoted, record.problem() != null));
            }
            line += lines;
        }
        return rows;
    }

    /** Returns the most common value of a measure, or the larger one in a tie. */
    static int mode(List<Row> rows, ToIntFunction<Row> measure) {
        return rows.stream()
                .collect(Collectors.groupingBy(measure::applyAsInt, Collectors.counting()))
                .entrySet()
                .stream()
                .max(Map.Entry.<Integer, Long>comparingByValue().thenComparing(Map.Entry.comparingByKey()))
                .map(Map.Entry::getKey)
                .orElse(0);
    }

    int width() {
        return cells.size();
    }

    int filled() {
        return (int) cells.stream().filter(cell -> !cell.isEmpty()).count();
    }

    /** Returns the number of cells, not counting empty ones at the end. */
    int usedWidth() {
        int width = width();
        while (width > 0 && cells.get(width - 1).isEmpty()) {
            width--;
        }
        return width;
    }

    String cell(int column) {
        return column < width() ? cells.get(column) : "";
    }
}
