package dev.millrace.api.page;

/** Says why a row cannot be read. It is caught for each row, so it has no stack trace. */
public final class BadValue extends RuntimeException {
    private static final int MAX_SHOWN = 80;

    private final String summary;

    /** For a reason that quotes no data. */
    public BadValue(String reason) {
        this(reason, reason);
    }

    /** The summary is the reason without any of the data. */
    public BadValue(String reason, String summary) {
        super(reason, null, false, false);
        this.summary = summary;
    }

    /** The reason without any of the data, which is fit for a log. */
    public String summary() {
        return summary;
    }

    /** As in {@code "two" is not a whole number}. */
    public static BadValue of(Object value, String problem) {
        return new BadValue(quote(value.toString()) + " " + problem, "the value " + problem);
    }

    /** A value for a message: short, on one line, and unable to drive a terminal. */
    public static String quote(String value) {
        String shown = value.length() > MAX_SHOWN ? value.substring(0, MAX_SHOWN) + "..." : value;
        return '"' + shown.replaceAll("\\p{Cc}", "?") + '"';
    }

    public BadValue in(Field column) {
        return new BadValue(
                "column " + column.name() + ": " + getMessage(), "column " + column.name() + ": " + summary);
    }
}
