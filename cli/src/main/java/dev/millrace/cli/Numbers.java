package dev.millrace.cli;

import java.util.Locale;

/** Numbers as the commands print them. */
final class Numbers {
    private Numbers() {}

    /** Gives "1 file" or "1,200 files". */
    static String count(long count, String noun) {
        return number(count) + " " + noun + (count == 1 ? "" : "s");
    }

    static String number(long value) {
        return String.format(Locale.ENGLISH, "%,d", value);
    }
}
