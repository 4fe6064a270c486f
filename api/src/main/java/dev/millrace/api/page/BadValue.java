package dev.millrace.api.page;

/** Signals that a row cannot be read. It may be thrown for every row, so it has no stack trace. */
public final class BadValue extends RuntimeException {
    private static final int MAX_SHOWN = 80;

    private final String summary;

    /** Use this constructor only for a reason that quotes no data. */
    public BadValue(String reason) {
        this(reason, reason);
    }

    /** The summary must be the reason without any of the data. */
    public BadValue(String reason, String summary) {
        super(reason, null, false, false);
        this.summary = summary;
    }

    /** Returns the reason without any of the data, so that it is safe to log. */
    public String summary() {
        return summary;
    }

    /** Creates a reason that quotes the value, as in {@code "two" is not a whole number}. */
    public static BadValue of(Object value, String problem) {
        return new BadValue(quote(value.toString()) + " " + problem, "the value " + problem);
    }

    /** Quotes a value for a message. It is shortened, and its control characters are replaced. */
    public static String quote(String value) {
        String shown = value.length() > MAX_SHOWN ? value.substring(0, MAX_SHOWN) + "..." : value;
        return '"' + shown.replaceAll("\\p{Cc}", "?") + '"';
    }

    public BadValue in(Field column) {
        return new BadValue(
                "column " + column.name() + ": " + getMessage(), "column " + column.name() + ": " + summary);
    }
}
