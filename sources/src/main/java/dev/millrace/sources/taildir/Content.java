package dev.millrace.sources.taildir;

import dev.millrace.sources.files.FileStat;
import dev.millrace.storage.LocalFiles;
import dev.millrace.storage.codec.Codec;
import java.io.Closeable;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.util.Arrays;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The text of an open file. Offsets count uncompressed bytes, so they stay valid when a log is compressed. */
sealed interface Content extends Closeable permits Content.Plain, Archive {
    /** An archive that begins with this many bytes of another file counts as its copy without being read further. */
    int SAMPLE = 64 << 10;

    /**
     * Opens a plain or a compressed file. Returns null if its name no longer leads to it.
     *
     * @param onProgress called now and then while a large archive is being skipped through
     */
    static @Nullable Content open(FileStat file, Runnable onProgress) throws IOException {
        FileChannel channel = file.open();
        if (channel == null) {
            return null;
        }
        try {
            Plain plain = new Plain(channel);
            Optional<Codec> codec = Archive.codecOf(file.path(), plain.head());
            return codec.isEmpty() ? plain : new Archive(channel, codec.get(), onProgress);
        } catch (IOException e) {
            channel.close();
            throw e;
        }
    }

    /** Reads fewer bytes than asked for only where the text ends. */
    int read(byte[] into, int length, long offset) throws IOException;

    /** The length of the text, or the limit if the text is longer. */
    long length(long limit) throws IOException;

    /** Returns the error that ended the text early, or null if the last read found none. */
    default @Nullable String damage() {
        return null;
    }

    /** Frees the buffers and keeps the file open. */
    default void releaseBuffers() throws IOException {}

    default byte[] bytes(long offset, int length) throws IOException {
        byte[] bytes = new byte[length];
        int found = read(bytes, length, offset);
        return found == length ? bytes : Arrays.copyOf(bytes, found);
    }

    default byte[] head() throws IOException {
        return bytes(0, Fingerprint.WINDOW);
    }

    /** The window of bytes that ends at an offset. It is shorter if the text is. */
    default byte[] before(long offset) throws IOException {
        int length = (int) Math.min(Fingerprint.WINDOW, offset);
        return bytes(offset - length, length);
    }

    /** Whether another text begins with all of this one. */
    default boolean isPrefixOf(Content other) throws IOException {
        byte[] sample = bytes(0, SAMPLE);
        if (!Arrays.equals(sample, other.bytes(0, sample.length))) {
            return false;
        }
        // The holes that copytruncate leaves all look alike, so a sample of one proves nothing.
        if (sample.length < SAMPLE || (this instanceof Archive && sample[0] != 0)) {
            return true;
        }
        long end = length(Long.MAX_VALUE);
        return Arrays.equals(before(end), other.before(end));
    }

    /** A file that is not compressed. */
    record Plain(FileChannel file) implements Content {
        @Override
        public int read(byte[] into, int length, long offset) throws IOException {
            return LocalFiles.read(file, into, length, offset);
        }

        @Override
        public long length(long limit) throws IOException {
            return Math.min(limit, file.size());
        }

        @Override
        public void close() throws IOException {
            file.close();
        }
    }
}
