package dev.millrace.storage;

import java.io.IOException;
import java.io.OutputStream;

/** A file being written, without a buffer of its own. Closing it syncs it. */
public abstract class NewFile extends OutputStream {
    /** See {@link Store.Entry#identity()}. */
    public abstract String identity();

    /** The bytes written so far. */
    public abstract long length();

    /** Makes all written bytes durable and readable. */
    public abstract void sync() throws IOException;

    /** Lets go of the file at once, in whatever state it is. */
    public abstract void abandon() throws IOException;

    @Override
    public abstract void write(byte[] bytes, int from, int length) throws IOException;

    @Override
    public void write(int value) throws IOException {
        write(new byte[] {(byte) value}, 0, 1);
    }
}
