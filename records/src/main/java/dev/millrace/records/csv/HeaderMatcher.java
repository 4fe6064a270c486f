package dev.millrace.records.csv;

import dev.millrace.api.page.BadDataException;
import dev.millrace.api.page.BadValue;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * Decides which field of a file belongs to which column.
 *
 * <p>One header is the reference for all files of a load. If it has the names of the config's columns, in any order, they
 * are matched by name. Otherwise the config renames its fields, and they are matched by position. Every other file is
 * then matched with the reference by name.
 *
 * @param columns the names in the config
 * @param optional whether a file may lack columns
 * @param extra whether a file may have more columns
 * @param isRow whether some fields could be read as a row of data
 */
record HeaderMatcher(List<String> columns, boolean optional, boolean extra, Predicate<List<String>> isRow) {
    /**
     * Where the columns are in the rows of one file.
     *
     * @param columnOf for each field its column, or {@link #UNUSED}
     */
    @SuppressWarnings("ArrayRecordComponent") // Layouts are never compared.
    record Layout(int[] columnOf) {
        static final int UNUSED = -1;

        static Layout inOrder(int columns) {
            return new Layout(IntStream.range(0, columns).toArray());
        }
    }

    /** Picks the skipped record with the most known names, or else the one with the most different fields. */
    CsvHeader find(String file, SkippedLines skipped, List<String> expected) {
        Set<String> known = new HashSet<>();
        columns.forEach(name -> known.add(CsvHeader.fold(name)));
        expected.forEach(name -> known.add(CsvHeader.fold(name)));
        CsvHeader best = new CsvHeader(file, List.of(), 0);
        long bestScore = 0;
        for (int i = 0; i < skipped.records().size(); i++) {
            List<String> fields = skipped.records().get(i);
            Set<String> names = fields.stream()
                    .map(CsvHeader::fold)
                    .filter(name -> !name.isEmpty())
                    .collect(Collectors.toSet());
            long matches = names.stream().filter(known::contains).count();
            boolean isSparse = fields.stream().filter(field -> !field.isBlank()).count() < Math.min(2, columns.size());
            boolean isNarrow = fields.size() < columns.size() && !optional;
            boolean isTitle = matches == 0 ? isSparse || isNarrow : isSparse && isNarrow;
            long score = (matches << Integer.SIZE) + names.size();
            if (!isTitle && score >= bestScore) {
                best = new CsvHeader(
                        file, withoutPadding(fields), skipped.records().size() - i - 1);
                bestScore = score;
            }
        }
        return best;
    }

    private List<String> withoutPadding(List<String> fields) {
        int size = fields.size();
        while (size > columns.size() && fields.get(size - 1).isBlank()) {
            size--;
        }
        return List.copyOf(fields.subList(0, size));
    }

    /** Whether the config's columns are named after this header's fields. */
    boolean namesColumns(CsvHeader header) {
        Set<String> found = new HashSet<>(CsvHeader.keys(header.names()));
        Set<String> wanted = new HashSet<>(CsvHeader.keys(columns));
        return found.equals(wanted)
                || (extra && found.containsAll(wanted))
                || (optional && !found.isEmpty() && wanted.containsAll(found));
    }

    /** Fails if reading the file like the reference would lose a row or misplace a value. */
    Layout match(String file, SkippedLines skipped, CsvHeader reference) throws BadDataException {
        CsvHeader header = find(file, skipped, reference.names());
        List<List<String>> records = skipped.records();
        if (skipped.endsFile() && records.stream().noneMatch(isRow)) {
            return Layout.inOrder(columns.size());
        }
        if (reference.names().isEmpty()) {
            if (namesColumns(header)) {
                return match(file, skipped, header);
            }
            if (!header.names().isEmpty() && isRow.test(header.names())) {
                throw mismatch(header, reference, "a row would be skipped as its title");
            }
            return Layout.inOrder(columns.size());
        }
        if (header.names().isEmpty()) {
            throw mismatch(header, reference, "the lines that are skipped hold no header");
        }
        Layout layout = layout(header, reference);
        if (header.rowsBelow() > reference.rowsBelow()
                || (header.rowsBelow() < reference.rowsBelow() && !skipped.endsFile())) {
            throw mismatch(header, reference, "its header is on another line, so one of them would lose a row");
        }
        return layout;
    }

    private Layout layout(CsvHeader header, CsvHeader reference) throws BadDataException {
        List<String> wantedNames = new ArrayList<>(columns);
        int shared = Math.min(columns.size(), reference.names().size());
        boolean byPosition = !namesColumns(reference);
        if (byPosition) {
            Collections.copy(wantedNames, reference.names().subList(0, shared));
        }
        List<String> found = CsvHeader.keys(header.names());
        List<String> referenceKeys = CsvHeader.keys(reference.names());
        if (found.equals(referenceKeys) && byPosition) {
            return Layout.inOrder(columns.size());
        }
        List<String> wanted = CsvHeader.keys(wantedNames);
        Map<String, Integer> unmatched = new HashMap<>();
        IntStream.range(0, wanted.size()).forEach(column -> unmatched.put(wanted.get(column), column));
        int[] columnOf = new int[found.size()];
        for (int field = 0; field < columnOf.length; field++) {
            Integer column = unmatched.remove(found.get(field));
            columnOf[field] = column == null ? Layout.UNUSED : column;
        }
        // The reference gives no name to the columns beyond its last, so those are matched by position.
        boolean keepsPositions = byPosition
                && found.size() > shared
                && IntStream.range(0, shared).allMatch(field -> columnOf[field] == field);
        for (int field = shared; keepsPositions && field < Math.min(found.size(), wanted.size()); field++) {
            if (columnOf[field] == Layout.UNUSED && unmatched.remove(wanted.get(field)) != null) {
                columnOf[field] = field;
            }
        }
        List<String> missing =
                unmatched.values().stream().sorted().map(wantedNames::get).toList();
        List<Integer> unused = IntStream.range(0, columnOf.length)
                .filter(field -> columnOf[field] == Layout.UNUSED)
                .boxed()
                .toList();
        Set<String> known = new HashSet<>(referenceKeys);
        // A new name beside a missing one may be that column renamed, which must not become nulls.
        boolean mayBeRenamed =
                !missing.isEmpty() && unused.stream().anyMatch(field -> !known.contains(found.get(field)));
        if (mayBeRenamed || (!missing.isEmpty() && !optional) || (!unused.isEmpty() && !extra)) {
            throw mismatch(header, reference, difference(header, missing, unused));
        }
        boolean inOrder = IntStream.range(0, columnOf.length)
                .allMatch(field -> columnOf[field] == (field < columns.size() ? field : Layout.UNUSED));
        return inOrder ? Layout.inOrder(columns.size()) : new Layout(columnOf);
    }

    private String difference(CsvHeader header, List<String> missing, List<Integer> unused) {
        if (unused.size() == header.names().size()) {
            return "they have no name in common, so one of them may lack a header and would lose a row";
        }
        String added = show(unused.stream().map(header.names()::get).toList());
        if (missing.isEmpty()) {
            return "it also has " + added + ", which allow_extra_columns: true would drop";
        }
        return "it lacks " + show(missing)
                + (unused.isEmpty()
                        ? ", which allow_optional_columns: true would fill with nulls"
                        : " and has " + added);
    }

    private static BadDataException mismatch(CsvHeader header, CsvHeader reference, String why) {
        return new BadDataException(
                header.file() + " does not begin like " + reference.file() + ": " + why + ". It has "
                        + show(header.names()) + " in place of " + show(reference.names())
                        + ". Mend the file, or set match_header: false in the parser to read every file by position");
    }

    private static String show(List<String> names) {
        return names.isEmpty() ? "no header" : BadValue.quote(String.join(",", names));
    }
}
