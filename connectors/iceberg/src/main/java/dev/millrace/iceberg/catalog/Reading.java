package dev.millrace.iceberg.catalog;

import dev.millrace.api.load.SeekableStream;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import org.apache.iceberg.io.SeekableInputStream;

/** A store's open file, as Iceberg reads it. Its readers ask for single bytes too, so it has a buffer. */
final class Reading extends SeekableInputStream {
    private final SeekableStream file;
    private InputStream buffered;
    private long position;

    Reading(SeekableStream file) {
        this.file = file;
        buffered = new BufferedInputStream(file);
    }

    @Override
    public long getPos() {
        return position;
    }

    @Override
    public void seek(long target) throws IOException {
        if (target != position) {
            file.seek(target);
            buffered = new BufferedInputStream(file);
            position = target;
        }
    }

    @Override
    public int read() throws IOException {
        int next = buffered.read();
        position += next < 0 ? 0 : 1;
        return next;
    }

    @Override
    public int read(byte[] into, int from, int length) throws IOException {
        int count = buffered.read(into, from, length);
        position += Math.max(0, count);
        return count;
    }

    @Override
    public void close() throws IOException {
        file.close();
    }
}
