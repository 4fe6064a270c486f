package dev.millrace.storage;

import java.io.IOException;

/**
 * A store in which one process can take a file away from another that is still writing it. That lets the agents of a group
 * keep commit records there. Such a store never reuses a file's identity, and renames atomically. A call about a file that
 * is not at its path throws {@link java.io.FileNotFoundException}, unless it says otherwise.
 */
public interface FencingStore extends TruncatingStore {
    /**
     * Takes a file away from its writer. Once this has returned true, the file holds every byte that was synced, its content
     * no longer changes, and each further sync of its writer fails. Several processes may call it at once.
     *
     * @return false if that is still under way, in which case the caller must call again
     */
    boolean fence(String path) throws IOException;

    /** Whether a file or folder belongs to another user than the one that the store acts as. A missing one does not. */
    default boolean belongsToAnotherUser(String path) throws IOException {
        return false;
    }

    /** Returns a path that leads to the file with this identity and to no other, or else the path at which it was seen. */
    default String pathByIdentity(String identity, String seenAt) {
        return seenAt;
    }
}
