package dev.millrace.bulk.output;

import dev.millrace.api.load.Data;
import dev.millrace.storage.StagingStore;
import dev.millrace.storage.Store;
import java.io.IOException;
import java.io.OutputStream;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.zip.CRC32C;
import java.util.zip.CheckedInputStream;

/**
 * A file that a task has staged, with what identifies it after a rename.
 *
 * @param entry empty in version 1 of the journal, which has only the staged path
 * @param checksum the CRC-32C of the content, which tells the part from a later file that has been given its inode
 */
record Part(String staged, Optional<Store.Entry> entry, long checksum) {
    /** A task without rows has no part. */
    static List<Part> of(List<Data> reports) {
        return reports.stream()
                .filter(report -> report.has("staged"))
                .map(report -> new Part(
                        report.text("staged"),
                        Optional.of(new Store.Entry(report.text("identity"), report.number("length")))
                                .filter(any -> report.has("identity")),
                        report.number("crc32c")))
                .toList();
    }

    static Data report(String staged, Store.Entry entry, long checksum) {
        return new Data(new TreeMap<>(
                Map.of("staged", staged, "identity", entry.identity(), "length", entry.length(), "crc32c", checksum)));
    }

    /** The staged file's name without its folder. */
    String name() {
        return staged.substring(staged.lastIndexOf('/') + 1);
    }

    /** Whether the staged file is there, at its full length. */
    boolean isStaged(StagingStore store) throws IOException {
        return store.find(staged)
                .filter(found -> found.length() == entry.orElse(found).length())
                .isPresent();
    }

    /** Whether that path leads to this part. */
    boolean isAt(StagingStore store, String path) throws IOException {
        if (entry.isEmpty() || !store.find(path).equals(entry)) {
            return false;
        }
        try (CheckedInputStream in = new CheckedInputStream(store.openToRead(path), new CRC32C())) {
            in.transferTo(OutputStream.nullOutputStream());
            return in.getChecksum().getValue() == checksum;
        }
    }
}
