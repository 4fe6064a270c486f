package dev.millrace.api;

/**
 * The range of offsets in a replayable stream that a batch covers, even if interceptors have dropped its events.
 *
 * <p>A stream is a sequence whose offsets only grow: one life of a file, or one epoch of a Kafka partition. When a file
 * is truncated or an offset is reset, the source begins a stream with a new name.
 *
 * @param begin the offset at which the source began this stream
 * @param from the first offset that is covered
 * @param to the offset from which reading continues
 * @param note whatever the source needs to find the stream again; channels keep the newest
 */
public record Span(String stream, long begin, long from, long to, String note, Kind kind) {
    /** What a channel may assume about the stream. */
    public enum Kind {
        /** The bytes may be gone after a stop, as a rotated log is. */
        PERISHABLE,
        /** A server keeps the events, so a stopping channel need not save them. */
        RETAINED,
        /** The stream ends here and can never be read again, so its position may be forgotten. */
        LAST
    }

    public Span between(long newFrom, long newTo) {
        return new Span(stream, begin, newFrom, newTo, note, kind);
    }
}
