package dev.millrace.records.guess;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.millrace.api.load.Compression;
import dev.millrace.api.load.Parser;
import dev.millrace.api.page.Page;
import dev.millrace.records.text.Chunk;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;

/**
 * The input that a guess looks at. It is read several times.
 *
 * @param budget how many decoded bytes to read of all files together
 */
public record Sample(List<File> files, Compression decoders, long budget) {
    private static final int MIN_SHARE = 1 << 20;
    private static final int HEAD = 1 << 20;

    /** One file. */
    public record File(String name, Opener opener) {}

    /** Opens a file from its start. */
    public interface Opener {
        InputStream open() throws IOException;
    }

    /** Reads a file, and stops at a record's end once it has passed {@code share} bytes. */
    interface Reading {
        long read(InputStream in, String name, long share) throws IOException;
    }

    /** The start of the first file that has more than blanks. */
    byte[] head() throws IOException {
        for (File file : files) {
            byte[] head = head(file);
            if (!new String(head, UTF_8).isBlank()) {
                return head;
            }
        }
        throw new IOException("the input is empty, so there is nothing to guess from");
    }

    private byte[] head(File file) throws IOException {
        try (InputStream raw = file.opener().open();
                InputStream in = decoders.decode(raw)) {
            return in.readNBytes(HEAD);
        }
    }

    /** Reads the files, each up to its share of the budget, and says whether that was all of them. */
    boolean read(Reading reading) throws IOException {
        long left = budget;
        boolean whole = true;
        for (int i = 0; i < files.size() && left > 0; i++) {
            long share = Math.max(MIN_SHARE, left / (files.size() - i));
            try (InputStream raw = files.get(i).opener().open();
                    InputStream in = decoders.decode(raw)) {
                long read = reading.read(in, files.get(i).name(), share);
                left -= read;
                whole &= read < share && left > 0;
            }
        }
        return whole;
    }

    /** Passes chunks on until the share is read, and says how many bytes they had. */
    static long chunks(
            InputStream in, String name, long firstLine, long share, Chunk.Framing framing, Chunk.Receiver receiver)
            throws IOException {
        AtomicLong read = new AtomicLong();
        try {
            Chunk.split(in, name, firstLine, framing, chunk -> {
                receiver.accept(chunk);
                if (read.addAndGet(chunk.length()) >= share) {
                    throw new Enough();
                }
            });
            return read.get();
        } catch (Enough e) {
            return read.get();
        }
    }

    /** The same for the pages of a parser. */
    static long pages(Parser parser, InputStream in, String name, long share, Consumer<Page> receiver)
            throws IOException {
        AtomicLong read = new AtomicLong();
        try {
            parser.read(in, name, pageTask -> {
                Page page = pageTask.read();
                receiver.accept(page);
                if (read.addAndGet(page.weight()) >= share) {
                    throw new Enough();
                }
            });
            return read.get();
        } catch (Enough e) {
            return read.get();
        }
    }

    private static final class Enough extends IOException {}
}
