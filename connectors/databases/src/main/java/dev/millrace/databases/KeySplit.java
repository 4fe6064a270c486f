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

    /** Makes a task for each range. */
    List<Data> tasks(Session session, String table, int columns, long taskBytes) throws SQLException {
        long rows = Math.max(1, taskBytes / ((long) VALUE_BYTES * columns));
        List<Data> tasks = new ArrayList<>();
        for (Optional<KeyRange> rest = Optional.of(KeyRange.ALL); rest.isPresent(); ) {
            KeyRange range = rest.get().head(session, table, key, rows);
            tasks.add(withBound(
                    withBound(Data.NONE.with("bytes", taskBytes), ABOVE, range.above()), UP_TO, range.upTo()));
            rest = range.rest();
        }
        return tasks;
    }

    private static Data withBound(Data task, String name, Optional<BigInteger> bound) {
        return bound.map(value -> task.with(name, value.toString())).orElse(task);
    }

    static long bytes(Data task) {
        return task.number("bytes");
    }

    String condition(Data task) {
        return new KeyRange(
                        task.findText(ABOVE).map(BigInteger::new),
                        task.findText(UP_TO).map(BigInteger::new))
                .condition(key);
    }
}
