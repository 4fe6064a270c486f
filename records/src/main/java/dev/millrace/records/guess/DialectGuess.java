package dev.millrace.records.guess;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.millrace.api.config.Settings;
import dev.millrace.records.csv.CsvDialect;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Finds the delimiter, quote and comment marker under which the start of a file is most like a table. */
final class DialectGuess {
    static final String COMMENT = "comment_line_marker";

    private static final String CODE_FENCE = "```";
    private static final Pattern EXCEL_SEPARATOR = Pattern.compile("\"?sep=(.)\"?\\R");

    private record Candidate(Map<String, Object> options, List<Row> rows) {
        int width() {
            return Row.mode(rows, Row::width);
        }

        /**
         * Returns the share of rows with the most common width. A single column scores low, so that it wins only as a
         * last resort.
         */
        double consistency() {
            int width = width();
            double share = rows.stream()
                            .filter(row -> row.width() == width && !row.broken())
                            .count()
                    / (rows.size() + 1.0);
            return width > 1 ? share : Math.min(share, 0.3);
        }

        int quoted() {
            return rows.stream().mapToInt(Row::quoted).sum();
        }
    }

    private DialectGuess() {}

    /** Returns the best dialect as parser options. Options that the seed config sets take precedence. */
    static Map<String, Object> of(Settings seed, byte[] head) {
        Matcher excel = EXCEL_SEPARATOR.matcher(new String(head, UTF_8));
        List<Candidate> candidates = new ArrayList<>();
        // The first candidate wins a tie. The comma is last, because it occurs inside values most often.
        for (String delimiter : excel.lookingAt() ? List.of(excel.group(1)) : List.of("\t", ";", "|", ",")) {
            for (String quote : List.of("\"", "'")) {
                for (boolean trim : List.of(false, true)) {
                    Map<String, Object> options = new LinkedHashMap<>();
                    options.put("delimiter", delimiter);
                    options.put("quote", quote);
                    options.put("escape", quote);
                    options.put("trim_if_not_quoted", trim);
                    Candidate candidate =
                            new Candidate(options, Row.read(head, CsvDialect.of(seed.withDefaults(options))));
                    if (quote.equals("\"")
                            || (candidate.quoted() > 1
                                    && candidate.rows().stream().noneMatch(Row::broken))) {
                        candidates.add(candidate);
                    }
                }
            }
        }
        Candidate best = Collections.max(
                candidates,
                Comparator.comparingDouble(Candidate::consistency)
                        .thenComparingInt(Candidate::quoted)
                        .thenComparingInt(Candidate::width)
                        .thenComparing(each ->
                                each.width() == 1 && ",".equals(each.options().get("delimiter"))));
        commentMarker(best).ifPresent(marker -> best.options().put(COMMENT, marker));
        return best.options();
    }

    /**
     * Finds a comment marker. One is accepted only if no line that begins with it could be a row, which a run would
     * drop.
     */
    private static Optional<String> commentMarker(Candidate table) {
        int width = table.width();
        for (String marker : List.of("#", "//", CODE_FENCE)) {
            List<Row> marked = table.rows().stream()
                    .filter(row -> row.text().startsWith(marker))
                    .toList();
            if (marked.stream().anyMatch(row -> row.width() != width || marker.equals(CODE_FENCE))
                    && marked.stream().noneMatch(row -> row.width() == width && mayBeData(row.text(), marker))) {
                return Optional.of(marker);
            }
        }
        return Optional.empty();
    }

    /** Returns whether a line that begins with a comment marker could be a row of data, given the right width. */
    static boolean mayBeData(String line, String marker) {
        return !marker.equals(CODE_FENCE) && !line.startsWith(marker + " ");
    }
}
