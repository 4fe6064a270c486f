package dev.millrace.records;

/** Says why a row cannot be read. It is caught for each row, so it has no stack trace. */
public final class BadValue extends RuntimeException {
    private static final int MAX_SHOWN = 80;

    public BadValue(String reason) {
        super(reason, null, false, false);
    }

    /** As in {@code "two" is not a whole number}. */
    public static BadValue of(Object value, String problem) {
        return new BadValue(quote(value.toString()) + " " + problem);
    }

    /** A value for a message: short, on one line, and unable to drive a terminal. */
    public static String quote(String value) {
        String shown = value.length() > MAX_SHOWN ? value.substring(0, MAX_SHOWN) + "..." : value;
        return '"' + shown.replaceAll("\\p{Cc}", "?") + '"';
    }

    public BadValue in(Field column) {
        return new BadValue("column " + column.name() + ": " + getMessage());
    }
}
