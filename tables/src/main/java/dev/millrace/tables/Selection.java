package dev.millrace.tables;

import dev.millrace.api.page.Page;
import java.util.Arrays;

/** Some rows of a page, by their indexes in ascending order. */
@SuppressWarnings("ArrayRecordComponent") // Never compared.
public record Selection(Page all, int[] rows) {
    int size() {
        return rows.length;
    }

    /** Returns {@code [from, to)} of the selected rows as a page. */
    Page page(int from, int to) {
        return to - from == all.size()
                ? all
                : all.pick(to - from == rows.length ? rows : Arrays.copyOfRange(rows, from, to));
    }
}
