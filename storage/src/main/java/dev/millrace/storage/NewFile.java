package dev.millrace.storage;

import java.io.IOException;
import java.io.OutputStream;

/** A file being written, without a buffer of its own. Closing it syncs it. */
public abstract class NewFile extends OutputStream {
    /** See {@link Store.Entry#identity()}. */
    public abstract String identity();

    /**
     * Tells this file, at its present length, from a later one that is given its identity. It is empty where identities
     * are never used again. See {@link Store#hasFingerprint}.
     */
    public String fingerprint() {
        return "";
    }

    /** The bytes written so far. */
    public abstract long length();

    /** Makes all written bytes durable and readable. */
    public abstract void sync() throws IOException;

    /** Whether an entry is this file. Where the file system knows the exact length, that must match too. */
    public abstract boolean matches(Store.Entry entry);

    /**
     * Ends an open file that something else has moved: truncates it in its new place, and appends a trailer. This has no
     * effect if the file was deleted.
     */
    public abstract void rollBack(long length, byte[] trailer) throws IOException;

    /** Lets go of the file at once, in whatever state it is. */
    public abstract void abandon() throws IOException;

    @Override
    public abstract void write(byte[] bytes, int from, int length) throws IOException;

    @Override
    public void write(int value) throws IOException {
        write(new byte[] {(byte) value}, 0, 1);
    }
}
