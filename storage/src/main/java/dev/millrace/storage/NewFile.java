package dev.millrace.storage;

import java.io.IOException;
import java.io.OutputStream;

/** A file that is being written. It has no buffer of its own. Closing it makes its bytes durable. */
public abstract class NewFile extends OutputStream {
    /** See {@link Store.Entry#identity()}. */
    public abstract String identity();

    /** Returns the number of bytes written so far. */
    public abstract long length();

    /** Whether an entry is this file. Where the store knows the exact length, that must match too. */
    public abstract boolean matches(Store.Entry entry);

    /** Releases the file at once, without making it durable. */
    public abstract void abandon() throws IOException;

    @Override
    public abstract void write(byte[] bytes, int from, int length) throws IOException;

    @Override
    public void write(int value) throws IOException {
        write(new byte[] {(byte) value}, 0, 1);
    }
}
