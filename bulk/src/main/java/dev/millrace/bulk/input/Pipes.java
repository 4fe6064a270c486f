package dev.millrace.bulk.input;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.millrace.api.config.Settings;
import dev.millrace.api.load.Data;
import dev.millrace.api.load.GuessResult;
import dev.millrace.api.load.Input;
import dev.millrace.api.load.SeekableStream;
import dev.millrace.api.page.PageConsumer;
import dev.millrace.api.page.Schema;
import dev.millrace.records.files.SeekableCopy;
import dev.millrace.records.guess.Guess;
import dev.millrace.records.guess.Sample;
import dev.millrace.records.text.LimitedStream;
import java.io.ByteArrayInputStream;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.io.SequenceInputStream;
import java.util.List;

/** What the inputs have in common whose bytes can be read only once. */
final class Pipes {
    /** The sample for a guess is held in memory. */
    private static final int SAMPLE = 16 << 20;

    /** Reads the bytes of a pipe into a consumer. */
    interface Reader {
        void read(Decoding decoding, PageConsumer consumer) throws IOException;
    }

    private Pipes() {}

    /**
     * Guesses from the start of a stream.
     *
     * @param atEnd is closed if the stream has been read to its end, before anything is guessed
     */
    static GuessResult guess(
            Settings options, InputStream in, String name, Closeable atEnd, long budget, List<String> guessers)
            throws IOException {
        byte[] head = in.readNBytes(SAMPLE);
        boolean isWhole = head.length < SAMPLE;
        // Zip, xlsx and Parquet files have their directory at the end.
        if (!isWhole && new String(head, 0, 4, ISO_8859_1).matches("PK\3\4|PAR1")) {
            try (SeekableStream copy = SeekableCopy.of(new SequenceInputStream(new ByteArrayInputStream(head), in))) {
                atEnd.close();
                Sample.Opener opener = () -> {
                    copy.seek(0);
                    return new LimitedStream(copy, Long.MAX_VALUE);
                };
                return Guess.of(options, List.of(new Sample.File(name, opener)), budget, guessers);
            }
        }
        if (!isWhole) {
            return Guess.of(options, List.of(Sample.File.ofStart(name, head)), SAMPLE, guessers);
        }
        atEnd.close();
        return Guess.of(
                options, List.of(new Sample.File(name, () -> new ByteArrayInputStream(head))), budget, guessers);
    }

    /** Returns a plan of one task. */
    static Input.Plan plan(Settings options, Data task, Reader reader) {
        Decoding decoding = Decoding.of(options);
        return new Input.Plan() {
            @Override
            public Schema schema() {
                return decoding.schema();
            }

            @Override
            public List<Data> tasks() {
                return List.of(task);
            }

            @Override
            public Data committed(List<Data> reports) throws IOException {
                decoding.parser().committed();
                return Data.NONE;
            }

            @Override
            public Data read(Data any, PageConsumer consumer) throws IOException {
                reader.read(decoding, consumer);
                return Data.NONE;
            }
        };
    }
}
