package dev.millrace.records;

import dev.millrace.api.page.Field;
import java.util.List;

/** A parser of records that name their own members, so that columns can be added for new ones. Several threads use it at once. */
public interface ColumnFinder {
    /** Returns a column for each member of a good record that no column takes, and whose type the record shows. */
    List<Field> unusedIn(byte[] data, int from, int to);
}
