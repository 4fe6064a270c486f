package dev.millrace.bulk.input;

import dev.millrace.records.Compression;
import dev.millrace.records.Feed;
import dev.millrace.records.Parser;
import dev.millrace.records.config.Options;
import dev.millrace.records.guess.Guess;
import java.io.EOFException;
import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStream;

/** The {@code decoders} and the {@code parser} of an input that gives bytes. */
record Decoding(Compression.Chain decoders, Parser parser) {
    static Decoding of(Options input) {
        if (!input.isSet(Guess.PARSER)) {
            throw input.invalid(Guess.PARSER, "is required; millrace guess can write it");
        }
        return new Decoding(
                Compression.Chain.of(input, Compression.DECODERS),
                input.section(Guess.PARSER).create(Parser.class));
    }

    void read(InputStream raw, String name, Feed feed) throws IOException {
        InputStream counted = new FilterInputStream(raw) {
            @Override
            public int read(byte[] into, int from, int length) throws IOException {
                int count = in.read(into, from, length);
                feed.advance(Math.max(0, count));
                return count;
            }
        };
        try (InputStream decoded = naming(name, () -> decoders.decode(counted))) {
            parser.read(
                    new FilterInputStream(decoded) {
                        @Override
                        public int read(byte[] into, int from, int length) throws IOException {
                            return naming(name, () -> in.read(into, from, length));
                        }
                    },
                    name,
                    feed);
        }
    }

    private interface Step<T> {
        T take() throws IOException;
    }

    /** A decoder's own messages do not say which file it is reading. */
    private static <T> T naming(String name, Step<T> step) throws IOException {
        try {
            return step.take();
        } catch (IOException e) {
            throw new IOException(
                    name + (e instanceof EOFException ? " ends too soon; it may have been cut" : " cannot be read"), e);
        }
    }
}
