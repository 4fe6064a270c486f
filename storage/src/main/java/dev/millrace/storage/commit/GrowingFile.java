package dev.millrace.storage.commit;

import dev.millrace.storage.Store;
import dev.millrace.storage.TruncatableFile;
import dev.millrace.storage.TruncatingStore;
import java.io.IOException;
import java.util.HexFormat;
import java.util.Optional;

/** A staged file that may be committed many times while it stays open, and may have a visible in-use name meanwhile. */
public final class GrowingFile extends StagedFile {
    private final TruncatingStore store;
    private final TruncatableFile file;
    private String path;
    private byte[] trailer = new byte[0];
    private long committedLength;
    private byte[] committedTrailer = new byte[0];
    private boolean disturbed;

    GrowingFile(TruncatingStore store, String hidden, TruncatableFile file) {
        super(hidden, file, file);
        this.store = store;
        this.file = file;
        this.path = hidden;
    }

    /** Makes the written bytes durable. If they are the last to be committed, recovery appends the trailer to them. */
    public void sync(byte[] trailer) throws IOException {
        out().flush();
        file.sync();
        this.trailer = trailer;
    }

    @Override
    public void close() throws IOException {
        if (committedLength > 0) {
            verify(); // Once it is closed, a file that was moved can no longer be rolled back.
        }
        super.close();
        trailer = new byte[0];
    }

    /** Fails if the next commit would cover more of this file, and the file is no longer at its path. */
    public void verifyIfChanged() throws IOException {
        if (isClosed() || file.length() != committedLength) {
            verify();
        }
    }

    /** Writes to a deleted or moved file succeed, so only a lookup of its path can detect the interference. */
    private void verify() throws IOException {
        if (store.find(path).filter(file::matches).isEmpty()) {
            disturbed = true;
            throw new IOException(
                    "something else deleted, moved or changed " + store.root() + path + " while it was in use");
        }
    }

    /** Whether this file has failed a verification. */
    public boolean isDisturbed() {
        return disturbed;
    }

    /** Describes the file for a commit record, with the path that it may get while open. All its bytes must be synced. */
    public PendingFile describe(String inUse) {
        String hex = HexFormat.of().formatHex(trailer);
        return new PendingFile(
                PendingFile.Mode.GROWING, hidden(), inUse, file.identity(), file.length(), hex, file.fingerprint());
    }

    /**
     * Follows the commit of the last description, and gives the file the first free one of these names: in-use names while
     * it is open, and final ones after that. Each must be in the commit record before it is offered. A file that was closed
     * without a byte is deleted instead.
     */
    public void committed(FileCommitter.Names names) throws IOException {
        committedLength = file.length();
        committedTrailer = trailer;
        if (isClosed() && file.length() == 0) {
            store.delete(path);
        } else {
            path = FileCommitter.moveToFreeName(store, path, names);
        }
    }

    /** Whether the file is open, and something else has moved or deleted it. */
    public boolean isMoved() throws IOException {
        return !isClosed() && !store.find(path).map(Store.Entry::identity).equals(Optional.of(file.identity()));
    }

    /** Truncates a file that {@link #isMoved} to its last commit, since recovery will not find it. */
    public void rollBack() throws IOException {
        file.rollBack(committedLength, committedTrailer);
    }

    /** The file's present path. */
    public String path() {
        return path;
    }

    /** Begins what {@link #sync} does, without waiting for it. */
    public void beginSync() throws IOException {
        out().flush();
        file.beginSync();
    }
}
