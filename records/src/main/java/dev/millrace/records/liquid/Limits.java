package dev.millrace.records.liquid;

/** Bounds on a template, so that a mistake ends in a message and not in a full heap or an endless run. */
enum Limits {
    DEPTH(100, "the template nests more than 100 levels deep; does it include itself?"),
    ITEMS(1_000_000, "a template may have 1,000,000 items in a list, and as many loop turns and includes in all"),
    TEXT(64 << 20, "a template may make 64 MiB of text at most"),
    DIGITS(1000, "a number may have 1,000 digits at most");

    private final int most;
    private final String message;

    Limits(int most, String message) {
        this.most = most;
        this.message = message;
    }

    void check(long size) {
        if (size > most) {
            throw new IllegalArgumentException(message);
        }
    }
}
