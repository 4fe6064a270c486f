package dev.millrace.api.config;

import dev.millrace.api.page.BadValue;
import java.util.List;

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

    String noSuchType(String kind, String name, List<String> known) {
        String missing = (this == FLUME ? "Millrace has no " + kind + " of this type" : "Millrace has no such " + kind)
                + ". It has " + String.join(", ", known);
        if (name.contains(".")) {
            return missing + ". If it is a plugin, put its jar into plugins.d or --plugins-path";
        }
        String hint = Spelling.hint(name, known);
        if (this == FLUME || !hint.isEmpty()) {
            return missing + hint;
        }
        String artifact = "embulk-" + (kind.equals("guesser") ? "guess" : kind.equals("compression") ? "KIND" : kind)
                + "-" + name;
        return missing + ". If it is one of Embulk's plugins, fetch it with `millrace install GROUP:" + artifact
                + ":VERSION` or `millrace gem install " + artifact + "`";
    }
}
