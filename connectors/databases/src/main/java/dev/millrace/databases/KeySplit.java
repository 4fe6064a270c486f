package dev.millrace.databases;

import dev.millrace.api.load.Data;
import java.math.BigInteger;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * A table that a cluster reads in ranges of its integer key. The ranges cover every key once.
 *
 * @param key the key's column, quoted
 * @param snapshot names the moment that all tasks read, or is empty if the server cannot share one
 */
record KeySplit(String key, String snapshot) {
    /** Rows are counted as if each value had this many bytes. */
    private static final int VALUE_BYTES = 16;

    private static final String ABOVE = "above";
    private static final String UP_TO = "up_to";

    /** A list of columns gives the same rows in pieces as it does whole. An expression, such as a sum, may not. */
    static boolean keepsRows(String select) {
        return select.matches("(?is)(?!.*\\b(distinct|distinctrow|top)\\b)[\\p{L}\\w\\s,*\"`]+");
    }

    static Optional<KeySplit> of(Data shared) {
        return shared.findText("key").map(key -> new KeySplit(key, shared.text("snapshot")));
    }

    Data toData() {
        return Data.NONE.with("key", key).with("snapshot", snapshot);
    }

    /** Walks the key's index, so that the tasks have equally many rows however the keys are spread. */
    List<Data> tasks(Session session, String table, int columns, long taskBytes) throws SQLException {
        long rows = Math.max(1, taskBytes / ((long) VALUE_BYTES * columns));
        List<Data> tasks = new ArrayList<>();
        Data next = Data.NONE.with("bytes", taskBytes);
        while (true) {
            List<String> keys = session.query("SELECT " + key + " FROM " + table + " WHERE " + condition(next)
                    + " ORDER BY 1 LIMIT 2 OFFSET " + (rows - 1));
            if (keys.size() < 2) {
                tasks.add(next);
                return tasks;
            }
            String last = new BigInteger(keys.get(0)).toString();
            tasks.add(next.with(UP_TO, last));
            next = next.with(ABOVE, last);
        }
    }

    static long bytes(Data task) {
        return task.number("bytes");
    }

    String condition(Data task) {
        return task.findText(ABOVE)
                        .map(bound -> key + " > " + new BigInteger(bound))
                        .orElse("1 = 1")
                + task.findText(UP_TO)
                        .map(bound -> " AND " + key + " <= " + new BigInteger(bound))
                        .orElse("");
    }
}
