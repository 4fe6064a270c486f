package dev.millrace.storage;

import java.io.IOException;

/** A file that is being written in a {@link TruncatingStore}, and can be made durable while it stays open. */
public abstract class TruncatableFile extends NewFile {
    /** The number of a file's last bytes that its fingerprint covers. */
    public static final int FINGERPRINT_BYTES = 128;

    /** Makes all written bytes durable and readable. */
    public abstract void sync() throws IOException;

    /** Starts in the background what {@link #sync} will wait for, so that the syncs of many files overlap. It promises nothing. */
    public void beginSync() {}

    /**
     * Returns the CRC-32C, in hex, of the last {@link #FINGERPRINT_BYTES} bytes written. It tells this file from a later one that
     * reuses its identity, as a local file often does the inode of a deleted one. It is empty in a store that never
     * reuses an identity.
     */
    public String fingerprint() {
        return "";
    }

    /**
     * Truncates this open file wherever another program has moved it, appends a trailer, and closes it. This has no
     * effect if the file was deleted.
     */
    public abstract void rollBack(long length, byte[] trailer) throws IOException;
}
