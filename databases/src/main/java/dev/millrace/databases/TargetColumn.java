package dev.millrace.databases;

import dev.millrace.records.time.TimePrinter;
import java.util.Locale;

/**
 * A column of the table that a load writes.
 *
 * @param definition its type, if the load makes the table
 * @param times the zone of a local time, and the format of a time in a text column
 */
record TargetColumn(String name, String definition, Kind kind, TimePrinter times) {
    /** What the server stores, as far as that changes how a value is sent. */
    enum Kind {
        TEXT,
        WHOLE,
        DATE,
        LOCAL_TIME,
        INSTANT,
        BINARY,
        OTHER;

        static Kind of(Dialect dialect, String typeName) {
            String type = typeName.toLowerCase(Locale.ROOT)
                    .replace("timestamp with time zone", "timestamptz")
                    .replaceFirst("[ (].*", "");
            if (dialect.isInstant(type)) {
                return INSTANT;
            }
            if (type.matches("timestamp|datetime|time")) {
                return LOCAL_TIME;
            }
            if (type.matches("(tiny|small|medium|big)?(int(eger|\\d)?|serial)")) {
                return WHOLE;
            }
            if (type.matches("(var)?binary|.*blob")) {
                return BINARY;
            }
            return type.equals("date") ? DATE : type.matches(".*(char(acter)?|text)") ? TEXT : OTHER;
        }
    }
}
