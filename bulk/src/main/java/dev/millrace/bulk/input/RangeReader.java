package dev.millrace.bulk.input;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.millrace.api.load.Data;
import dev.millrace.api.load.SeekableStream;
import dev.millrace.api.page.BadDataException;
import dev.millrace.api.page.PageConsumer;
import dev.millrace.records.parquet.ParquetParser;
import dev.millrace.records.text.Chunk;
import dev.millrace.records.text.LimitedStream;
import dev.millrace.records.text.TextFile;
import dev.millrace.records.text.TextInput;
import dev.millrace.records.text.TextParser;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import java.util.Optional;

/** Reads ranges of files, and answers the questions by which a {@link FileSplitter} finds where to cut them. */
record RangeReader(InputFile file, Decoding decoding, FileRange range) {
    /** A guess at a record's start looks back this far for a line feed. */
    private static final int LOOK_BACK = 64 << 10;

    /**
     * What a range of a text file holds, if a record begins at {@code from}.
     *
     * @param to the end of its last whole record, or 0 if the file cannot be cut there
     * @param lines how many lines lie in between
     */
    record Scan(long from, long to, long lines) {
        static Scan of(Data answer) {
            return new Scan(answer.number("from"), answer.number("to"), answer.number("lines"));
        }

        Data toData() {
            return Data.NONE.with("from", from).with("to", to).with("lines", lines);
        }
    }

    /** Only in plain UTF-8 are the offsets of the text those of the file. */
    static boolean canSplit(Decoding decoding) {
        return decoding.decoders().isEmpty()
                && (decoding.parser() instanceof ParquetParser
                        || (decoding.parser() instanceof TextParser text
                                && text.charset().equals(UTF_8)));
    }

    List<Long> rowGroupOffsets() throws IOException {
        try (SeekableStream in = file.open()) {
            return ParquetParser.rowGroupOffsets(in, file.name());
        }
    }

    /**
     * Finds the records of the range without parsing their values.
     *
     * @param guesses whether to begin at the start of the line in which the range begins
     */
    Scan scan(boolean guesses) throws IOException {
        try (SeekableStream in = file.open()) {
            long from = guesses ? lineStart(in) : range.from();
            in.seek(from);
            try {
                TextFile text = readText(
                        new LimitedStream(in, range.to() - from), from, 1, endsItsRecords -> true, unparsed -> {});
                return new Scan(
                        from,
                        text.lineAfterCut().isPresent() ? range.to() - text.heldBack() : 0,
                        text.lineAfterCut().orElse(1) - 1);
            } catch (BadDataException e) {
                // Either the guess was wrong, or the task that reads this part of the file will report the same.
                return new Scan(from, 0, 0);
            }
        }
    }

    private long lineStart(SeekableStream in) throws IOException {
        long start = Math.max(0, range.from() - LOOK_BACK);
        in.seek(start);
        byte[] before = in.readNBytes((int) (range.from() - start));
        return start + Chunk.lastLineEnd(before, before.length);
    }

    private TextFile readText(InputStream records, long from, long line, TextFile.Writer writer, PageConsumer consumer)
            throws IOException {
        try (InputStream head = from == 0 ? null : file.open()) {
            TextFile text = new TextFile(
                    TextInput.open(head != null ? head : records, UTF_8),
                    file.name(),
                    TextFile.Start.BEGINNING,
                    writer);
            if (head != null) {
                text.continueWith(records, line);
            }
            ((TextParser) decoding.parser()).read(text, consumer);
            return text;
        }
    }

    /** Reads the range's rows. If asked to, it returns the checksum of the range's bytes. */
    Optional<String> read(boolean withChecksum, PageConsumer rows) throws IOException {
        PageConsumer consumer = decoding.pathColumns().filling(file.name(), rows);
        try (SeekableStream in = file.open()) {
            in.seek(range.from());
            ChecksumStream bytes = new ChecksumStream(new LimitedStream(in, range.length()), 0);
            if (decoding.parser() instanceof ParquetParser parquet) {
                bytes.readUpTo(withChecksum ? range.length() : 0);
                parquet.read(in, file.name(), range.from(), range.to(), consumer);
            } else {
                readText(bytes, range.from(), range.line(), TextFile.Writer.DONE, consumer);
            }
            return Optional.of(bytes.checksum()).filter(any -> withChecksum);
        } finally {
            // This failure comes before any other, since a file that has changed looks damaged.
            requireUnchanged();
        }
    }

    private void requireUnchanged() throws IOException {
        if (!file.version().equals(range.version())) {
            throw new BadDataException(file.name() + " has changed during the run; run again once it is complete");
        }
    }
}
