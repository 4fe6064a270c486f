package dev.millrace.tables;

import dev.millrace.api.page.Bytes;
import dev.millrace.api.page.Cells;
import dev.millrace.records.text.ByteDictionary;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;

/** The names that Hive gives to the values of a partition column. */
public final class PartitionValues {
    /** What Hive, Spark and Trino read as a null. */
    private static final String NULL = "__HIVE_DEFAULT_PARTITION__";

    /** What Hive escapes in a partition's value, besides control characters. */
    private static final String SPECIAL = "\"#%'*/:=?\\{[]^\u007f";

    /** Writes the text of a cell that is not null. */
    public interface Printer {
        void print(Cells cells, int row, Bytes out);
    }

    private PartitionValues() {}

    /** Returns the name for each of the first rows. Equal values share one string, so only the first costs an allocation. */
    public static String[] of(Cells cells, int rows, Printer printer) {
        String[] names = new String[rows];
        ByteDictionary distinct = new ByteDictionary();
        List<String> known = new ArrayList<>();
        Bytes text = new Bytes(0);
        for (int row = 0; row < rows; row++) {
            text.truncate(0);
            if (!cells.isNull(row)) {
                printer.print(cells, row, text);
            }
            int number = distinct.add(text.data(), 0, text.size());
            if (number == known.size()) {
                known.add(escape(text.toString()));
            }
            names[row] = known.get(number);
        }
        return names;
    }

    /** Returns the name for a text. */
    public static String escape(String text) {
        StringBuilder escaped = new StringBuilder();
        for (int at = 0; at < text.length(); at++) {
            char next = text.charAt(at);
            if (next < ' ' || SPECIAL.indexOf(next) >= 0) {
                escaped.append('%').append(HexFormat.of().withUpperCase().toHexDigits((byte) next));
            } else {
                escaped.append(next);
            }
        }
        return text.isEmpty() ? NULL : escaped.toString();
    }
}
