package dev.millrace.channels.file;

import dev.millrace.api.Span;
import dev.millrace.api.sink.Progress;
import dev.millrace.channels.Encoding;
import dev.millrace.channels.Ledger;
import dev.millrace.channels.Ranges;
import dev.millrace.storage.Binary;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.Map;

/** What the records of a log add up to. Each segment begins with a copy, so recovery reads only the last one. */
final class LogState {
    private final Ledger ledger;
    private final Map<String, Progress> progress;
    private Ranges delivered;
    private long sequence;
    private long nextEvent;

    LogState() {
        this(0, 0, new Ranges(0), new Ledger(), new LinkedHashMap<>());
    }

    private LogState(long sequence, long nextEvent, Ranges delivered, Ledger ledger, Map<String, Progress> progress) {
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

    Ranges delivered() {
        return delivered;
    }

    Ledger ledger() {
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
                Ranges.read(in),
                Ledger.read(in),
                Binary.readMap(in, Encoding::readProgress));
    }
}
