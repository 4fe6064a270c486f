package dev.millrace.channels.file;

import static java.util.Objects.requireNonNull;

import dev.millrace.api.Batch;
import dev.millrace.api.OffsetRanges;
import dev.millrace.api.Position;
import dev.millrace.api.Span;
import dev.millrace.api.sink.Progress;
import dev.millrace.channels.BufferedBatch;
import dev.millrace.channels.Encoding;
import dev.millrace.storage.Binary;
import java.io.ByteArrayOutputStream;
import java.io.DataInput;
import java.io.DataInputStream;
import java.io.DataOutput;
import java.io.DataOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A record of the log. Its first byte is its type; {@code docs/formats.md} has the layouts. */
sealed interface LogRecord {
    byte HEADER = 1;
    byte EVENTS = 2;
    byte SOURCE_ADDED = 3;
    byte COMMIT = 4;
    byte SOURCE_REMOVED = 5;
    byte PREPARE = 6;
    byte COMMIT_PREPARED = 7;
    byte ABORT = 8;
    byte HEADER_2 = 9;

    /** Writes the type and the fields. */
    void write(DataOutput out) throws IOException;

    /** Returns the whole record as buffers to be written one after another. */
    default List<ByteBuffer> encode() throws IOException {
        return List.of(fields(this));
    }

    private static ByteBuffer fields(LogRecord record) throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        record.write(new DataOutputStream(bytes));
        return ByteBuffer.wrap(bytes.toByteArray());
    }

    /** Reads the type and the fields. For {@link Events} it stops before the batch, which recovery does not need. */
    static LogRecord read(DataInput in) throws IOException {
        byte type = in.readByte();
        return switch (type) {
            case HEADER, HEADER_2 -> new Header(LogState.read(in, type == HEADER ? 1 : 2));
            case EVENTS -> new Events(in.readLong(), in.readInt(), Binary.readText(in), Encoding.readSpan(in), null);
            case SOURCE_ADDED -> new SourceAdded(Binary.readText(in), Binary.readList(in, LogRecord::readPosition));
            case SOURCE_REMOVED -> new SourceRemoved(Binary.readText(in));
            case COMMIT, COMMIT_PREPARED ->
                new Commit(
                        Binary.readText(in), Encoding.readProgress(in), OffsetRanges.read(in), type == COMMIT_PREPARED);
            case PREPARE -> Prepare.read(in);
            case ABORT -> new Abort(Binary.readText(in));
            default ->
                throw new IOException(
                        "a later release wrote this channel (record type " + type + "); use that release");
        };
    }

    private static Position readPosition(DataInput in) throws IOException {
        return new Position(Binary.readText(in), in.readLong(), in.readLong(), Binary.readText(in));
    }

    /** The first record of each segment: a snapshot of the state that all earlier records add up to. */
    record Header(LogState state) implements LogRecord {
        @Override
        public void write(DataOutput out) throws IOException {
            out.writeByte(HEADER_2);
            state.write(out);
        }
    }

    /**
     * A batch together with the span by which it advances its source's position, so that neither survives without the other.
     *
     * @param first the number of its first event
     * @param batch null in a record that was read back; see {@link #readBatch}
     */
    record Events(
            long first,
            int count,
            String source,
            @Nullable Span span,
            @Nullable Batch batch) implements LogRecord {
        static Events of(BufferedBatch put) {
            return new Events(put.number(), put.size(), put.source(), put.span(), put.batch());
        }

        @Override
        public void write(DataOutput out) throws IOException {
            out.writeByte(EVENTS);
            out.writeLong(first);
            out.writeInt(count);
            Binary.writeText(out, source);
            Encoding.writeSpan(out, span);
            Encoding.writeEventsWithoutBodies(out, requireNonNull(batch));
        }

        /** Appends the bodies, without copying them, and the offsets. */
        @Override
        public List<ByteBuffer> encode() throws IOException {
            Batch events = requireNonNull(batch);
            return List.of(
                    fields(this),
                    ByteBuffer.wrap(events.data(), events.start(0), events.bytes()),
                    span == null ? ByteBuffer.allocate(0) : StoredOffsets.encode(events, span));
        }

        /** Reads the batch from the stream from which {@link LogRecord#read} has just read this record. */
        BufferedBatch readBatch(DataInputStream in) throws IOException {
            Batch events = Encoding.readEvents(in);
            return new BufferedBatch(source, span == null ? events : StoredOffsets.restore(events, span, in), first);
        }
    }

    /**
     * A sink's commit: the events that it delivered together with its progress.
     *
     * @param delivered all events that any sink has committed so far, so that damage to an earlier commit repeats none
     * @param endsPrepared whether it commits the sink's prepared transaction
     */
    record Commit(String sink, Progress progress, OffsetRanges delivered, boolean endsPrepared) implements LogRecord {
        @Override
        public void write(DataOutput out) throws IOException {
            out.writeByte(endsPrepared ? COMMIT_PREPARED : COMMIT);
            Binary.writeText(out, sink);
            Encoding.writeProgress(out, progress);
            delivered.write(out);
        }
    }

    /** The events with these numbers belong to a sink until it commits or aborts them. */
    record Prepare(String sink, Progress progress, OffsetRanges events) implements LogRecord {
        @Override
        public void write(DataOutput out) throws IOException {
            out.writeByte(PREPARE);
            writeFields(out);
        }

        void writeFields(DataOutput out) throws IOException {
            Binary.writeText(out, sink);
            Encoding.writeProgress(out, progress);
            events.write(out);
        }

        static Prepare read(DataInput in) throws IOException {
            return new Prepare(Binary.readText(in), Encoding.readProgress(in), OffsetRanges.read(in));
        }
    }

    /** A sink's prepared events are offered again. */
    record Abort(String sink) implements LogRecord {
        @Override
        public void write(DataOutput out) throws IOException {
            out.writeByte(ABORT);
            Binary.writeText(out, sink);
        }
    }

    /** A source begins to feed the channel, at these positions. */
    record SourceAdded(String source, List<Position> positions) implements LogRecord {
        @Override
        public void write(DataOutput out) throws IOException {
            out.writeByte(SOURCE_ADDED);
            Binary.writeText(out, source);
            Binary.writeList(out, positions, (to, position) -> {
                Binary.writeText(to, position.stream());
                to.writeLong(position.begin());
                to.writeLong(position.offset());
                Binary.writeText(to, position.note());
            });
        }
    }

    /** A source no longer feeds the channel. */
    record SourceRemoved(String source) implements LogRecord {
        @Override
        public void write(DataOutput out) throws IOException {
            out.writeByte(SOURCE_REMOVED);
            Binary.writeText(out, source);
        }
    }
}
