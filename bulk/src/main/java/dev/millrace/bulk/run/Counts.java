package dev.millrace.bulk.run;

import dev.millrace.api.Numbers;
import java.util.Locale;

/** How many rows went where. Those that are neither written nor rejected were dropped by a filter. */
public record Counts(long read, long written, long rejected) {
    static final Counts NONE = new Counts(0, 0, 0);

    Counts plus(Counts more) {
        return new Counts(read + more.read, written + more.written, rejected + more.rejected);
    }

    @Override
    public String toString() {
        return String.format(
                Locale.ENGLISH, "%s read, %,d written, %,d rejected", Numbers.count(read, "row"), written, rejected);
    }
}
