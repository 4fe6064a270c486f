package dev.millrace.bulk.output;

import dev.millrace.storage.commit.PendingFile;
import java.util.List;

/**
 * A staged file of the file output.
 *
 * @param partition the subfolder that it will be published in, with a closing slash; or the empty text
 */
record Part(PendingFile file, String partition) {
    static List<PendingFile> files(List<Part> parts) {
        return parts.stream().map(Part::file).toList();
    }
}
