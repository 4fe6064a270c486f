package dev.millrace.channels.file;

import dev.millrace.api.Span;
import dev.millrace.api.sink.Progress;
import dev.millrace.channels.Encoding;
import dev.millrace.channels.OffsetRanges;
import dev.millrace.channels.PositionTable;
import dev.millrace.storage.Binary;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.Map;

/** What the records of a log add up to. Each segment begins with a copy, so recovery reads only the last one. */
final class LogState {
    private final PositionTable ledger;
    private final Map<String, Progress> progress;
    private OffsetRanges delivered;
    private long sequence;
    private long nextEvent;

    LogState() {
        this(0, 0, new OffsetRanges(0), new PositionTable(), new LinkedHashMap<>());
    }

    private LogState(
            long sequence,
            long nextEvent,
            OffsetRanges delivered,
            PositionTable ledger,
            Map<String, Progress> progress) {
        this.sequence = sequence;
        this.nextEvent = nextEvent;
        this.delivered = delivered;
        this.ledger = ledger;
        this.progress = progress;
    }

    /** The number of the last record. */
    long sequence() {
        return sequence;
    }

    /** Events are numbered from 0 in the order in which they are written. */
    long nextEvent() {
        return nextEvent;
    }

    OffsetRanges delivered() {
        return delivered;
    }

    PositionTable ledger() {
        return ledger;
    }

    Map<String, Progress> progress() {
        return progress;
    }

    long backlog() {
        return nextEvent - delivered.low() - delivered.countAbove();
    }

    void apply(long recordSequence, LogRecord record) {
        sequence = recordSequence;
        if (record instanceof LogRecord.Events events) {
            nextEvent = events.first() + events.count();
            Span span = events.span();
            if (span != null) {
                ledger.advance(events.source(), span);
            }
        } else if (record instanceof LogRecord.Adoption adoption) {
            ledger.adopt(adoption.source(), adoption.positions());
        } else if (record instanceof LogRecord.Departure departure) {
            ledger.forget(departure.source());
        } else if (record instanceof LogRecord.Commit commit) {
            delivered = commit.delivered();
            // The records of these events may have been lost to damage.
            skipTo(delivered.end());
            progress.put(commit.sink(), commit.progress());
            progress.remove(commit.sink(), Progress.NONE);
        }
    }

    /** Makes sure that no event number below this one is given out again. */
    void skipTo(long event) {
        nextEvent = Math.max(nextEvent, event);
    }

    void write(DataOutput out) throws IOException {
        out.writeLong(sequence);
        out.writeLong(nextEvent);
        delivered.write(out);
        ledger.write(out);
        Binary.writeMap(out, progress, Encoding::writeProgress);
    }

    static LogState read(DataInput in) throws IOException {
        return new LogState(
                in.readLong(),
                in.readLong(),
                OffsetRanges.read(in),
                PositionTable.read(in),
                Binary.readMap(in, Encoding::readProgress));
    }
}
