package dev.millrace.sources.syslog;

import java.io.ByteArrayOutputStream;

/**
 * Splits a TCP stream into messages, as RFC 6587 describes. Each message has one of three framings.
 *
 * <ul>
 *   <li>An octet count precedes it. A number is a count only if a blank and a whole priority follow, as in {@code 42
 *       <13>}, since lines such as {@code 12 < 15} are text.
 *   <li>A line feed ends it.
 *   <li>A NUL ends it, as in Python's {@code SysLogHandler}. The NUL must be the last byte received, or be followed by
 *       the {@code <} of the next message. Any other NUL is part of the text.
 * </ul>
 */
final class SyslogFrames {
    private static final int MAX_COUNT_DIGITS = 9;
    private static final int MAX_PRIORITY_DIGITS = 3;

    /** Receives the messages in their order. */
    interface Receiver {
        void message(byte[] message);

        /** A piece of a message that is over the limit. */
        void overlong(byte[] piece);
    }

    private enum State {
        /** In the digits that may be an octet count. */
        COUNT,
        /** After those digits and a blank. */
        BLANK,
        /** After the bracket that may open a priority. */
        PRIORITY,
        COUNTED,
        LINE
    }

    private final int maxLength;
    private final Receiver receiver;
    private ByteArrayOutputStream held = new ByteArrayOutputStream();
    private State state = State.COUNT;
    private int count;
    private int digits;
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
                case COUNT, BLANK, PRIORITY -> decide(bytes, at);
                case COUNTED -> {
                    int length = Math.min(count, bytes.length - at);
                    count -= length;
                    take(bytes, at, length, count == 0);
                    yield at + length;
                }
                case LINE -> {
                    int end = indexOfEnd(bytes, at);
                    take(bytes, at, (end < 0 ? bytes.length : end) - at, end >= 0);
                    yield end < 0 ? bytes.length : end + 1;
                }
            };
        }
    }

    private static int indexOfEnd(byte[] bytes, int from) {
        for (int at = from; at < bytes.length; at++) {
            if (bytes[at] == '\n' || (bytes[at] == 0 && (at + 1 == bytes.length || bytes[at + 1] == '<'))) {
                return at;
            }
        }
        return -1;
    }

    /** Reads one byte of a message whose framing is not known yet, and returns where to go on. */
    private int decide(byte[] bytes, int at) {
        byte next = bytes[at];
        boolean isDigit = next >= '0' && next <= '9';
        if (state == State.COUNT && isDigit && digits < MAX_COUNT_DIGITS) {
            count = count * 10 + (next - '0');
            digits++;
        } else if (state == State.COUNT && next == ' ' && count > 0) {
            state = State.BLANK;
        } else if (state == State.BLANK && next == '<') {
            state = State.PRIORITY;
            digits = 0;
        } else if (state == State.PRIORITY && isDigit && digits < MAX_PRIORITY_DIGITS) {
            digits++;
        } else if (state == State.PRIORITY && next == '>' && digits > 0 && count >= digits + "<>".length()) {
            beginCounted();
            return at;
        } else {
            state = State.LINE;
            return at;
        }
        held.write(next);
        return at + 1;
    }

    /** Drops the count from what is held. The bracket and the digits of the priority belong to the message. */
    private void beginCounted() {
        byte[] prefix = held.toByteArray();
        int kept = 1 + digits;
        held.reset();
        held.write(prefix, prefix.length - kept, kept);
        count -= kept;
        state = State.COUNTED;
    }

    /** Ends the stream. Its last message needs no line feed. */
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
            state = State.COUNT;
            count = 0;
            digits = 0;
            overlong = false;
        }
    }
}
