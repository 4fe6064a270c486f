package dev.millrace.channels.file;

import java.io.ByteArrayInputStream;
import java.io.Closeable;
import java.io.DataInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.SequenceInputStream;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Reads every undamaged record of a segment, in order. A gap in the sequence numbers shows that records are missing.
 *
 * <p>It reads through the {@link SegmentFraming} for as long as that gives valid frames without a gap. Since the framing
 * cannot tell the end from damage, it then searches the rest of the file with a {@link FrameScanner}. */
final class SegmentReader implements Closeable {
    /** A record that has not been decoded: the payloads of its frames, and the numbers from their headers. */
    record RawRecord(long sequence, long lastForced, List<ByteBuffer> parts) {
        DataInputStream open() {
            List<InputStream> streams = parts.stream()
                    .<InputStream>map(
                            part -> new ByteArrayInputStream(part.array(), part.arrayOffset(), part.remaining()))
                    .toList();
            return new DataInputStream(new SequenceInputStream(Collections.enumeration(streams)));
        }
    }

    private final Segment segment;
    private final SegmentFraming.Reader framed;
    private @Nullable FrameScanner scanner;
    private @Nullable Frame last;
    private long bytesRead;

    SegmentReader(Segment segment) {
        this.segment = segment;
        this.framed = segment.framing().read(segment.folder());
    }

    Segment segment() {
        return segment;
    }

    /** Returns the next record of which all frames are intact, or null at the end. */
    @Nullable
    RawRecord next() throws IOException {
        List<ByteBuffer> parts = new ArrayList<>();
        for (Frame frame; (frame = nextFrame()) != null; ) {
            if (last == null || !frame.follows(last)) {
                parts.clear();
            }
            last = frame;
            parts.add(frame.payload());
            if (frame.isLastPart()) {
                if (parts.size() == frame.parts()) {
                    return new RawRecord(frame.sequence(), frame.lastForced(), parts);
                }
                parts.clear();
            }
        }
        return null;
    }

    private @Nullable Frame nextFrame() throws IOException {
        if (scanner == null) {
            if (Files.notExists(segment.file())) {
                return null;
            }
            Frame frame = Frame.parse(framed.next(), segment.salt());
            if (frame != null && (last == null || frame.follows(last))) {
                bytesRead += Frame.HEADER + frame.payload().remaining();
                return frame;
            }
            // The framing adds bytes of its own, so this position is at or before the one at which it stopped. Frames
            // that the scanner finds again are skipped below.
            scanner = new FrameScanner(segment, bytesRead);
        }
        Frame frame = scanner.next();
        while (frame != null && last != null && !frame.isAfter(last)) {
            frame = scanner.next();
        }
        return frame;
    }

    @Override
    public void close() throws IOException {
        try (framed) {
            if (scanner != null) {
                scanner.close();
            }
        }
    }
}
