package dev.millrace.storage;

import java.io.IOException;

/**
 * A store in which a file can be committed bit by bit. The writer syncs the open file and records its length. After a
 * crash, recovery truncates the file to that length, and appends the trailer that its format needs.
 */
public interface TruncatingStore extends StagingStore {
    @Override
    TruncatableFile create(String path) throws IOException;

    /** Works like {@link #publish}, but on any file, including one that is still open. */
    boolean rename(String from, String to) throws IOException;

    @Override
    default boolean publish(String staged, String target) throws IOException {
        return rename(staged, target);
    }

    /**
     * Takes a file over from a writer that may have died, and truncates it to at most that length.
     *
     * @return false if lease recovery or the truncation is still under way, in which case the caller must call again
     */
    boolean truncate(String path, long length) throws IOException;

    /** Appends a few bytes to a closed file, durably. */
    void append(String path, byte[] bytes) throws IOException;

    /** Fails if the server does not support truncation in this folder. The check changes nothing. */
    default void checkTruncate(String folder) throws IOException {}
}
