package dev.millrace.bulk.input;

import dev.millrace.api.config.Settings;
import dev.millrace.api.load.Parser;
import dev.millrace.api.load.SeekableStream;
import dev.millrace.api.page.PageConsumer;
import dev.millrace.api.page.Schema;
import dev.millrace.records.Compressions;
import dev.millrace.records.csv.CsvParser;
import dev.millrace.records.files.Decoders;
import dev.millrace.records.guess.Guess;
import dev.millrace.records.text.TextParser;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;

/** The way from the bytes of an input to its rows: its {@code decoders}, its {@code parser}, and the columns from paths. */
public record Decoding(Decoders decoders, Parser parser, PathColumns pathColumns) {
    public static Decoding of(Settings input) {
        if (!input.isSet(Guess.PARSER)) {
            throw input.invalid(Guess.PARSER, "is required; millrace guess can write it");
        }
        return new Decoding(
                Compressions.decoders(input), input.section(Guess.PARSER).create(Parser.class), new PathColumns(input));
    }

    Decoding with(Parser other) {
        return new Decoding(decoders, other, pathColumns);
    }

    /** Returns the parser's columns, followed by those from paths. */
    public Schema schema() {
        return pathColumns.appendTo(parser.schema());
    }

    /** Whether a file is read by ranges, instead of as a stream. */
    boolean readsInPlace() {
        return decoders.isEmpty() ? parser.needsSeek() : decoders.needsSeek();
    }

    /** Whether a later run can read just what has been appended to a file. */
    boolean isContinuable() {
        return parser instanceof TextParser && !decoders.hasArchive();
    }

    /** Reads one file, or each member if it is an archive. */
    public void read(InputStream raw, String name, PageConsumer consumer) throws IOException {
        if (!(readsInPlace() && raw instanceof SeekableStream file && file.length() > 0)) {
            decoders.forEach(raw, name, consumer::advance, new Parsing(consumer));
            return;
        }
        try {
            if (decoders.isEmpty()) {
                consumer.advance(file.length());
                parser.read(file, name, pathColumns.filling(name, consumer));
            } else {
                decoders.forEach(file, name, consumer::advance, new Parsing(consumer));
            }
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

    /** Parses the files that one stored file gives. */
    private final class Parsing implements Decoders.Receiver {
        private final PageConsumer consumer;
        private Parser current = parser;

        Parsing(PageConsumer consumer) {
            this.consumer = consumer;
        }

        @Override
        public boolean accept(InputStream in, String name) throws IOException {
            InputStream whole = in;
            // If no plan has chosen a reference header, as on a pipe, the first member with rows gives it.
            if (decoders.hasArchive() && current instanceof CsvParser csv && csv.skippedLines() > 0) {
                whole = new BufferedInputStream(in);
                whole.mark(Integer.MAX_VALUE);
                current = csv.header(whole, name).<Parser>map(csv::expecting).orElse(csv);
                whole.reset();
                whole.mark(0);
            }
            current.read(whole, name, pathColumns.filling(name, consumer));
            return true;
        }
    }
}
