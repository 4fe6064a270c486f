package dev.millrace.sources.taildir;

import dev.millrace.storage.codec.Codec;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.channels.Channels;
import java.nio.channels.ClosedChannelException;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Optional;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The text of a compressed file. Reading forward is cheap, and so is a look at the head or at the window before the last
 * read. Any other step back decompresses the file again from its start.
 */
final class Archive implements Content {
    /** A decoder that fails drops the output of that call, so each call asks for little. */
    private static final int STEP = 4 << 10;

    private static final int INPUT_BUFFER = 64 << 10;

    private final FileChannel file;
    private final Codec codec;
    private final Runnable onProgress;
    private @Nullable InputStream decoder;
    private @Nullable String damage;
    private boolean ended;
    private byte[] head = {};

    /** Holds the text from {@link #start} to {@link #end}. */
    private byte[] buffer = {};

    private long start;
    private long end;

    Archive(FileChannel file, Codec codec, Runnable onProgress) {
        this.file = file;
        this.codec = codec;
        this.onProgress = onProgress;
    }

    /**
     * Finds the codec of a file, or none for plain text. The first bytes decide. The name counts only if they are too few
     * or are not text, as in an archive that has just been begun or is damaged.
     */
    static Optional<Codec> codecOf(Path file, byte[] head) {
        boolean isText = head.length >= Codec.MAGIC_LENGTH
                && IntStream.range(0, head.length).allMatch(i -> head[i] != 0);
        return Codec.detect(head).or(() -> isText ? Optional.empty() : Codec.ofFileName(file.toString()));
    }

    /** The compressed bytes. They share this archive's open file. */
    Content raw() {
        return new Content.Plain(file);
    }

    @Override
    public int read(byte[] into, int length, long offset) throws IOException {
        if (offset + length <= head.length) {
            System.arraycopy(head, (int) offset, into, 0, length);
            return length;
        }
        if (offset < start) {
            releaseBuffers();
        }
        decode(offset, offset + length);
        int found = (int) Math.max(0, Math.min(length, end - offset));
        if (found > 0) {
            System.arraycopy(buffer, (int) (offset - start), into, 0, found);
        }
        return found;
    }

    @Override
    public long length(long limit) throws IOException {
        decode(limit, limit);
        return Math.min(limit, end);
    }

    @Override
    public @Nullable String damage() {
        return damage;
    }

    /** Decodes up to an offset, and keeps the text from one window before {@code from}. */
    private void decode(long from, long to) throws IOException {
        while (end < to && !ended) {
            if (end - start + STEP > buffer.length) {
                makeRoom(Math.max(start, Math.min(from, end) - Fingerprint.WINDOW));
                onProgress.run();
            }
            try {
                int length = decoder().read(buffer, (int) (end - start), STEP);
                ended = length < 0;
                end += Math.max(0, length);
            } catch (ClosedChannelException e) {
                throw e;
            } catch (IOException | RuntimeException e) {
                // Decoders report bad input with both kinds of exception.
                damage = e.getMessage() == null ? "it ends too early" : e.getMessage();
                ended = true;
            }
            if (start == 0 && head.length < Fingerprint.WINDOW) {
                head = Arrays.copyOf(buffer, (int) Math.min(end, Fingerprint.WINDOW));
            }
        }
    }

    private void makeRoom(long keepFrom) {
        int kept = (int) (end - keepFrom);
        int needed = 2 * kept + INPUT_BUFFER;
        byte[] next = needed > buffer.length ? new byte[needed] : buffer;
        System.arraycopy(buffer, (int) (keepFrom - start), next, 0, kept);
        buffer = next;
        start = keepFrom;
    }

    private InputStream decoder() throws IOException {
        if (decoder == null) {
            decoder = codec.decode(new BufferedInputStream(Channels.newInputStream(file.position(0)), INPUT_BUFFER) {
                @Override
                public void close() {
                    // The file outlives its decoders.
                }
            });
        }
        return decoder;
    }

    @Override
    public void releaseBuffers() throws IOException {
        InputStream used = decoder;
        decoder = null;
        damage = null;
        ended = false;
        buffer = new byte[0];
        start = 0;
        end = 0;
        if (used != null) {
            used.close();
        }
    }

    @Override
    public void close() throws IOException {
        try (file) {
            releaseBuffers();
        }
    }
}
