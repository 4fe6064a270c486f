package dev.millrace.api;

import java.util.Locale;

/** Numbers as messages give them. */
public final class Numbers {
    private Numbers() {}

    /** Gives "1 file" or "1,200 files". */
    public static String count(long count, String noun) {
        return number(count) + " " + noun + (count == 1 ? "" : "s");
    }

    /** Gives "1 file is" or "2 files are". */
    public static String count(long count, String noun, String singularVerb, String pluralVerb) {
        return count(count, noun) + " " + (count == 1 ? singularVerb : pluralVerb);
    }

    public static String number(long value) {
        return String.format(Locale.ENGLISH, "%,d", value);
    }
}
