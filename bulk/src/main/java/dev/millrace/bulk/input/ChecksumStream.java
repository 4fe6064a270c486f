package dev.millrace.bulk.input;

import java.io.IOException;
import java.io.InputStream;
import java.util.HexFormat;
import java.util.zip.CRC32C;

/**
 * Counts and checksums the bytes of a file as they are read. The first end of the file is final, even if the file grows,
 * so that every layer above sees the same bytes.
 */
final class ChecksumStream extends InputStream {
    private static final int BUFFER = 64 << 10;

    private final InputStream in;
    private final long prefix;
    private final CRC32C crc = new CRC32C();
    private String prefixChecksum;
    private long size;
    private boolean ended;

    /** The checksum of the first {@code prefix} bytes is kept apart. */
    ChecksumStream(InputStream in, long prefix) {
        this.in = in;
        this.prefix = prefix;
        prefixChecksum = prefix == 0 ? checksum() : LoadedFile.UNKNOWN;
    }

    @Override
    public int read() throws IOException {
        byte[] one = new byte[1];
        return read(one, 0, 1) < 0 ? -1 : one[0] & 0xff;
    }

    @Override
    public int read(byte[] into, int from, int length) throws IOException {
        int count = ended ? -1 : in.read(into, from, size < prefix ? (int) Math.min(length, prefix - size) : length);
        if (count < 0) {
            ended = true;
            return count;
        }
        crc.update(into, from, count);
        size += count;
        if (size == prefix) {
            prefixChecksum = checksum();
        }
        return count;
    }

    /** Reads on until that many bytes have been read in all, or the file ends. */
    void readUpTo(long total) throws IOException {
        byte[] buffer = new byte[BUFFER];
        while (!ended && size < total) {
            read(buffer, 0, (int) Math.min(BUFFER, total - size));
        }
    }

    long size() {
        return size;
    }

    String checksum() {
        return HexFormat.of().toHexDigits((int) crc.getValue());
    }

    /** Returns the checksum of the prefix, or {@link LoadedFile#UNKNOWN} until all of it has been read. */
    String prefixChecksum() {
        return prefixChecksum;
    }

    /** Whether the file has grown since its end was read. */
    boolean hasGrown() throws IOException {
        return in.read() >= 0;
    }

    @Override
    public void close() throws IOException {
        in.close();
    }
}
