package dev.millrace.iceberg.catalog;

import java.io.Closeable;
import java.io.IOException;
import java.io.OutputStream;
import org.apache.iceberg.io.PositionOutputStream;

/** A store's new file, as Iceberg writes it. Once it is closed, its bytes and its name are durable. */
public final class Writing extends PositionOutputStream {
    private final OutputStream out;
    private final Closeable syncName;
    private long position;
    private boolean closed;

    private final Closeable abandon;

    Writing(OutputStream out, Closeable syncName, Closeable abandon) {
        this.abandon = abandon;
        this.out = out;
        this.syncName = syncName;
    }

    @Override
    public long getPos() {
        return position;
    }

    @Override
    public void write(int value) throws IOException {
        out.write(value);
        position++;
    }

    @Override
    public void write(byte[] bytes, int from, int length) throws IOException {
        out.write(bytes, from, length);
        position += length;
    }

    @Override
    public void close() throws IOException {
        if (!closed) {
            closed = true;
            out.close();
            syncName.close();
        }
    }

    /** Releases the file at once, without making it durable. */
    public void abandon() throws IOException {
        closed = true;
        abandon.close();
    }
}
