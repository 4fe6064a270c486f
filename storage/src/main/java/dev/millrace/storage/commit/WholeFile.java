package dev.millrace.storage.commit;

import dev.millrace.storage.NewFile;
import java.util.zip.CRC32C;
import java.util.zip.CheckedOutputStream;

/** A staged file that is committed once, after it is closed. */
public final class WholeFile extends StagedFile {
    private final NewFile file;
    private final CRC32C checksum;

    WholeFile(String hidden, NewFile file, CRC32C checksum) {
        super(hidden, file, new CheckedOutputStream(file, checksum));
        this.file = file;
        this.checksum = checksum;
    }

    /** Describes the closed file for a commit record. */
    public PendingFile describe() {
        return PendingFile.whole(hidden(), file.identity(), file.length(), Long.toHexString(checksum.getValue()));
    }
}
