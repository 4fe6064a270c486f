package dev.millrace.channels.file;

import dev.millrace.api.Failures;
import dev.millrace.storage.LocalFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.SecureRandom;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The folder of a file channel. Each segment is a folder in it, named {@code NUMBER-FIRST_EVENT-SALT}. */
record LogFolder(Path path, SegmentFraming framing) {
    private static final Pattern SEGMENT_NAME = Pattern.compile("(\\d{12})-(\\d{1,18})-(\\p{XDigit}{8})");
    private static final SecureRandom SALTS = new SecureRandom();

    /** Names a new segment, without creating it. */
    Segment newSegment(long number, long firstEvent) {
        int salt = SALTS.nextInt();
        String name = String.format(Locale.ROOT, "%012d-%d-%08x", number, firstEvent, salt);
        return new Segment(framing, path.resolve(name), number, firstEvent, salt);
    }

    /** Lists the segments, oldest first. */
    List<Segment> segments() throws IOException {
        List<Segment> segments = new ArrayList<>();
        for (Path folder : LocalFiles.list(path)) {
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
        Path kept = path.resolve("damaged").resolve(segment.folder().getFileName() + ".cq4");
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
