package dev.millrace.sources.spooldir;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.millrace.api.Batch;
import dev.millrace.api.BatchBuilder;
import dev.millrace.api.Context;
import dev.millrace.sources.lines.LineBuffer;
import dev.millrace.sources.lines.Lines;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.Reader;
import java.io.Writer;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.Charset;
import java.nio.charset.CodingErrorAction;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Gives a file's lines. As in Flume, a carriage return stays, and an empty file gives one empty event.
 *
 * @param onError empty lets bad bytes of UTF-8 pass through, and replaces those of other charsets
 * @param maxLength in characters; a longer line is split
 */
record LineDeserializer(Charset input, Charset output, Optional<CodingErrorAction> onError, Optional<Integer> maxLength)
        implements Deserializer {
    private static final int CHUNK = 256 << 10;

    @Override
    public Events open(Path file, Context context) throws IOException {
        if (onError.equals(Optional.of(CodingErrorAction.REPORT))) {
            // Checked first, so that a file that is set aside has given nothing.
            try (Reader in = reader(file)) {
                in.transferTo(Writer.nullWriter());
            } catch (CharacterCodingException e) {
                throw new BadFile("it is not " + input + " throughout, and decodeErrorPolicy is FAIL");
            }
        }
        return new FileLines(file, context);
    }

    private Reader reader(Path file) throws IOException {
        CodingErrorAction action = onError.orElse(CodingErrorAction.REPLACE);
        return new InputStreamReader(
                Files.newInputStream(file),
                input.newDecoder().onMalformedInput(action).onUnmappableCharacter(action));
    }

    private Batch reshape(Batch lines) {
        if (output.equals(UTF_8)
                && maxLength
                        .filter(max -> IntStream.range(0, lines.size()).anyMatch(i -> lines.length(i) > max))
                        .isEmpty()) {
            return lines;
        }
        int max = maxLength.orElse(Lines.MAX_LENGTH);
        BatchBuilder events = new BatchBuilder(lines.size(), lines.bytes());
        for (int i = 0; i < lines.size(); i++) {
            String line = lines.text(i);
            int from = 0;
            do {
                int to = (int) Math.min(line.length(), (long) from + max);
                to += to < line.length() && Character.isLowSurrogate(line.charAt(to)) ? 1 : 0;
                boolean unchanged = to - from == line.length() && output.equals(UTF_8);
                events.add(unchanged ? lines.body(i) : line.substring(from, to).getBytes(output));
                from = to;
            } while (from < line.length());
        }
        return events.build(lines.arrival());
    }

    private final class FileLines implements Events, LineBuffer.Receiver {
        private final Path file;
        private final Context context;
        private final Closeable in;
        private final LineBuffer buffer;
        private List<Batch> found = new ArrayList<>();
        private boolean begun;
        private boolean ended;
        private int unfinished;

        FileLines(Path file, Context context) throws IOException {
            this.file = file;
            this.context = context;
            in = input.equals(UTF_8) && onError.isEmpty() ? Files.newInputStream(file) : reader(file);
            buffer = new LineBuffer(Lines.MAX_LENGTH, context.clock(), this);
        }

        @Override
        public @Nullable List<Batch> next() throws IOException {
            if (ended) {
                return null;
            }
            found = new ArrayList<>();
            byte[] chunk = in instanceof Reader text ? readAsUtf8(text) : ((InputStream) in).readNBytes(CHUNK);
            ended = chunk.length == 0;
            if (!begun) {
                if (chunk.length > 1
                        && Set.of(0xfffe, 0xfeff)
                                .contains(ByteBuffer.wrap(chunk).getShort() & 0xffff)) {
                    throw new BadFile("it is UTF-16; set inputCharset, or save it as UTF-8");
                }
                chunk = ended
                        ? new byte[] {'\n'}
                        : Arrays.copyOfRange(chunk, Lines.byteOrderMark(chunk, chunk.length), chunk.length);
                begun = true;
            }
            buffer.add(chunk, chunk.length);
            if (ended) {
                buffer.end();
                unfinished = found.stream().mapToInt(Batch::size).sum();
            }
            return found;
        }

        @Override
        public int unfinished() {
            return unfinished;
        }

        private byte[] readAsUtf8(Reader text) throws IOException {
            char[] chars = new char[CHUNK + 1];
            int length = Math.max(0, text.read(chars, 0, CHUNK));
            if (length > 0 && Character.isHighSurrogate(chars[length - 1])) {
                length += Math.max(0, text.read(chars, length, 1));
            }
            return new String(chars, 0, length).getBytes(UTF_8);
        }

        @Override
        public void lines(Batch lines) {
            found.add(reshape(lines));
        }

        @Override
        public void overlong(Batch piece, boolean isFirst) throws IOException {
            context.deadLetter(piece, "part of a line of more than " + Lines.MAX_LENGTH + " bytes in " + file);
        }

        @Override
        public void close() throws IOException {
            in.close();
        }
    }
}
