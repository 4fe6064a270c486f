package dev.millrace.records.guess;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.millrace.api.config.Settings;
import dev.millrace.api.page.ColumnType;
import dev.millrace.records.csv.CsvDialect;
import dev.millrace.records.csv.CsvParser;
import dev.millrace.records.text.TextColumn;
import java.io.IOException;
import java.nio.charset.Charset;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;

/** Guesses the csv parser's options: the dialect and header from the start of the input, and the types from all of the sample. */
record CsvGuess(
        Settings seed, Sample sample, Charset charset, String head, boolean findsExactTypes, List<String> notes) {
    Map<String, Object> guess(boolean allStrings) throws IOException {
        return guess(DialectGuess.of(seed, head.getBytes(UTF_8)), allStrings);
    }

    private Map<String, Object> guess(Map<String, Object> parser, boolean allStrings) throws IOException {
        int earlierNotes = notes.size();
        List<Row> rows = Row.read(head.getBytes(UTF_8), dialect(parser));
        if (rows.isEmpty()) {
            throw new IOException("the input has no rows, so there is nothing to guess from");
        }
        HeaderGuess header = seed.isSet(CsvParser.SKIP_LINES)
                ? HeaderGuess.after(seed.get(CsvParser.SKIP_LINES), rows)
                : HeaderGuess.of(rows, notes);
        TableProfile table = profile(parser, header);

        List<String> names = names(header.names(), table);
        // If a supposed comment later in the sample could be a row, guess again without the comment marker.
        if (table.commentWidths.contains(names.size()) && parser.remove(DialectGuess.COMMENT) != null) {
            notes.subList(earlierNotes, notes.size()).clear();
            return guess(parser, allStrings);
        }
        Set<NullMarker> nulls = nulls(parser, table, names);
        boolean localDecimals = dialect(parser).delimiter().equals(";")
                || table.columns.stream().anyMatch(ColumnProfile::hasDecimalComma);
        List<Map<String, Object>> columns = IntStream.range(0, names.size())
                .mapToObj(i -> allStrings || seed.isSet(TextColumn.COLUMNS)
                        ? ColumnProfile.entry(names.get(i), ColumnType.STRING, "")
                        : decide(table.column(i), names.get(i), nulls, localDecimals))
                .toList();

        boolean trim = dialect(parser).trim()
                || IntStream.range(0, names.size())
                        .anyMatch(i -> table.column(i).isPadded()
                                && !"string".equals(columns.get(i).get("type")))
                || (names.size() > 1
                        && IntStream.range(1, names.size())
                                .allMatch(i -> table.column(i).isIndented()));
        if (!trim) {
            IntStream.range(0, names.size())
                    .forEach(i -> table.column(i).paddingNote(names.get(i)).ifPresent(notes::add));
        }
        parser.put(CsvDialect.TRIM.key(), trim);
        parser.put(CsvParser.SKIP_LINES.key(), header.skipped());
        if (table.emptyRows) {
            parser.put("skip_empty_rows", true);
        }
        parser.put("allow_extra_columns", false);
        parser.put("allow_optional_columns", table.minWidth < names.size());
        parser.put(TextColumn.COLUMNS.key(), columns);
        report(table, names.size());
        return parser;
    }

    private Map<String, Object> decide(
            ColumnProfile column, String name, Set<NullMarker> nulls, boolean localDecimals) {
        List<String> remarks = new ArrayList<>();
        Map<String, Object> entry = column.decide(name, nulls, localDecimals, remarks::add);
        if (findsExactTypes && nulls.containsAll(column.markers())) {
            entry = ExactTypes.refine(entry, column.digits(), remarks);
        }
        notes.addAll(remarks);
        return entry;
    }

    /**
     * Sets the parser's options for nulls, and returns the markers that it will read as null. A writer quotes a word to say
     * that it is text, so a quoted marker is null only if the seed asks for that.
     */
    private Set<NullMarker> nulls(Map<String, Object> parser, TableProfile table, List<String> names) {
        if (!seed.mentions(CsvParser.NULL_STRING)) {
            NullMarker.WORDS.stream()
                    .map(word -> new NullMarker(word, false))
                    .filter(table::hasMarker)
                    .findFirst()
                    .ifPresent(marker -> {
                        parser.put(CsvParser.NULL_STRING.key(), marker.word());
                        if (!table.whole || table.hasMarker(new NullMarker(marker.word(), true))) {
                            parser.put(CsvParser.QUOTED_NULLS.key(), false);
                        }
                        IntStream.range(0, names.size())
                                .mapToObj(i -> table.column(i).nullNote(names.get(i), marker))
                                .flatMap(Optional::stream)
                                .findFirst()
                                .ifPresent(notes::add);
                    });
        }
        Settings options = seed.withDefaults(parser);
        return options.find(CsvParser.NULL_STRING)
                .map(word -> options.get(CsvParser.QUOTED_NULLS)
                        ? Set.of(new NullMarker(word, false), new NullMarker(word, true))
                        : Set.of(new NullMarker(word, false)))
                .orElse(Set.of());
    }

    private CsvDialect dialect(Map<String, Object> parser) {
        return CsvDialect.of(seed.withDefaults(parser));
    }

    /** Profiles the sample. It sets the backslash as the escape only if that leaves fewer rows with broken quotes. */
    private TableProfile profile(Map<String, Object> parser, HeaderGuess header) throws IOException {
        int skipped = header.skipped();
        List<String> names = seed.get(CsvParser.MATCH_HEADER) ? header.names() : List.of();
        TableProfile doubled = TableProfile.of(sample, charset, dialect(parser), skipped, names);
        if (doubled.brokenRows == 0) {
            return doubled;
        }
        Map<String, Object> other = new HashMap<>(parser);
        other.put(CsvDialect.ESCAPE.key(), "\\");
        TableProfile escaped = TableProfile.of(sample, charset, dialect(other), skipped, names);
        if (escaped.brokenRows >= doubled.brokenRows) {
            return doubled;
        }
        parser.putAll(other);
        return escaped;
    }

    /** Returns a unique name for each column, except trailing columns that have neither a name nor a value. */
    private static List<String> names(List<String> header, TableProfile table) {
        int width = Math.max(header.size(), table.columns.size());
        while (width > 1
                && table.column(width - 1).isEmpty()
                && (width > header.size() || header.get(width - 1).isEmpty())) {
            width--;
        }
        Set<String> names = new LinkedHashSet<>();
        for (int i = 0; i < width; i++) {
            String name = i < header.size() && !header.get(i).isEmpty() ? header.get(i) : "c" + i;
            while (!names.add(name)) {
                name += "_" + i;
            }
        }
        return List.copyOf(names);
    }

    private void report(TableProfile table, int width) {
        if (table.broken != null) {
            notes.add(table.broken
                    + ". The run will stop there; mend it, set quote: null, or set stop_on_invalid_record: false");
        }
        if (table.minWidth < width) {
            notes.add(table.narrowest + " has " + table.minWidth + " of " + width
                    + " fields, so allow_optional_columns fills short rows with nulls");
        }
        if (table.total != null) {
            notes.add(
                    table.total
                            + " looks like a row of totals, and is loaded like any other. Remove it, or drop it with a row filter");
        }
        if (!table.whole) {
            notes.add("Only " + (sample.budget() >> 20)
                    + " MiB of the input were read. To read more, set exec.guess_sample_buffer_bytes");
        }
    }
}
