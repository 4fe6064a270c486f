package dev.millrace.sinks.files;

import static java.util.Objects.requireNonNull;

import dev.millrace.storage.Store;
import dev.millrace.storage.TruncatableFile;
import dev.millrace.storage.TruncatingStore;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.util.HexFormat;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** One file, from its creation under a hidden name until it has its final name. */
public final class StagedFile {
    /** Small, since thousands of files may be open. A long run of bytes passes it by. */
    private static final int BUFFER = 16 << 10;

    private final TruncatingStore store;
    private final Layout.Bucket bucket;
    private final String hidden;
    private final TruncatableFile file;
    private @Nullable OutputStream buffer;
    private FileName name;
    private String inUse;
    private String current;
    private byte[] trailer = new byte[0];
    private long committedLength;
    private byte[] committedTrailer = new byte[0];
    private boolean disturbed;

    StagedFile(TruncatingStore store, Layout.Bucket bucket, String hidden, TruncatableFile file, Layout layout) {
        this.store = store;
        this.bucket = bucket;
        this.hidden = hidden;
        this.current = hidden;
        this.file = file;
        this.buffer = new BufferedOutputStream(file, BUFFER);
        this.name = layout.nextName(bucket);
        this.inUse = layout.inUseName(name);
    }

    /** Until the file is closed. */
    public OutputStream out() {
        return requireNonNull(buffer);
    }

    /** Makes the file durable. Recovery would end it with these bytes. */
    void sync(byte[] ending) throws IOException {
        out().flush();
        file.sync();
        trailer = ending;
    }

    public void close() throws IOException {
        if (committedLength > 0) {
            verify(); // Once it is closed, a file that was moved can no longer be rolled back.
        }
        out().close();
        buffer = null;
        trailer = new byte[0];
    }

    /** Whether the next commit would vouch for more bytes, or publish the file. */
    boolean hasChanged() {
        return isClosed() || file.length() != committedLength;
    }

    /** Fails unless the file is still under its name. Writes to a deleted or moved file succeed, so only this can tell. */
    void verify() throws IOException {
        if (store.find(path()).filter(file::matches).isEmpty()) {
            disturbed = true;
            throw new IOException("something else deleted, moved or changed " + location() + " while it was in use");
        }
    }

    /** Whether {@link #verify} has failed. */
    boolean isDisturbed() {
        return disturbed;
    }

    /** Notes that all that was written is committed. */
    void markCommitted() {
        committedLength = file.length();
        committedTrailer = trailer;
    }

    /** Takes the uncommitted events out of an open file that was moved, since recovery will not find it. */
    void rollBackIfMoved() throws IOException {
        if (!isClosed() && !store.find(path()).map(Store.Entry::identity).equals(Optional.of(file.identity()))) {
            file.rollBack(committedLength, committedTrailer);
        }
    }

    boolean isClosed() {
        return buffer == null;
    }

    void abandon() throws IOException {
        file.abandon();
    }

    /** Gives the file its in-use name or, once it is closed, its final name. False if that name is taken. */
    boolean reveal() throws IOException {
        if (isClosed() && file.length() == 0) {
            // The serializer wrote nothing for its events.
            store.delete(path());
            return true;
        }
        String wanted = isClosed() ? name.toString() : inUse;
        if (!current.equals(wanted) && !store.rename(path(), bucket.folder() + "/" + wanted)) {
            return false;
        }
        current = wanted;
        return true;
    }

    /** Picks the next name to try. It must be in the stored progress before it is tried. */
    void pickAnotherName(Layout layout) {
        name = layout.nextName(bucket);
        if (current.equals(hidden)) {
            inUse = layout.inUseName(name);
        }
    }

    private String path() {
        return bucket.folder() + "/" + current;
    }

    String location() {
        return store.root() + path();
    }

    String folder() {
        return bucket.folder();
    }

    /** Valid while all that was written is synced. */
    FileProgress.Committed describe() {
        return new FileProgress.Committed(
                bucket.folder(),
                hidden,
                inUse,
                name,
                file.identity(),
                file.length(),
                HexFormat.of().formatHex(trailer),
                file.fingerprint());
    }
}
