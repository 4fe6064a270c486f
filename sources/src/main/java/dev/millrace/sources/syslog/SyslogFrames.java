package dev.millrace.sources.syslog;

import dev.millrace.sources.lines.Lines;
import java.io.ByteArrayOutputStream;

/** Splits a TCP stream into messages. Each is either {@code LENGTH <message} or ends with a line feed (RFC 6587). */
final class SyslogFrames {
    private static final int MAX_DIGITS = 9;

    /** Receives the messages in their order. */
    interface Receiver {
        void message(byte[] message);

        /** A piece of a message that is over the limit. */
        void overlong(byte[] piece);
    }

    private enum State {
        /** Only digits so far, then perhaps a blank. */
        UNDECIDED,
        COUNTED,
        LINE
    }

    private final int maxLength;
    private final Receiver receiver;
    private ByteArrayOutputStream held = new ByteArrayOutputStream();
    private State state = State.UNDECIDED;
    private int count;
    private boolean blankSeen;
    private boolean overlong;

    SyslogFrames(int maxLength, Receiver receiver) {
        this.maxLength = maxLength;
        this.receiver = receiver;
    }

    int held() {
        return held.size();
    }

    void add(byte[] bytes) {
        for (int at = 0; at < bytes.length; ) {
            at = switch (state) {
                case UNDECIDED -> decide(bytes, at);
                case COUNTED -> {
                    int length = Math.min(count, bytes.length - at);
                    count -= length;
                    take(bytes, at, length, count == 0);
                    yield at + length;
                }
                case LINE -> {
                    int end = Lines.indexOfLineFeed(bytes, at, bytes.length);
                    take(bytes, at, (end < 0 ? bytes.length : end) - at, end >= 0);
                    yield end < 0 ? bytes.length : end + 1;
                }
            };
        }
    }

    private int decide(byte[] bytes, int at) {
        byte next = bytes[at];
        if (!blankSeen && next >= '0' && next <= '9' && held.size() < MAX_DIGITS) {
            count = count * 10 + (next - '0');
        } else if (!blankSeen && next == ' ' && count > 0) {
            blankSeen = true;
        } else {
            state = blankSeen && next == '<' ? State.COUNTED : State.LINE;
            if (state == State.COUNTED) {
                held.reset();
            }
            return at;
        }
        held.write(next);
        return at + 1;
    }

    /** The stream has ended: a last message needs no line feed. */
    void end() {
        take(new byte[0], 0, 0, true);
    }

    private void take(byte[] bytes, int from, int length, boolean isEnd) {
        held.write(bytes, from, length);
        overlong |= held.size() > maxLength;
        if (isEnd || held.size() > maxLength) {
            byte[] message = held.toByteArray();
            held = new ByteArrayOutputStream();
            if (overlong) {
                receiver.overlong(message);
            } else {
                receiver.message(message);
            }
        }
        if (isEnd) {
            state = State.UNDECIDED;
            count = 0;
            blankSeen = false;
            overlong = false;
        }
    }
}
