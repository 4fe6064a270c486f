package dev.millrace.storage;

import java.io.IOException;

/**
 * A store that writes whole files. A writer stages a file under a {@linkplain #HIDDEN hidden} name, closes it, and then
 * publishes or deletes it. None of this needs an atomic rename or a truncation, so an object store can offer it.
 */
public interface StagingStore extends Store {
    /** Creates a file and its missing folders, or fails if the name is taken. */
    NewFile create(String path) throws IOException;

    /**
     * Makes a closed file appear whole under its final name, whose missing folders it creates, and removes the staged name. A crash can leave both names;
     * repeating the call then completes it.
     *
     * @return false if another file has that name, in which case nothing has changed
     */
    boolean publish(String staged, String target) throws IOException;

    /** Deletes a file if it exists. */
    void delete(String path) throws IOException;

    /**
     * Makes all earlier creations, publications, renames and deletions durable. In each folder that was listed, that includes
     * those of other processes, so recovery can rely on what it has seen.
     */
    void syncNames() throws IOException;

    /** Fails unless this is an existing folder in which files can be created. */
    void checkWritable(String folder) throws IOException;

    /**
     * Returns false if permissions forbid creating this folder, or files in it. Any other obstacle gives true or an
     * exception.
     */
    boolean mayWriteIn(String folder) throws IOException;

    /** Whether a file's name may contain a colon. */
    boolean allowsColon();

    /** Returns the user that the store acts as. Recovery must act as the same user. */
    default StoreOptions.Login login() {
        return StoreOptions.Login.NONE;
    }
}
