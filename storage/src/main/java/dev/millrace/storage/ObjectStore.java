package dev.millrace.storage;

import java.io.IOException;
import java.util.Optional;

/** A store whose files appear whole, and that can replace a small one on the condition that it has not changed. */
public interface ObjectStore extends UploadStore {
    /** The content of a file, and a tag that changes with it. */
    @SuppressWarnings("ArrayRecordComponent") // Never compared.
    record Version(byte[] bytes, String tag) {}

    Optional<Version> readVersion(String path) throws IOException;

    /**
     * Writes a file if it still has a tag or, for no tag, if it does not exist.
     *
     * @return false if the condition did not hold. The write may have taken effect all the same, in an attempt whose answer was lost.
     */
    boolean writeIf(String path, Optional<String> tag, byte[] bytes) throws IOException;

    /** Whether the server checks the conditions of {@link #writeIf}. Some ignore them. It tries with a file in this folder. */
    boolean checksConditions(String folder) throws IOException;
}
