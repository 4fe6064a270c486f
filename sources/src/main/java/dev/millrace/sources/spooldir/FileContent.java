package dev.millrace.sources.spooldir;

import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import org.apache.avro.file.SeekableInput;

/** The first bytes of an open file, so that a reader is not misled by what is appended meanwhile. It does not own the file. */
final class FileContent extends InputStream implements SeekableInput {
    /** Java reads through a native buffer as large as the request, and keeps it. */
    private static final int MAX_READ = 1 << 20;

    private final FileChannel channel;
    private final long length;
    private long position;

    FileContent(FileChannel channel, long length) {
        this.channel = channel;
        this.length = length;
    }

    @Override
    public int read() throws IOException {
        byte[] one = new byte[1];
        return read(one, 0, 1) < 0 ? -1 : Byte.toUnsignedInt(one[0]);
    }

    @Override
    public int read(byte[] into, int from, int wanted) throws IOException {
        if (wanted > 0 && position >= length) {
            return -1;
        }
        int count =
                channel.read(ByteBuffer.wrap(into, from, Math.min(MAX_READ, Math.min(wanted, available()))), position);
        position += Math.max(0, count);
        return count;
    }

    @Override
    public int available() {
        return (int) Math.min(Integer.MAX_VALUE, Math.max(0, length - position));
    }

    @Override
    public long skip(long count) {
        long skipped = Math.max(0, Math.min(count, length - position));
        position += skipped;
        return skipped;
    }

    @Override
    public void seek(long to) {
        position = to;
    }

    @Override
    public long tell() {
        return position;
    }

    @Override
    public long length() {
        return length;
    }
}
