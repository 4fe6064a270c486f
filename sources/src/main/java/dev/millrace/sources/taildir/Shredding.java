package dev.millrace.sources.taildir;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.millrace.sources.files.FileStat;
import dev.millrace.storage.codec.Codec;
import java.io.IOException;
import java.time.Duration;
import java.util.Arrays;

/**
 * Recognises a file that {@code shred} is overwriting. With the option of that name, logrotate overwrites a rotated file
 * in place before it deletes it. The file keeps its name and gets a new time, so it would pass for a new generation.
 */
final class Shredding {
    /** The longest pause between two writes of {@code shred}, which syncs the file after each pass. */
    static final Duration MAX_PAUSE = Duration.ofMinutes(1);

    /** A file that changes for longer than this is taken for a log, whatever it holds. */
    static final Duration MAX_DURATION = Duration.ofMinutes(15);

    /** One random byte in ten is a control character. Text has fewer than one in this many. */
    private static final int BYTES_PER_CONTROL = 32;

    /** The passes that are not random repeat three bytes, and some flip a bit at the start of each sector. */
    private static final int MAX_PATTERN_BYTES = 4;

    private static final String CONTROLS_OF_TEXT = "\0\t\n\r\033";

    private Shredding() {}

    /** Whether a file has been written a moment ago, and holds neither text nor an archive. */
    static boolean mayBeInProgress(FileStat file, Content text) throws IOException {
        if (Math.abs(System.currentTimeMillis() - file.modified()) >= MAX_PAUSE.toMillis()) {
            return false;
        }
        Content raw = text instanceof Archive archive ? archive.raw() : text;
        byte[] head = raw.head();
        if (head.length == 0 || Codec.detect(head).isPresent()) {
            return false;
        }
        // A log begins with NULs too, if its writer kept its old offset through a truncation.
        return isNoise(Arrays.equals(head, new byte[head.length]) ? raw.before(file.size()) : head);
    }

    private static boolean isNoise(byte[] sample) {
        String bytes = new String(sample, ISO_8859_1);
        long controls = bytes.chars()
                .filter(c -> c < ' ' && CONTROLS_OF_TEXT.indexOf(c) < 0)
                .count();
        if (controls * BYTES_PER_CONTROL > sample.length) {
            return true;
        }
        return bytes.indexOf('\n') < 0
                && (sample.length < Fingerprint.WINDOW
                        || bytes.chars().distinct().count() <= MAX_PATTERN_BYTES);
    }
}
