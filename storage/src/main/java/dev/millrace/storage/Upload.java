package dev.millrace.storage;

import java.io.IOException;
import java.io.OutputStream;

/** The buffered stream of a file that is being uploaded. Closing it ends the file, but may not wait for the store. */
public abstract class Upload extends OutputStream {
    /** Waits until all bytes of the closed file are durable. */
    public abstract PendingUpload await() throws IOException;

    @Override
    public abstract void write(byte[] bytes, int from, int length) throws IOException;

    @Override
    public void write(int value) throws IOException {
        write(new byte[] {(byte) value}, 0, 1);
    }
}
