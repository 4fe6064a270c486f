package dev.millrace.records.csv;

import dev.millrace.api.page.Bytes;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.List;

/**
 * What {@code skip_header_lines} takes from the start of a file.
 *
 * @param length how many bytes the lines have
 * @param records the fields of each record among the first lines that is not blank
 * @param endsFile whether nothing follows the lines
 */
record SkippedLines(long length, List<List<String>> records, boolean endsFile) {
    /** The search for a header covers only this many lines. */
    private static final int MAX_LINES = 100;

    private static final int MAX_BYTES = 4 << 20;

    /** The stream must support marks. */
    static SkippedLines read(InputStream text, int lines, CsvDialect dialect) throws IOException {
        Bytes head = new Bytes(0);
        long length = dialect.skipLines(text, Math.min(lines, MAX_LINES), next -> {
            if (head.size() < MAX_BYTES) {
                head.write(next);
            }
        });
        length += dialect.skipLines(text, lines - MAX_LINES, next -> {});
        text.mark(1);
        boolean endsFile = text.read() < 0;
        text.reset();
        return new SkippedLines(length, records(head, dialect), endsFile);
    }

    private static List<List<String>> records(Bytes head, CsvDialect dialect) {
        List<List<String>> records = new ArrayList<>();
        CsvTokenizer record = new CsvTokenizer(dialect);

        for (int at = 0; at < head.size(); ) {
            at = record.next(head.data(), at, head.size());
            List<String> fields = record.values();
            if (!fields.stream().allMatch(String::isBlank)) {
                records.add(fields);
            }
        }
        return records;
    }
}
