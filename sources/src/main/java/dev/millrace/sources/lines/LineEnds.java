package dev.millrace.sources.lines;

/** Turns CR and CRLF into LF in a stream that arrives in pieces, as Flume does where it reads with {@code readLine}. */
public final class LineEnds {
    private boolean afterReturn;

    /** Changes the first bytes of the next piece in place, and returns how many are left. */
    public int unify(byte[] piece, int length) {
        int kept = 0;
        for (int i = 0; i < length; i++) {
            byte next = piece[i];
            if (next != '\n' || !afterReturn) {
                piece[kept++] = next == '\r' ? (byte) '\n' : next;
            }
            afterReturn = next == '\r';
        }
        return kept;
    }
}
