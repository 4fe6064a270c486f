package dev.millrace.bulk.input;

import dev.millrace.api.config.Settings;
import dev.millrace.api.load.Compression;
import dev.millrace.api.load.Parser;
import dev.millrace.api.load.SeekableStream;
import dev.millrace.api.page.BadDataException;
import dev.millrace.api.page.PageConsumer;
import dev.millrace.records.Compressions;
import dev.millrace.records.guess.Guess;
import java.io.EOFException;
import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.function.LongConsumer;

/** The {@code decoders} and the {@code parser} of an input that gives bytes. */
public record Decoding(Compression decoders, Parser parser) {
    public static Decoding of(Settings input) {
        if (!input.isSet(Guess.PARSER)) {
            throw input.invalid(Guess.PARSER, "is required; millrace guess can write it");
        }
        return new Decoding(
                Compressions.decoders(input), input.section(Guess.PARSER).create(Parser.class));
    }

    /** Whether the parser reads ranges of a file, instead of a stream. */
    boolean readsInPlace() {
        return parser.needsSeek() && decoders.equals(Compression.NONE);
    }

    public void read(InputStream raw, String name, PageConsumer consumer) throws IOException {
        if (readsInPlace() && raw instanceof SeekableStream file && file.length() > 0) {
            readInPlace(file, name, consumer);
            return;
        }
        try (InputStream decoded = decode(raw, name, consumer::advance)) {
            parser.read(decoded, name, consumer);
        }
    }

    private void readInPlace(SeekableStream file, String name, PageConsumer consumer) throws IOException {
        consumer.advance(file.length());
        try {
            parser.read(file, name, consumer);
        } catch (IOException e) {
            requireUnchanged(file, name); // A file that is being rewritten looks damaged.
            throw e;
        }
        requireUnchanged(file, name);
    }

    private static void requireUnchanged(SeekableStream file, String name) throws IOException {
        if (file.hasChanged()) {
            throw new IOException(name + " was replaced during the run; run again");
        }
    }

    /** Applies the decoders, and reports each raw byte that they take. */
    InputStream decode(InputStream raw, String name, LongConsumer progress) throws IOException {
        Source source = new Source(raw, name, progress);
        return new FilterInputStream(source.withFileName(() -> decoders.decode(source))) {
            @Override
            public int read(byte[] into, int from, int length) throws IOException {
                return source.withFileName(() -> in.read(into, from, length));
            }
        };
    }

    private interface Step<T> {
        T take() throws IOException;
    }

    /** The raw bytes of a file. It tells a failure to read them from a decoder's complaint about their content. */
    private static final class Source extends FilterInputStream {
        private final String name;
        private final LongConsumer progress;
        private boolean failed;

        Source(InputStream raw, String name, LongConsumer progress) {
            super(raw);
            this.name = name;
            this.progress = progress;
        }

        @Override
        public int read(byte[] into, int from, int length) throws IOException {
            try {
                int count = in.read(into, from, length);
                progress.accept(Math.max(0, count));
                return count;
            } catch (IOException e) {
                failed = true;
                throw e;
            }
        }

        /** Runs a step of a decoder, and adds the file's name to its failure. */
        <T> T withFileName(Step<T> step) throws IOException {
            try {
                return step.take();
            } catch (IOException e) {
                String message =
                        name + (e instanceof EOFException ? " ends too soon; it may have been cut" : " cannot be read");
                throw failed ? new IOException(message, e) : new BadDataException(message, e);
            }
        }
    }
}
