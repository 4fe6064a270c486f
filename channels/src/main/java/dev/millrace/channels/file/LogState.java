package dev.millrace.channels.file;

import dev.millrace.api.OffsetRanges;
import dev.millrace.api.Span;
import dev.millrace.api.sink.Progress;
import dev.millrace.channels.Encoding;
import dev.millrace.channels.PositionTable;
import dev.millrace.storage.Binary;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** The state that results from applying the records of the log in order. Not thread-safe. */
final class LogState {
    private final Map<String, Progress> progress = new LinkedHashMap<>();
    private final Map<String, LogRecord.Prepare> prepared = new LinkedHashMap<>();
    private PositionTable positions = new PositionTable();
    private OffsetRanges delivered = new OffsetRanges(0);
    private long sequence;
    private long nextEvent;

    /** The sequence number of the last record. */
    long sequence() {
        return sequence;
    }

    /** The number that the next event will get. */
    long nextEvent() {
        return nextEvent;
    }

    /** The numbers of the events that sinks have committed. */
    OffsetRanges delivered() {
        return delivered;
    }

    PositionTable positions() {
        return positions;
    }

    Map<String, Progress> progress() {
        return progress;
    }

    List<LogRecord.Prepare> prepared() {
        return List.copyOf(prepared.values());
    }

    /** Returns a new map of the progress of the prepared transactions, by sink. */
    Map<String, Progress> preparedProgress() {
        Map<String, Progress> bySink = new LinkedHashMap<>();
        prepared.forEach((sink, prepare) -> bySink.put(sink, prepare.progress()));
        return bySink;
    }

    /** Counts the undelivered events. */
    long backlog() {
        return delivered.countMissing(0, nextEvent);
    }

    void apply(long recordSequence, LogRecord record) {
        sequence = recordSequence;
        if (record instanceof LogRecord.Events events) {
            nextEvent = events.first() + events.count();
            Span span = events.span();
            if (span != null) {
                positions.advance(events.source(), span);
            }
        } else if (record instanceof LogRecord.SourceAdded added) {
            positions.register(added.source(), added.positions());
        } else if (record instanceof LogRecord.SourceRemoved removed) {
            positions.unregister(removed.source());
        } else if (record instanceof LogRecord.Commit commit) {
            delivered = commit.delivered();
            // If damage has taken the records of delivered events, their numbers must still not be used again.
            skipTo(delivered.end());
            progress.put(commit.sink(), commit.progress());
            progress.remove(commit.sink(), Progress.NONE);
            if (commit.endsPrepared()) {
                prepared.remove(commit.sink());
            }
        } else if (record instanceof LogRecord.Prepare prepare) {
            skipTo(prepare.events().end());
            prepared.put(prepare.sink(), prepare);
        } else if (record instanceof LogRecord.Abort abort) {
            prepared.remove(abort.sink());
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
        positions.write(out);
        Binary.writeMap(out, progress, Encoding::writeProgress);
        Binary.writeList(out, prepared(), (to, prepare) -> prepare.writeFields(to));
    }

    static LogState read(DataInput in, int version) throws IOException {
        LogState state = new LogState();
        state.sequence = in.readLong();
        state.nextEvent = in.readLong();
        state.delivered = OffsetRanges.read(in);
        state.positions = PositionTable.read(in);
        state.progress.putAll(Binary.readMap(in, Encoding::readProgress));
        if (version > 1) {
            Binary.readList(in, LogRecord.Prepare::read)
                    .forEach(prepare -> state.prepared.put(prepare.sink(), prepare));
        }
        return state;
    }
}
