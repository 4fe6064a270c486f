package dev.millrace.bulk.input;

import dev.millrace.api.load.Data;
import dev.millrace.records.csv.CsvHeader;
import dev.millrace.records.csv.CsvParser;
import java.io.IOException;
import java.io.InputStream;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Chooses the header with which all CSV files of a load are compared, and keeps it in the diff. */
record ReferenceHeader(Decoding decoding, CsvParser parser) {
    /**
     * The header that the diff has counts until the config's columns or skipped lines change. Otherwise the first file with
     * rows gives it.
     *
     * @param stored what {@link #toData} gave in the last run
     * @param lastLoaded stands in for the header where an older diff has none
     */
    Optional<CsvHeader> choose(Data stored, Optional<InputFile> lastLoaded, List<InputFile> files) throws IOException {
        boolean isCurrent = texts(stored, "columns").equals(parser.schema().names())
                && stored.number("skipped_lines") == parser.skippedLines();
        if (isCurrent && parser.matchesHeaders()) {
            return Optional.of(
                    new CsvHeader(stored.text("file"), texts(stored, "names"), (int) stored.number("rows_below")));
        }
        Optional<CsvHeader> first = firstOf(files);
        if (stored.values().isEmpty()
                && parser.matchesHeaders()
                && first.filter(header -> !parser.namesColumns(header)).isPresent()) {
            return firstOf(lastLoaded.stream().toList()).or(() -> first);
        }
        return first;
    }

    private Optional<CsvHeader> firstOf(List<InputFile> files) throws IOException {
        for (InputFile file : files) {
            try (InputStream raw = file.open();
                    InputStream in = decoding.decode(raw, file.name(), bytes -> {})) {
                Optional<CsvHeader> header = parser.header(in, file.name());
                if (header.isPresent()) {
                    return header;
                }
            }
        }
        return Optional.empty();
    }

    /** Without a header it still replaces a stored one, so that the next file with rows gives a new one. */
    Data toData(Optional<CsvHeader> header, Data stored) {
        if (header.isEmpty() && stored.values().isEmpty()) {
            return Data.NONE;
        }
        Map<String, Object> values = new LinkedHashMap<>();
        header.ifPresent(known -> {
            values.put("file", known.file());
            values.put("names", known.names());
            values.put("rows_below", known.rowsBelow());
            values.put("skipped_lines", parser.skippedLines());
        });
        values.put("columns", header.isPresent() ? parser.schema().names() : List.of());
        return new Data(values);
    }

    private static List<String> texts(Data data, String key) {
        return data.values().get(key) instanceof List<?> items
                ? items.stream().map(String::valueOf).toList()
                : List.of();
    }
}
