package dev.millrace.records.guess;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.millrace.records.files.Decoders;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.SequenceInputStream;
import java.util.List;
import java.util.Optional;

/**
 * The input that a guess looks at. It is read several times.
 *
 * @param budget how many decoded bytes to read of all files together
 */
public record Sample(List<File> files, Decoders decoders, long budget) {
    private static final int MIN_SHARE = 1 << 20;
    private static final int HEAD = 1 << 20;

    /** One file. */
    public record File(String name, Opener opener) {
        /** Stands for a longer file of which only the start is at hand. A scan ends there, as it does at its quota. */
        public static File ofStart(String name, byte[] start) {
            InputStream rest = new InputStream() {
                @Override
                public int read() throws IOException {
                    throw new QuotaReached();
                }

                @Override
                public int read(byte[] into, int from, int length) throws IOException {
                    return read();
                }
            };
            return new File(name, () -> new SequenceInputStream(new ByteArrayInputStream(start), rest));
        }
    }

    /** Opens a file from its start. */
    public interface Opener {
        InputStream open() throws IOException;
    }

    /** Reads one decoded file, and reports its progress to the quota. */
    interface Scanner {
        void scan(InputStream in, String name, Quota quota) throws IOException;
    }

    /** Counts the bytes that were read of one file, and ends the scan by an exception once they reach the limit. */
    static final class Quota {
        private final long limit;
        private long used;

        private Quota(long limit) {
            this.limit = limit;
        }

        void use(long bytes) throws QuotaReached {
            used += bytes;
            if (used >= limit) {
                throw new QuotaReached();
            }
        }
    }

    private static final class QuotaReached extends IOException {
        QuotaReached() {
            super("the sample is too short; guess from a file");
        }
    }

    /** The first bytes of a decoded file. */
    @SuppressWarnings("ArrayRecordComponent") // Heads are never compared.
    record Head(String name, byte[] bytes) {}

    /** Returns the head of the first file that is not blank. */
    Head head() throws IOException {
        return first((in, name) -> Optional.of(new Head(name, in.readNBytes(HEAD)))
                .filter(head -> !new String(head.bytes(), UTF_8).isBlank()));
    }

    /** Returns what a search finds in the first decoded file that has it. */
    <T> T first(Decoders.Search<T> search) throws IOException {
        for (File file : files) {
            Optional<T> found = decoders.findFirst(file.opener().open(), file.name(), search);
            if (found.isPresent()) {
                return found.get();
            }
        }
        throw new IOException("the input is empty, so there is nothing to guess from");
    }

    /** Scans each file up to its share of the budget, and returns whether the whole input was read. */
    boolean scan(Scanner scanner) throws IOException {
        long left = budget;
        boolean whole = true;
        for (int i = 0; i < files.size() && left > 0; i++) {
            File file = files.get(i);
            Quota quota = new Quota(Math.max(MIN_SHARE, left / (files.size() - i)));
            try {
                decoders.forEach(file.opener().open(), file.name(), bytes -> {}, (in, name) -> {
                    scanner.scan(in, name, quota);
                    return true;
                });
            } catch (IOException e) {
                if (!(e instanceof QuotaReached || e.getCause() instanceof QuotaReached)) {
                    throw e;
                }
                whole = false;
            }
            left -= quota.used;
        }
        return whole && left > 0;
    }
}
