package dev.millrace.sources.lines;

import dev.millrace.api.Batch;
import dev.millrace.api.BatchBuilder;
import java.io.IOException;
import java.time.Clock;
import java.util.Arrays;

/**
 * Turns a stream that arrives in pieces into batches of lines. It buffers no more than one line of the maximum length.
 */
public final class LineBuffer {
    /** Receives the lines in their order. */
    public interface Receiver {
        void lines(Batch lines) throws IOException;

        /** Gets a line that is over the limit, as one event for each piece. */
        void overlong(Batch piece, boolean isFirst) throws IOException;
    }

    private static final byte[] NOTHING = {};
    private static final byte[] LINE_FEED = {'\n'};

    private final int maxLength;
    private final Clock clock;
    private final Receiver receiver;
    private byte[] rest = NOTHING;
    private int restLength;
    private boolean inOverlong;

    /** Creates a buffer for lines of at most {@code maxLength} bytes, not counting the line feed. */
    public LineBuffer(int maxLength, Clock clock, Receiver receiver) {
        this.maxLength = maxLength;
        this.clock = clock;
        this.receiver = receiver;
    }

    /** The bytes of the unfinished line. */
    public int held() {
        return restLength;
    }

    public void add(byte[] piece, int length) throws IOException {
        int whole = Lines.endOfLastLine(piece, 0, length);
        if (whole > 0) {
            byte[] data = Arrays.copyOf(rest, restLength + whole);
            System.arraycopy(piece, 0, data, restLength, whole);
            clear();
            deliver(new Lines(data, 0, data.length).toBatch(clock.millis()));
        }
        int needed = restLength + length - whole;
        if (needed > rest.length) {
            rest = Arrays.copyOf(rest, Math.max(needed, Math.min(maxLength, rest.length * 2)));
        }
        System.arraycopy(piece, whole, rest, restLength, length - whole);
        restLength = needed;
        if (restLength > maxLength) {
            Batch start = new BatchBuilder().add(rest, 0, restLength).build(clock.millis());
            clear();
            receiver.overlong(start, !inOverlong);
            inOverlong = true;
        }
    }

    /** Ends the stream. Its last line needs no line feed. */
    public void end() throws IOException {
        if (restLength > 0) {
            add(LINE_FEED, 1);
        }
    }

    private void deliver(Batch lines) throws IOException {
        int from = 0;
        for (int i = 0; i <= lines.size(); i++) {
            if (i == lines.size() || inOverlong || lines.length(i) > maxLength) {
                if (i > from) {
                    receiver.lines(lines.slice(from, i));
                }
                if (i < lines.size() && lines.length(i) > 0) {
                    receiver.overlong(lines.slice(i, i + 1), !inOverlong);
                }
                inOverlong = false;
                from = i + 1;
            }
        }
    }

    private void clear() {
        rest = NOTHING;
        restLength = 0;
    }
}
