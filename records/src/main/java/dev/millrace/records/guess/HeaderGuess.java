package dev.millrace.records.guess;

import java.util.List;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/**
 * The guessed header of a CSV file, and the line on which its data begins.
 *
 * @param skipped the lines before the first row of data
 * @param names empty if there is no header
 */
record HeaderGuess(int skipped, List<String> names) {
    private static final int MAX_TITLE_ROWS = 50;
    private static final int MAX_NAME = 100;
    private static final int COMPARED_CELLS = 50;
    private static final Pattern HEX_ID = Pattern.compile("\\p{XDigit}{6,}");
    private static final Pattern NO_VALUE = Pattern.compile("(?i)n/?a|null|none|nan|-+|\\?|#.*|\\\\N|-?inf(inity)?|");

    /** Columns are often named after years or months. */
    private static final Pattern PERIOD = Pattern.compile("(19|20)\\d\\d([-/.]\\d\\d?){0,2}");

    static HeaderGuess of(List<Row> rows, List<String> notes) {
        List<Row> body = rows.subList(rows.size() / 2, rows.size());
        int filled = Row.mode(body, Row::filled);
        int usedWidth = Math.min(Row.mode(body, Row::usedWidth), Row.mode(rows, Row::width));
        List<Integer> typed = IntStream.range(0, usedWidth)
                .filter(column -> isTyped(body, column))
                .boxed()
                .toList();
        Predicate<Row> full = row -> row.width() >= usedWidth && row.filled() * 2 > filled;

        Row header = null;
        for (Row row : rows.subList(0, Math.min(rows.size(), MAX_TITLE_ROWS))) {
            if (full.test(row) && !typed.isEmpty() && !namesTypedColumn(row, typed, body)) {
                break;
            }
            // Rows of group names above the header, and of units below it, have fewer distinct cells.
            if (full.test(row) && (header == null || (!typed.isEmpty() && distinct(row) > distinct(header)))) {
                header = row;
            }
        }
        if (header != null && typed.isEmpty() && (!looksLikeNames(header, rows) || holdsIdentifiers(header, rows))) {
            header = null;
        }

        int titleRows = header != null
                ? rows.indexOf(header)
                : (int) rows.stream()
                        .limit(MAX_TITLE_ROWS)
                        .takeWhile(row -> row.width() < usedWidth)
                        .count();
        Row first = rows.get(Math.min(titleRows, rows.size() - 1));
        if (titleRows > 0) {
            notes.add("The lines before line " + first.line()
                    + " are skipped as a title. If they are data, lower skip_header_lines");
        }
        if (header == null) {
            notes.add("There seems to be no header, so line " + first.line()
                    + " is loaded as data. If it is the header, set skip_header_lines: " + first.line()
                    + " and guess again");
            return new HeaderGuess(first.line() - 1, List.of());
        }
        if (typed.isEmpty()) {
            notes.add("All columns are text, and line " + header.line()
                    + " is taken for their names. If it is data, lower skip_header_lines");
        }
        return new HeaderGuess(header.line() + header.lines() - 1, header.cells());
    }

    /**
     * Finds the header when the seed config sets the lines to skip. It is the wide enough skipped row with the most
     * distinct cells.
     */
    static HeaderGuess after(int skipped, List<Row> rows) {
        List<Row> data = rows.stream().filter(row -> row.line() > skipped).toList();
        return new HeaderGuess(
                skipped,
                rows.stream()
                        .filter(row -> row.line() <= skipped && row.width() >= Row.mode(data, Row::usedWidth))
                        .reduce((some, next) -> distinct(next) > distinct(some) ? next : some)
                        .map(Row::cells)
                        .orElse(List.of()));
    }

    private static long distinct(Row row) {
        return row.cells().stream().filter(cell -> !cell.isEmpty()).distinct().count();
    }

    private static boolean isTyped(List<Row> body, int column) {
        List<String> cells = body.stream()
                .map(row -> row.cell(column))
                .filter(NO_VALUE.asMatchPredicate().negate())
                .toList();
        return !cells.isEmpty() && cells.stream().filter(CellKind::isValue).count() * 2 >= cells.size();
    }

    /** Returns whether a row has words in most of the columns of numbers or times, which marks it as a header. */
    private static boolean namesTypedColumn(Row row, List<Integer> typed, List<Row> body) {
        List<Integer> named = typed.stream()
                .filter(column -> !NO_VALUE.matcher(row.cell(column)).matches() && !CellKind.isValue(row.cell(column)))
                .filter(column -> !isHexAmongNumbers(row, column, body))
                .toList();
        long values = typed.stream()
                .map(row::cell)
                .filter(cell -> CellKind.isValue(cell) && !isPeriod(cell))
                .count();
        long periods = typed.stream()
                .filter(column -> isPeriod(row.cell(column)))
                .filter(column -> body.stream().noneMatch(other -> isPeriod(other.cell(column))))
                .count();
        if (periods > 1 && values == 0) {
            return true;
        }
        return named.size() > values && named.stream().anyMatch(column -> isUnique(row, column, body));
    }

    private static boolean isPeriod(String cell) {
        return PERIOD.matcher(cell).matches();
    }

    private static boolean isUnique(Row row, int column, List<Row> rows) {
        return rows.stream()
                .noneMatch(other -> !other.equals(row) && other.cell(column).equals(row.cell(column)));
    }

    /**
     * Returns whether a cell is a hexadecimal ID in a column of such IDs, some of which happen to look like numbers.
     */
    private static boolean isHexAmongNumbers(Row row, int column, List<Row> body) {
        List<String> below = cellsBelow(row, column, body);
        return HEX_ID.matcher(row.cell(column)).matches()
                && !below.isEmpty()
                && Identifiers.isOneOf(row.cell(column), below);
    }

    /** Whether a row of text is the first of a list of ids, rather than the names of their columns. */
    private static boolean holdsIdentifiers(Row row, List<Row> rows) {
        int alike = 0;
        int unlike = 0;
        for (int column = 0; column < row.usedWidth(); column++) {
            List<String> below = cellsBelow(row, column, rows);
            alike += Identifiers.isOneOf(row.cell(column), below) ? 1 : 0;
            unlike += Identifiers.standsOut(row.cell(column), below) ? 1 : 0;
        }
        return (alike > unlike)
                || (row.usedWidth() == 1
                        && Identifiers.areLetterCodes(
                                rows.stream().map(each -> each.cell(0)).toList()));
    }

    private static List<String> cellsBelow(Row row, int column, List<Row> rows) {
        return rows.stream()
                .filter(other -> other.line() > row.line())
                .map(other -> other.cell(column))
                .filter(cell -> !cell.isEmpty())
                .limit(COMPARED_CELLS)
                .toList();
    }

    private static boolean looksLikeNames(Row header, List<Row> rows) {
        return distinct(header) == header.filled()
                && IntStream.range(0, header.usedWidth()).allMatch(column -> {
                    String name = header.cell(column);
                    return name.length() <= MAX_NAME
                            && !name.matches("(?s).*(\\w@\\w|://).*")
                            && (name.isEmpty() || isUnique(header, column, rows));
                });
    }
}
