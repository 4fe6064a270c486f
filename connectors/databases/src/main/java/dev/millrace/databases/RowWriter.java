package dev.millrace.databases;

import dev.millrace.api.page.Page;
import dev.millrace.api.page.PageWriter;
import java.io.IOException;
import java.util.List;

/**
 * Sends the pages of one task into a table, in the two steps of a {@link PageWriter}. A row that the server refuses ends
 * the task with a {@link dev.millrace.api.page.BadDataException} that names its source and line.
 */
interface RowWriter {
    /**
     * The table that takes the rows: the target, or a staging table for it.
     *
     * @param names its names for the columns
     */
    record Destination(Session session, Target target, String name, List<String> names, List<TargetColumn> columns) {
        /** Returns {@code table (columns)}, as INSERT and COPY take it. */
        String sql() {
            return session.table(name) + " (" + columnList() + ")";
        }

        /** The columns of a staging table are never quoted, so a database may keep their names in either case. */
        String columnList() {
            return name.equals(target.name()) ? session.quoteAll(names) : String.join(", ", names);
        }
    }

    /** Takes a page, and the line of its source for each row. */
    PageWriter.Step encode(Page page, long[] lines) throws IOException;

    void finish() throws IOException;
}
