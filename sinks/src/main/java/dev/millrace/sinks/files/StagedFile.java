package dev.millrace.sinks.files;

import static java.util.Objects.requireNonNull;

import dev.millrace.storage.NewFile;
import dev.millrace.storage.Store;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.util.HexFormat;
import org.jspecify.annotations.Nullable;

/** One file, from its creation under a hidden name until it has its final name. */
public final class StagedFile {
    /** Small, since thousands of files may be open. A long run of bytes passes it by. */
    private static final int BUFFER = 16 << 10;

    private final Layout.Bucket bucket;
    private final String hidden;
    private final NewFile file;
    private @Nullable OutputStream buffer;
    private FileName name;
    private String inUse;
    private String current;
    private String trailer = "";

    StagedFile(Layout.Bucket bucket, String hidden, NewFile file, Layout layout) {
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
        trailer = HexFormat.of().formatHex(ending);
    }

    public void close() throws IOException {
        out().close();
        buffer = null;
        trailer = "";
    }

    boolean isClosed() {
        return buffer == null;
    }

    void abandon() throws IOException {
        file.abandon();
    }

    /** Gives the file its in-use name or, once it is closed, its final name. False if that name is taken. */
    boolean reveal(Store store) throws IOException {
        if (isClosed() && file.length() == 0) {
            // The serializer wrote nothing for its events.
            store.delete(bucket.folder() + "/" + current);
            return true;
        }
        String wanted = isClosed() ? name.toString() : inUse;
        if (!current.equals(wanted) && !store.rename(bucket.folder() + "/" + current, bucket.folder() + "/" + wanted)) {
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

    String folder() {
        return bucket.folder();
    }

    /** Valid while all that was written is synced. */
    FileProgress.Committed describe() {
        return new FileProgress.Committed(
                bucket.folder(), hidden, inUse, name, file.identity(), file.length(), trailer);
    }
}
