package dev.millrace.bulk.output;

import dev.millrace.api.internal.Version1Output;
import dev.millrace.api.load.Data;
import dev.millrace.storage.commit.PendingFile;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.TreeMap;

/** The codec between a staged part and its task's report in the journal. {@code docs/formats.md} has the layout. */
final class PartReport {
    private PartReport() {}

    static Data encode(PendingFile part) {
        long checksum = Long.parseLong(part.fingerprint(), 16);
        return new Data(new TreeMap<>(Map.of(
                "staged", part.hidden(), "identity", part.identity(), "length", part.length(), "crc32c", checksum)));
    }

    /** Returns the parts that some reports describe. A task without rows has no part. */
    static List<PendingFile> decode(List<Data> reports) {
        return reports.stream()
                .filter(report -> report.has("staged"))
                .map(report -> report.has("identity") ? decodeVersion2(report) : decodeVersion1(report))
                .toList();
    }

    /** Returns when the run began, if its reports are of version 1. */
    static OptionalLong version1Start(List<Data> reports) {
        return reports.stream()
                .filter(report -> report.has(Version1Output.VERSION_1_START))
                .mapToLong(report -> report.number(Version1Output.VERSION_1_START))
                .findAny();
    }

    /** Version 1 has only the staged path, so its parts cannot be recognized once they are published. */
    private static PendingFile decodeVersion1(Data report) {
        return PendingFile.whole(report.text("staged"), "", PendingFile.UNKNOWN_LENGTH, "");
    }

    private static PendingFile decodeVersion2(Data report) {
        String fingerprint = Long.toHexString(report.number("crc32c"));
        return PendingFile.whole(report.text("staged"), report.text("identity"), report.number("length"), fingerprint);
    }
}
