package dev.millrace.databases;

import java.math.BigInteger;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;

/**
 * A range of a table's integer key.
 *
 * @param above the last key before the range, unless the range is the first
 * @param upTo the last key in the range, unless the range is the last
 */
record KeyRange(Optional<BigInteger> above, Optional<BigInteger> upTo) {
    static final KeyRange ALL = new KeyRange(Optional.empty(), Optional.empty());

    /** Returns the SQL condition for the range, given the key's quoted name. */
    String condition(String key) {
        return above.map(bound -> key + " > " + bound).orElse("1 = 1")
                + upTo.map(bound -> " AND " + key + " <= " + bound).orElse("");
    }

    /**
     * Returns the start of this range that has so many rows, or all of it if it has no more. It walks the key's index, so that ranges
     * have equally many rows however the keys are spread.
     */
    KeyRange head(Session session, String table, String key, long rows) throws SQLException {
        List<String> keys = session.query("SELECT " + key + " FROM " + table + " WHERE " + condition(key)
                + " ORDER BY 1 LIMIT 2 OFFSET " + (rows - 1));
        return keys.size() < 2 ? this : new KeyRange(above, Optional.of(new BigInteger(keys.get(0))));
    }

    /** Returns the range of all keys after this one, unless this one is the last. */
    Optional<KeyRange> rest() {
        return upTo.map(last -> new KeyRange(upTo, Optional.empty()));
    }
}
