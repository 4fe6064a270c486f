package dev.millrace.records.guess;

import dev.millrace.api.config.Settings;
import dev.millrace.api.page.ColumnType;
import dev.millrace.records.files.Expansion;
import dev.millrace.records.text.TextColumn;
import dev.millrace.records.xlsx.SheetCell;
import dev.millrace.records.xlsx.SheetHeader;
import dev.millrace.records.xlsx.SheetReader;
import dev.millrace.records.xlsx.SheetRow;
import dev.millrace.records.xlsx.Workbook;
import dev.millrace.records.xlsx.XlsxParser;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Guesses the xlsx parser's options: the sheet and the header from the first workbook, and the types from all of the sample. */
final class XlsxGuess {
    private static final int TOP_ROWS = 200;

    private final Settings seed;
    private final Sample sample;
    private final boolean findsExactTypes;
    private final List<String> notes;
    private final Map<String, Object> parser = new LinkedHashMap<>();

    /** The header's names by their place in the first sheet. A name that is repeated there has only its first place. */
    private final SortedMap<Integer, String> named = new TreeMap<>();

    /** The columns by their place in the first sheet. */
    private final SortedMap<Integer, SheetColumnProfile> profiles = new TreeMap<>();

    private @Nullable SheetRow header;

    XlsxGuess(Settings seed, Sample sample, boolean findsExactTypes, List<String> notes) {
        this.seed = seed;
        this.sample = sample;
        this.findsExactTypes = findsExactTypes;
        this.notes = notes;
    }

    Map<String, Object> guess(boolean allStrings) throws IOException {
        parser.put(Settings.TYPE.key(), XlsxParser.TYPE.name());
        List<SheetRow> top = sample.first((in, name) -> {
            try (Workbook book = Workbook.open(in, name, Expansion.of(seed))) {
                return Optional.of(chooseSheet(book)).filter(rows -> !rows.isEmpty());
            }
        });
        if (seed.isSet(TextColumn.COLUMNS)) {
            return parser;
        }
        chooseHeader(top);
        if (!sample.scan(this::profile)) {
            notes.add("Only a part of the input was read. To read more, set exec.guess_sample_buffer_bytes");
        }
        Set<String> names = new HashSet<>(named.values());
        List<Map<String, Object>> columns = new ArrayList<>();
        profiles.forEach((position, profile) -> {
            String name = named.containsKey(position) ? named.get(position) : newName(position, names);
            Map<String, Object> entry = allStrings
                    ? ColumnProfile.entry(name, ColumnType.STRING, "")
                    : profile.decide(name, findsExactTypes, notes);
            if (!named.containsKey(position)) {
                entry.put(XlsxParser.COLUMN.key(), SheetRow.letters(position));
            }
            columns.add(entry);
        });
        parser.put(TextColumn.COLUMNS.key(), columns);
        return parser;
    }

    private String newName(int position, Set<String> taken) {
        String name = header == null || header.text(position).isBlank()
                ? "c" + position
                : header.text(position).strip();
        while (!taken.add(name)) {
            name += "_" + position;
        }
        return name;
    }

    /** Chooses the first visible sheet that looks like a table, and not like a cover, and returns its top rows. */
    private List<SheetRow> chooseSheet(Workbook book) throws IOException {
        if (seed.isSet(XlsxParser.SHEET)) {
            return top(book, seed.get(XlsxParser.SHEET));
        }
        List<String> sheets = book.filledSheets(true);
        List<String> hidden = book.filledSheets(false);
        if (!hidden.isEmpty()) {
            notes.add("Hidden sheets are read only if sheet names them: " + String.join(", ", hidden));
        }
        if (sheets.size() <= 1) {
            return sheets.isEmpty() ? List.of() : top(book, sheets.get(0));
        }
        String chosen = sheets.get(0);
        for (String sheet : sheets) {
            if (top(book, sheet).stream().filter(row -> row.cells().size() > 1).count() > 1) {
                chosen = sheet;
                break;
            }
        }
        parser.put(XlsxParser.SHEET.key(), chosen);
        notes.add("Of the sheets " + String.join(", ", sheets) + ", only " + chosen
                + " is read. For another, set sheet under parser in the seed, and guess again");
        return top(book, chosen);
    }

    private static List<SheetRow> top(Workbook book, String name) throws IOException {
        List<SheetRow> rows = new ArrayList<>();
        try (SheetReader sheet = book.sheet(name)) {
            for (SheetRow row = sheet.next(); row != null && rows.size() < TOP_ROWS; row = sheet.next()) {
                rows.add(row);
            }
        }
        return rows;
    }

    private void chooseHeader(List<SheetRow> top) {
        if (seed.get(XlsxParser.HEADER)) {
            header = likeliestHeader(top)
                    .or(() -> Optional.of(top.get(0)).filter(any -> seed.isSet(XlsxParser.HEADER)))
                    .orElse(null);
        }
        if (header == null) {
            parser.put(XlsxParser.HEADER.key(), false);
            if (!seed.isSet(XlsxParser.HEADER)) {
                notes.add("There seems to be no header, so row " + top.get(0).number()
                        + " is loaded as data. If it is the header, set header: true and guess again");
            }
            return;
        }
        if (header.number() > top.get(0).number()) {
            notes.add("The rows above row " + header.number()
                    + " are skipped as a title. If they are data, set header: false");
        }
        Set<String> seen = new HashSet<>();
        header.cells().forEach((position, cell) -> {
            if (!cell.text().isBlank()) {
                profiles.put(position, new SheetColumnProfile());
                if (seen.add(cell.text().strip())) {
                    named.put(position, cell.text().strip());
                }
            }
        });
    }

    /** Judges the rows as it would those of a CSV file. */
    private static Optional<SheetRow> likeliestHeader(List<SheetRow> top) {
        List<Integer> used = top.stream()
                .flatMap(row -> row.cells().keySet().stream())
                .distinct()
                .sorted()
                .toList();
        List<Row> rows = top.stream()
                .map(row -> new Row(
                        row.number(),
                        1,
                        "",
                        used.stream().map(column -> row.text(column).strip()).toList(),
                        0,
                        false))
                .toList();
        HeaderGuess guess = HeaderGuess.of(rows, new ArrayList<>());
        return top.stream()
                .filter(row -> !guess.names().isEmpty() && row.number() == guess.skipped())
                .findFirst();
    }

    private void profile(InputStream in, String name, Sample.Quota quota) throws IOException {
        try (Workbook book = Workbook.open(in, name, Expansion.of(seed))) {
            Optional<String> chosen = seed.withDefaults(parser).find(XlsxParser.SHEET);
            for (String sheetName : chosen.isPresent()
                    ? List.of(chosen.get())
                    : book.filledSheets(true).stream().limit(1).toList()) {
                try (SheetReader sheet = book.sheet(sheetName)) {
                    profile(sheet, quota);
                }
            }
        }
    }

    /** As in a run, the named columns of each sheet are found by its own header. */
    private void profile(SheetReader sheet, Sample.Quota quota) throws IOException {
        Optional<SheetHeader> own =
                header == null ? Optional.empty() : SheetHeader.find(sheet, List.copyOf(named.values()));
        Map<Integer, Integer> moved = new HashMap<>();
        own.ifPresent(found ->
                named.forEach((position, name) -> moved.put(found.positions().get(name), position)));
        int skipped = own.map(found -> found.row().number()).orElse(0) + seed.get(XlsxParser.SKIP_ROWS);
        String nullText = seed.find(XlsxParser.NULL_STRING).orElse("");
        boolean dropsErrors = seed.get(XlsxParser.ERRORS_AS_NULL);
        SheetRow last = null;
        for (SheetRow next = sheet.next(); next != null; next = sheet.next()) {
            SheetRow row = next;
            if (row.number() > skipped) {
                row.cells().forEach((position, cell) -> {
                    if (!cell.text().isBlank()
                            && !cell.text().equals(nullText)
                            && !(dropsErrors && cell.kind() == SheetCell.Kind.ERROR)) {
                        profiles.computeIfAbsent(
                                        moved.getOrDefault(position, position), any -> new SheetColumnProfile())
                                .add(cell, () -> sheet.name() + row.address(position));
                    }
                });
                last = row;
            }
            quota.use(row.weight());
        }
        if (last != null
                && TableProfile.TOTAL
                        .matcher(last.text(last.cells().firstKey()))
                        .matches()) {
            notes.add(
                    sheet.name() + ":" + last.number()
                            + " looks like a row of totals, and is loaded like any other. Remove it, or drop it with a row filter");
        }
    }
}
