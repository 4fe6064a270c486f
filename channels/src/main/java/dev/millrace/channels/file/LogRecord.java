package dev.millrace.channels.file;

import dev.millrace.api.Position;
import dev.millrace.api.Span;
import dev.millrace.api.sink.Progress;
import dev.millrace.channels.Encoding;
import dev.millrace.channels.OffsetRanges;
import dev.millrace.storage.Binary;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What a record of the log says. In a record of events, their headers, bodies and offsets follow. */
sealed interface LogRecord {
    byte HEADER = 1;
    byte EVENTS = 2;
    byte ADOPTION = 3;
    byte COMMIT = 4;
    byte DEPARTURE = 5;

    void write(DataOutput out) throws IOException;

    static LogRecord read(DataInput in) throws IOException {
        byte kind = in.readByte();
        return switch (kind) {
            case HEADER -> new Header(LogState.read(in));
            case EVENTS -> new Events(in.readLong(), in.readInt(), Binary.readText(in), Encoding.readSpan(in));
            case ADOPTION ->
                new Adoption(
                        Binary.readText(in),
                        Binary.readList(
                                in,
                                from -> new Position(
                                        Binary.readText(from),
                                        from.readLong(),
                                        from.readLong(),
                                        Binary.readText(from))));
            case DEPARTURE -> new Departure(Binary.readText(in));
            case COMMIT -> new Commit(Binary.readText(in), Encoding.readProgress(in), OffsetRanges.read(in));
            default ->
                throw new IOException(
                        "a later release wrote this channel (record type " + kind + "); use that release");
        };
    }

    /** The first record of a segment: the state before it. */
    record Header(LogState state) implements LogRecord {
        @Override
        public void write(DataOutput out) throws IOException {
            out.writeByte(HEADER);
            state.write(out);
        }
    }

    /** Events together with their source's position, so that neither survives without the other. */
    record Events(
            long first, int count, String source, @Nullable Span span) implements LogRecord {
        @Override
        public void write(DataOutput out) throws IOException {
            out.writeByte(EVENTS);
            out.writeLong(first);
            out.writeInt(count);
            Binary.writeText(out, source);
            Encoding.writeSpan(out, span);
        }
    }

    /** Where a source that is new to the channel begins. */
    record Adoption(String source, List<Position> positions) implements LogRecord {
        @Override
        public void write(DataOutput out) throws IOException {
            out.writeByte(ADOPTION);
            Binary.writeText(out, source);
            Binary.writeList(out, positions, (to, position) -> {
                Binary.writeText(to, position.stream());
                to.writeLong(position.begin());
                to.writeLong(position.offset());
                Binary.writeText(to, position.note());
            });
        }
    }

    /**
     * A sink's takes together with its progress.
     *
     * @param delivered all events that any sink has committed, so that losing an earlier commit costs nothing
     */
    record Commit(String sink, Progress progress, OffsetRanges delivered) implements LogRecord {
        @Override
        public void write(DataOutput out) throws IOException {
            out.writeByte(COMMIT);
            Binary.writeText(out, sink);
            Encoding.writeProgress(out, progress);
            delivered.write(out);
        }
    }

    /** A source no longer feeds the channel. */
    record Departure(String source) implements LogRecord {
        @Override
        public void write(DataOutput out) throws IOException {
            out.writeByte(DEPARTURE);
            Binary.writeText(out, source);
        }
    }
}
