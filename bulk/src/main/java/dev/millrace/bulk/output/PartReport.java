package dev.millrace.bulk.output;

import dev.millrace.api.internal.Version1Output;
import dev.millrace.api.load.Data;
import dev.millrace.storage.commit.PendingFile;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.TreeMap;
import java.util.stream.Stream;

/** The codec between a task's staged parts and its report in the journal. {@code docs/formats.md} has the layout. */
final class PartReport {
    private static final String PARTS = "parts";
    private static final String PARTITION = "partition";

    private PartReport() {}

    static Data encode(List<Part> parts) {
        return parts.size() == 1
                ? encode(parts.get(0))
                : Data.NONE.with(
                        PARTS,
                        parts.isEmpty()
                                ? null
                                : parts.stream()
                                        .map(part -> encode(part).values())
                                        .toList());
    }

    private static Data encode(Part part) {
        PendingFile file = part.file();
        long checksum = Long.parseLong(file.fingerprint(), 16);
        return new Data(new TreeMap<>(Map.of(
                        "staged",
                        file.hidden(),
                        "identity",
                        file.identity(),
                        "length",
                        file.length(),
                        "crc32c",
                        checksum)))
                .with(PARTITION, part.partition().isEmpty() ? null : part.partition());
    }

    /** Returns the parts that some reports describe. A task without rows has no part. */
    static List<Part> decode(List<Data> reports) {
        return reports.stream()
                .flatMap(report -> report.has("staged") ? Stream.of(report) : report.list(PARTS).stream())
                .map(part -> new Part(
                        part.has("identity") ? decodeVersion2(part) : decodeVersion1(part),
                        part.findText(PARTITION).orElse("")))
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
