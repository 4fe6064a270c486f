package dev.millrace.bulk.input;

import dev.millrace.api.load.Data;
import dev.millrace.records.csv.CsvHeader;
import dev.millrace.records.csv.CsvParser;
import java.util.List;
import java.util.Optional;

/**
 * The header with which all CSV files of a load are compared. The diff stores it.
 *
 * @param columns the config's columns when the header was chosen, like {@code skippedLines}
 */
record ReferenceHeader(Optional<CsvHeader> header, List<String> columns, long skippedLines) {
    /** Replaces a stored header that no longer applies, so that the next file with rows gives a new one. */
    static final ReferenceHeader UNKNOWN = new ReferenceHeader(Optional.empty(), List.of(), 0);

    static ReferenceHeader of(CsvParser parser, CsvHeader header) {
        return new ReferenceHeader(Optional.of(header), parser.schema().names(), parser.skippedLines());
    }

    static Optional<ReferenceHeader> of(Data stored) {
        Optional<CsvHeader> header = stored.findText("file")
                .map(file -> new CsvHeader(file, stored.texts("names"), (int) stored.number("rows_below")));
        return stored.isEmpty()
                ? Optional.empty()
                : Optional.of(new ReferenceHeader(header, stored.texts("columns"), stored.number("skipped_lines")));
    }

    Data toData() {
        return header.map(known -> Data.NONE
                        .with("file", known.file())
                        .with("names", known.names())
                        .with("rows_below", known.rowsBelow())
                        .with("skipped_lines", skippedLines))
                .orElse(Data.NONE)
                .with("columns", columns);
    }

    boolean isFor(CsvParser parser) {
        return columns.equals(parser.schema().names()) && skippedLines == parser.skippedLines();
    }
}
