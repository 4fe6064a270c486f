package dev.millrace.api.page;

import org.jspecify.annotations.Nullable;

/** Where the rows of a page came from. Each has a stretch {@code [from, to)} there. */
public interface Origin {
    /** The name of the file or the input. */
    String name();

    long line(int from);

    /** Null if the rows did not come as text. */
    byte @Nullable [] text(int from, int to);

    /** For rows that are only counted. A stretch begins at the row's index in its page. */
    record Counted(String name, long before) implements Origin {
        @Override
        public long line(int from) {
            return before + from + 1;
        }

        @Override
        public byte @Nullable [] text(int from, int to) {
            return null;
        }
    }
}
