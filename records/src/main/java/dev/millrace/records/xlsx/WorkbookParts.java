package dev.millrace.records.xlsx;

import dev.millrace.api.page.BadDataException;
import dev.millrace.records.files.ZipReader;
import java.io.IOException;
import java.io.InputStream;
import java.util.Collections;
import java.util.Enumeration;
import org.apache.commons.compress.archivers.zip.ZipArchiveEntry;
import org.apache.poi.openxml4j.util.ZipEntrySource;
import org.jspecify.annotations.Nullable;

/** Gives POI the parts of a workbook from a file in any store, with their checksums verified. */
record WorkbookParts(ZipReader zip, String name) implements ZipEntrySource {
    /** Every part but a sheet is held in memory, where it takes several times its size. */
    private static final long MAX_HELD = Runtime.getRuntime().maxMemory() / 8;

    @Override
    public Enumeration<ZipArchiveEntry> getEntries() {
        return Collections.enumeration(zip.entries());
    }

    @Override
    public @Nullable ZipArchiveEntry getEntry(String path) {
        return zip.entries().stream()
                .filter(entry -> entry.getName().equalsIgnoreCase(path))
                .findFirst()
                .orElse(null);
    }

    @Override
    public InputStream getInputStream(ZipArchiveEntry entry) throws IOException {
        if (entry.getSize() > MAX_HELD && !entry.getName().matches("(?i).*sheet[^/]*\\.xml")) {
            throw new BadDataException(name + " has " + (entry.getSize() >> 20) + " MiB in " + entry.getName()
                    + ", which must fit into an eighth of the heap; raise -Xmx, or save the sheet as CSV");
        }
        return zip.open(entry);
    }

    @Override
    public void close() throws IOException {
        zip.close();
    }

    @Override
    public boolean isClosed() {
        return false;
    }
}
