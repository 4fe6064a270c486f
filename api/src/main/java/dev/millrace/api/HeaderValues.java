package dev.millrace.api;

import static java.util.Objects.requireNonNull;

import java.util.Arrays;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The values of one header for the events of a batch. A value is {@link RawText}, so it can hold any bytes. Instances
 * are immutable; the factories take ownership of their arrays.
 */
public abstract class HeaderValues {
    /** The result of {@link #number} for a value that is missing or is not an integer. */
    public static final long NO_NUMBER = Long.MIN_VALUE;

    /** A header that no event has. */
    public static final HeaderValues ABSENT = new Shared(null);

    /** A header is stored sparsely if fewer than one in this many events have it. */
    private static final int SPARSE_RATIO = 16;

    private HeaderValues() {}

    /** Returns a header that has the same value in all events. */
    public static HeaderValues of(String value) {
        return new Shared(value);
    }

    /** Returns a header with a number for each event, which is converted to text only on demand. */
    public static HeaderValues ofNumbers(long[] values) {
        return new Numbers(values, 0);
    }

    /** Returns a header with a text for each event. A null means that the event lacks the header. */
    public static HeaderValues ofTexts(@Nullable String[] values) {
        int present = 0;
        for (String value : values) {
            present += value == null ? 0 : 1;
        }
        if (present >= values.length / SPARSE_RATIO) {
            return new Texts(values, 0);
        }
        int[] events = IntStream.range(0, values.length)
                .filter(event -> values[event] != null)
                .toArray();
        return ofSparse(
                events,
                IntStream.of(events)
                        .mapToObj(event -> requireNonNull(values[event]))
                        .toArray(String[]::new));
    }

    /** Returns a header that only the listed events have. Their indexes must be in ascending order. */
    public static HeaderValues ofSparse(int[] events, String[] values) {
        return new Sparse(events, values, 0);
    }

    public abstract @Nullable String text(int event);

    public long number(int event) {
        return parse(text(event));
    }

    public boolean has(int event) {
        return text(event) != null;
    }

    /** Whether every event is known to have the same value. */
    public boolean isShared() {
        return this instanceof Shared;
    }

    /** Whether the values are held as numbers. */
    public boolean isNumeric() {
        return this instanceof Numbers;
    }

    /**
     * Returns whether only the events that have the header are stored, so that {@link #nextCandidate} skips the rest.
     */
    public boolean isSparse() {
        return this instanceof Sparse;
    }

    /** Returns the first index from {@code event} on that may have the header. It may be past the end of the batch. */
    public int nextCandidate(int event) {
        return event;
    }

    abstract HeaderValues skip(int events);

    /** Returns the values of the listed events. */
    HeaderValues pick(int[] events) {
        if (isShared()) {
            return this;
        }
        if (isNumeric()) {
            long[] numbers = new long[events.length];
            Arrays.setAll(numbers, i -> number(events[i]));
            return ofNumbers(numbers);
        }
        @Nullable String[] texts = new String[events.length];
        Arrays.<@Nullable String>setAll(texts, i -> text(events[i]));
        return ofTexts(texts);
    }

    private static long parse(@Nullable String text) {
        // Most headers are words, and an exception for each would be slow.
        if (text == null || text.isEmpty() || !Character.isDigit(text.charAt(text.length() - 1))) {
            return NO_NUMBER;
        }
        try {
            return Long.parseLong(text);
        } catch (NumberFormatException e) {
            return NO_NUMBER;
        }
    }

    private static final class Shared extends HeaderValues {
        private final @Nullable String value;
        private final long number;

        Shared(@Nullable String value) {
            this.value = value;
            this.number = parse(value);
        }

        @Override
        public @Nullable String text(int event) {
            return value;
        }

        @Override
        public long number(int event) {
            return number;
        }

        @Override
        HeaderValues skip(int events) {
            return this;
        }
    }

    private static final class Numbers extends HeaderValues {
        private final long[] values;
        private final int first;

        Numbers(long[] values, int first) {
            this.values = values;
            this.first = first;
        }

        @Override
        public String text(int event) {
            return Long.toString(number(event));
        }

        @Override
        public long number(int event) {
            return values[first + event];
        }

        @Override
        public boolean has(int event) {
            return true;
        }

        @Override
        HeaderValues skip(int events) {
            return new Numbers(values, first + events);
        }
    }

    private static final class Sparse extends HeaderValues {
        private final int[] events;
        private final String[] values;
        private final int first;

        Sparse(int[] events, String[] values, int first) {
            this.events = events;
            this.values = values;
            this.first = first;
        }

        @Override
        public @Nullable String text(int event) {
            int index = Arrays.binarySearch(events, first + event);
            return index < 0 ? null : values[index];
        }

        @Override
        public int nextCandidate(int event) {
            int index = Arrays.binarySearch(events, first + event);
            index = index < 0 ? -index - 1 : index;
            return index < events.length ? events[index] - first : Integer.MAX_VALUE;
        }

        @Override
        HeaderValues skip(int skipped) {
            return new Sparse(events, values, first + skipped);
        }
    }

    private static final class Texts extends HeaderValues {
        private final @Nullable String[] values;
        private final int first;

        Texts(@Nullable String[] values, int first) {
            this.values = values;
            this.first = first;
        }

        @Override
        public @Nullable String text(int event) {
            return values[first + event];
        }

        @Override
        HeaderValues skip(int events) {
            return new Texts(values, first + events);
        }
    }
}
