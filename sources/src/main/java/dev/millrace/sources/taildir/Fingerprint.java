package dev.millrace.sources.taildir;

import java.io.IOException;
import java.util.Arrays;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/** Identifies a text by two checksums: that of its first bytes, and that of the bytes just before an offset. */
record Fingerprint(long offset, int head, int tail) {
    static final int WINDOW = 512;

    static Fingerprint of(Content text, long offset) throws IOException {
        return new Fingerprint(offset, checksum(text.before(Math.min(WINDOW, offset))), checksum(text.before(offset)));
    }

    /** Whether bytes from the start of a file begin as this content does. */
    boolean hasHead(byte[] start) {
        int length = (int) Math.min(WINDOW, offset);
        return start.length >= length && checksum(Arrays.copyOf(start, length)) == head;
    }

    /** Returns the bytes before the offset if the text still matches this fingerprint, and null otherwise. */
    byte @Nullable [] verify(Content text) throws IOException {
        byte[] window = text.before(offset);
        boolean same = window.length == Math.min(WINDOW, offset) && checksum(window) == tail;
        return same && (offset <= WINDOW || hasHead(text.head())) ? window : null;
    }

    /**
     * Returns the fingerprint after more bytes. It uses the bytes that were read, since the file may have changed
     * since.
     */
    Fingerprint extend(byte[] window, byte[] data, int length) {
        long end = offset + length;
        int newHead = head;
        if (offset < WINDOW) {
            CRC32C start = new CRC32C();
            start.update(window);
            start.update(data, 0, Math.min(length, WINDOW - window.length));
            newHead = (int) start.getValue();
        }
        int fromData = Math.min(WINDOW, length);
        int fromWindow = Math.min(window.length, WINDOW - fromData);
        CRC32C last = new CRC32C();
        last.update(window, window.length - fromWindow, fromWindow);
        last.update(data, length - fromData, fromData);
        return new Fingerprint(end, newHead, (int) last.getValue());
    }

    private static int checksum(byte[] bytes) {
        CRC32C crc = new CRC32C();
        crc.update(bytes);
        return (int) crc.getValue();
    }
}
