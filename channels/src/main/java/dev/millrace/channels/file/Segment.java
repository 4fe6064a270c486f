package dev.millrace.channels.file;

import dev.millrace.storage.LocalFiles;
import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.SecureRandom;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * One folder of the log. Its name holds what a reader must know before opening it.
 *
 * @param firstEvent events of earlier segments count only below this number
 * @param salt part of each checksum, so that an event's body can never pass for a record
 */
record Segment(Path folder, long number, long firstEvent, int salt) {
    private static final Pattern NAME = Pattern.compile("(\\d{12})-(\\d{1,18})-(\\p{XDigit}{8})");
    private static final SecureRandom SALTS = new SecureRandom();

    /** Takes byte strings, for one thread. After any failure it must be closed and never used again. */
    interface Appender extends Closeable {
        /** The most bytes in one call. */
        int MAX_FRAME = 8 << 20;

        /** Appends the buffers as one byte string. */
        void append(List<ByteBuffer> pieces) throws IOException;

        void force() throws IOException;
    }

    /** Gives the byte strings back. Nothing vouches for them: damage shows as wrong bytes or an early end. */
    interface Tailer extends Closeable {
        byte @Nullable [] next();
    }

    static Segment named(Path channel, long number, long firstEvent) {
        int salt = SALTS.nextInt();
        return new Segment(
                channel.resolve(String.format(Locale.ROOT, "%012d-%d-%08x", number, firstEvent, salt)),
                number,
                firstEvent,
                salt);
    }

    /** The segments of a channel, oldest first. */
    static List<Segment> list(Path channel) throws IOException {
        List<Segment> segments = new ArrayList<>();
        for (Path folder : LocalFiles.list(channel)) {
            Matcher name = NAME.matcher(folder.getFileName().toString());
            if (name.matches()) {
                segments.add(new Segment(
                        folder,
                        Long.parseLong(name.group(1)),
                        Long.parseLong(name.group(2)),
                        HexFormat.fromHexDigits(name.group(3))));
            }
        }
        return segments;
    }

    /** The file that holds the byte strings, each in one piece. */
    Path file() {
        return ChronicleSegments.dataFile(folder);
    }

    Appender create() throws IOException {
        return ChronicleSegments.create(folder);
    }

    Tailer tail() {
        return ChronicleSegments.tail(folder);
    }

    /** Readies a segment that another process wrote. */
    void takeOver() throws IOException {
        ChronicleSegments.dropLocks(folder);
    }

    /** Call it when its appender and tailers are closed. */
    void delete() throws IOException {
        ChronicleSegments.unmapClosed();
        for (Path file : LocalFiles.list(folder)) {
            Files.delete(file);
        }
        Files.deleteIfExists(folder);
    }
}
