package dev.millrace.api.config;

import dev.millrace.api.page.BadValue;

/** The rules in which Flume's properties files and Embulk's YAML files differ. {@link Settings} has all the others. */
enum Dialect {
    FLUME,
    EMBULK;

    boolean isSameType(String known, String given) {
        return this == FLUME ? known.equalsIgnoreCase(given) : known.equals(given);
    }

    /** Whether a text is one of the dialect's spellings of true or false. */
    boolean isBoolean(String text) {
        return text.matches(this == FLUME ? "(?i)true|false" : "(?i)true|yes|on|false|no|off");
    }

    boolean isTrue(String text) {
        return isBoolean(text) && text.matches("(?i)true|yes|on");
    }

    /** Formats a value to follow its key in a message. */
    String show(String value) {
        return this == FLUME ? " = " + value : " " + BadValue.quote(value);
    }

    String noSuchType(String kind) {
        return this == FLUME ? "Millrace has no " + kind + " of this type" : "Millrace has no such " + kind;
    }
}
