package dev.millrace.storage;

import java.io.IOException;

/** A file that is being written in a {@link TruncatingStore}, and can be made durable while it stays open. */
public abstract class TruncatableFile extends NewFile {
    /** Makes all written bytes durable and readable. */
    public abstract void sync() throws IOException;

    /**
     * Returns a checksum that tells this file, at its present length, from a later file that reuses its identity. It is
     * empty in a store that never reuses an identity. See {@link TruncatingStore#hasFingerprint}.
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
