package dev.millrace.storage;

import java.io.IOException;
import java.io.OutputStream;
import java.util.List;
import java.util.UUID;

/**
 * A store that writes a file in two steps: it is uploaded for its final path, where it stays invisible, and later completed by
 * any process that has its {@link PendingUpload}. Any thread may use such a store. Closing it gives up the open streams.
 */
public interface UploadStore extends Store {
    /** What has become of an upload that was to be completed. */
    enum Outcome {
        /** The file is at its path, through this call or an earlier one. */
        COMPLETED,
        /** Another file is at its path. */
        TAKEN,
        /** Something else has aborted the upload, or has removed the completed file. */
        MISSING
    }

    /**
     * An upload that has been neither completed nor aborted.
     *
     * @param path ends in the name of the file
     */
    record Unfinished(String path, String id) {
        public String name() {
            return path.substring(path.lastIndexOf('/') + 1);
        }
    }

    /** Begins an upload to a path below a base folder, under which {@link #unfinished} will list it. */
    Upload upload(String base, String path) throws IOException;

    /** Makes an uploaded file appear whole. It can be repeated, also by several processes at once. */
    Outcome complete(PendingUpload upload, boolean replace) throws IOException;

    /** Whether the file at an upload's path is provably that upload. */
    boolean isCompleted(PendingUpload upload) throws IOException;

    List<Unfinished> unfinished(String base) throws IOException;

    /** Removes an upload, if it is still there. */
    void abort(Unfinished upload) throws IOException;

    /** Writes a file in one step, and replaces any other at its path. It is there once the stream is closed. */
    OutputStream create(String path) throws IOException;

    /** Deletes a file if it exists. */
    void delete(String path) throws IOException;

    /** Checks that a sink or a load could write below a folder, and leaves nothing behind. */
    default void checkWritable(String base) throws IOException {
        Upload trial = upload(base, base + "/" + HIDDEN + UUID.randomUUID());
        trial.close();
        PendingUpload pending = trial.await();
        abort(new Unfinished(pending.path(), pending.id()));
        unfinished(base);
    }
}
