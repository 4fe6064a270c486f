package dev.millrace.sinks.files;

import dev.millrace.api.sink.Progress;
import dev.millrace.api.sink.SinkContext;
import dev.millrace.storage.commit.GrowingFile;
import java.io.Closeable;
import java.io.IOException;
import java.io.OutputStream;
import java.util.Collection;
import java.util.Optional;

/** A sink's unpublished files, as its writer uses them. */
public interface SinkFiles extends Closeable {
    /** The reason for the dead letter of an event whose folder {@link #isForbidden}. */
    String FORBIDDEN = "the sink may not write in the folder that the event's headers name";

    /**
     * A file that has been begun.
     *
     * @param out a buffered stream, whose {@code close} ends the file
     * @param growing present if the file can be committed while it is open
     */
    record OpenFile(OutputStream out, Optional<GrowingFile> growing) {}

    SinkContext context();

    Layout layout();

    Markers markers();

    /** Whether files may stay open across a commit. If not, each must be closed before {@link #prepare}. */
    boolean canGrow();

    /** Makes sure that recovery will look for staged files in the folders of some buckets. */
    default void announce(Collection<Layout.Bucket> buckets) throws IOException {}

    /** Whether events for this folder must become dead letters. */
    boolean isForbidden(String folder) throws IOException;

    /** Stages a new file for a bucket. */
    OpenFile begin(Layout.Bucket bucket) throws IOException;

    /** Begins a file unless its folder is forbidden. */
    default Optional<OpenFile> beginIfPermitted(Layout.Bucket bucket) throws IOException {
        return isForbidden(bucket.folder()) ? Optional.empty() : Optional.of(begin(bucket));
    }

    /** Returns the progress to commit. Every file must have been synced or closed. */
    Progress prepare() throws IOException;

    /** Follows a commit: makes its files visible, and writes the markers that are due. */
    void publish() throws IOException;

    /** Whether a commit would shorten the progress, or let a marker be written. */
    boolean wantsCommit();
}
