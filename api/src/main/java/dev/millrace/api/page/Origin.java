package dev.millrace.api.page;

import org.jspecify.annotations.Nullable;

/** The input that the rows of a page were read from. Each row occupies a range {@code [from, to)} of it. */
public interface Origin {
    /** Returns the name of the file or the input. */
    String name();

    long line(int from);

    /** Returns the original text of a range, or null if the input is not text. */
    byte @Nullable [] text(int from, int to);

    /** An input without text, such as a database. The range of a row starts at the row's index in its page. */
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
