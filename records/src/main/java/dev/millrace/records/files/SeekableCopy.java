package dev.millrace.records.files;

import dev.millrace.api.load.SeekableStream;
import dev.millrace.storage.Location;
import dev.millrace.storage.Store;
import dev.millrace.storage.StoreOptions;
import dev.millrace.storage.Stores;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;

/** Makes any stream seekable, for the formats that are read out of order. */
public final class SeekableCopy {
    private SeekableCopy() {}

    /**
     * Returns the stream itself if it can seek, and otherwise a temporary file that only its owner can read. The copy loses
     * its name at once, and its bytes when it is closed.
     */
    public static SeekableStream of(InputStream in) throws IOException {
        if (in instanceof SeekableStream file && file.length() > 0) {
            return file;
        }
        Path copy = Files.createTempFile("millrace-", null);
        try (Store local = Stores.open(Location.LOCAL, StoreOptions.DEFAULT)) {
            try (OutputStream out = Files.newOutputStream(copy)) {
                in.transferTo(out);
            }
            return local.openToRead(copy.toString());
        } finally {
            Files.delete(copy);
        }
    }
}
