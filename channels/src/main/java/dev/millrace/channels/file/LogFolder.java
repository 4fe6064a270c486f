package dev.millrace.channels.file;

import dev.millrace.api.Failures;
import dev.millrace.storage.LocalFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.SecureRandom;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The folders of a file channel. Each segment is a folder in one of them, named {@code NUMBER-FIRST_EVENT-SALT}.
 *
 * @param path the channel's own folder, which also holds everything that is not a segment
 * @param writable the folders that take new segments
 * @param all those, and the folders that only have older segments
 */
record LogFolder(Path path, List<Path> writable, List<Path> all, SegmentFraming framing) {
    private static final Pattern SEGMENT_NAME = Pattern.compile("(\\d{12})-(\\d{1,18})-(\\p{XDigit}{8})");
    private static final SecureRandom SALTS = new SecureRandom();

    LogFolder(Path path, SegmentFraming framing) {
        this(path, List.of(path), List.of(path), framing);
    }

    /** Names a new segment, without creating it. The folders that have that much free space take turns. */
    Segment newSegment(long number, long firstEvent, long minimumSpace) {
        int salt = SALTS.nextInt();
        String name = String.format(Locale.ROOT, "%012d-%d-%08x", number, firstEvent, salt);
        List<Path> roomy = writable.size() == 1
                ? writable
                : writable.stream()
                        .filter(folder -> framing.usableSpace(folder) >= minimumSpace)
                        .toList();
        Path parent = roomy.isEmpty()
                ? Collections.max(writable, Comparator.comparingLong(framing::usableSpace))
                : roomy.get((int) (number % roomy.size()));
        return new Segment(framing, parent.resolve(name), number, firstEvent, salt);
    }

    /** Returns the folders other than the channel's own that take new segments. */
    List<Path> otherWritable() {
        return writable.subList(1, writable.size());
    }

    /** Lists the segments, oldest first. */
    List<Segment> segments() throws IOException {
        List<Segment> segments = new ArrayList<>();
        for (Path parent : all) {
            for (Path folder : LocalFiles.list(parent)) {
                Matcher name = SEGMENT_NAME.matcher(folder.getFileName().toString());
                if (name.matches()) {
                    segments.add(new Segment(
                            framing,
                            folder,
                            Long.parseLong(name.group(1)),
                            Long.parseLong(name.group(2)),
                            HexFormat.fromHexDigits(name.group(3))));
                }
            }
        }
        segments.sort(Comparator.comparingLong(Segment::number));
        return segments;
    }

    /**
     * Keeps the file of a damaged segment for the operator, as a hard link that needs no space.
     *
     * @return a sentence for the log that says where the file is, after a space, or nothing if the file is missing
     */
    String keepDamaged(Segment segment) {
        if (Files.notExists(segment.file())) {
            return "";
        }
        Path kept = segment.folder()
                .resolveSibling("damaged")
                .resolve(segment.folder().getFileName() + ".cq4");
        try {
            LocalFiles.createPrivateFolder(LocalFiles.parent(kept));
            if (Files.notExists(kept)) {
                Files.createLink(kept, segment.file());
            }
            return " The file is kept as " + kept + ".";
        } catch (IOException e) {
            return " The file cannot be kept: " + Failures.describe(e) + ".";
        }
    }
}
