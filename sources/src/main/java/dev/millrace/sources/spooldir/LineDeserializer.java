package dev.millrace.sources.spooldir;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.millrace.api.Batch;
import dev.millrace.api.BatchBuilder;
import dev.millrace.api.Context;
import dev.millrace.sources.lines.LineBuffer;
import dev.millrace.sources.lines.Lines;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.Reader;
import java.io.Writer;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.Charset;
import java.nio.charset.CodingErrorAction;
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
    public Events open(Path file, FileContent content, long from, Context context) throws IOException {
        if (onError.equals(Optional.of(CodingErrorAction.REPORT))) {
            // Checked first, so that a file that is set aside has given nothing.
            try (Reader in = reader(content)) {
                in.transferTo(Writer.nullWriter());
            } catch (CharacterCodingException e) {
                throw new BadFile("it is not " + input + " throughout, and decodeErrorPolicy is FAIL");
            }
        }
        content.seek(0);
        return new FileLines(file, content, from, context);
    }

    private Reader reader(FileContent content) {
        CodingErrorAction action = onError.orElse(CodingErrorAction.REPLACE);
        return new InputStreamReader(
                content, input.newDecoder().onMalformedInput(action).onUnmappableCharacter(action));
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

    /** A position counts bytes of the file's text in UTF-8, which are the file's own unless it has to be decoded. */
    private final class FileLines implements Events, LineBuffer.Receiver {
        private final Path file;
        private final FileContent content;
        private final long from;
        private final Context context;
        private final @Nullable Reader decoder;
        private final LineBuffer buffer;
        private List<Batch> found = new ArrayList<>();

        /** The position after the last chunk. */
        private long consumed;

        private long position;
        private boolean afterLineFeed = true;

        FileLines(Path file, FileContent content, long from, Context context) {
            this.file = file;
            this.content = content;
            this.from = from;
            this.context = context;
            position = from;
            decoder = input.equals(UTF_8) && onError.isEmpty() ? null : reader(content);
            // The byte before the first line tells whether the line before it was ended.
            consumed = decoder == null ? content.skip(from - 1) : 0;
            buffer = new LineBuffer(Lines.MAX_LENGTH, context.clock(), this);
        }

        @Override
        public @Nullable List<Batch> next() throws IOException {
            byte[] chunk = decoder != null ? readAsUtf8(decoder) : content.readNBytes(CHUNK);
            if (chunk.length == 0) {
                return null;
            }
            int skipped = consumed <= from ? preamble(chunk) : 0;
            int whole = Lines.endOfLastLine(chunk, skipped, chunk.length);
            position = whole > 0 ? Math.max(position, consumed + whole) : position;
            consumed += chunk.length;
            found = new ArrayList<>();
            buffer.add(skipped == 0 ? chunk : Arrays.copyOfRange(chunk, skipped, chunk.length), chunk.length - skipped);
            return found;
        }

        /** How many bytes of a chunk come before the first line of this pass. */
        private int preamble(byte[] chunk) throws BadFile {
            if (from == 0) {
                if (chunk.length > 1
                        && Set.of(0xfffe, 0xfeff)
                                .contains(ByteBuffer.wrap(chunk).getShort() & 0xffff)) {
                    throw new BadFile("it is UTF-16; set inputCharset, or save it as UTF-8");
                }
                return Lines.byteOrderMark(chunk, chunk.length);
            }
            int known = (int) Math.min(chunk.length, from - consumed);
            afterLineFeed = known == 0 ? afterLineFeed : chunk[known - 1] == '\n';
            // A line that was given without its line feed does not end a second time when that comes.
            return !afterLineFeed && known < chunk.length && chunk[known] == '\n' ? known + 1 : known;
        }

        @Override
        public boolean hasTail() {
            return position < consumed || content.length() == 0;
        }

        @Override
        public List<Batch> tail() throws IOException {
            found = new ArrayList<>();
            buffer.add(new byte[] {'\n'}, 1);
            position = consumed;
            return found;
        }

        @Override
        public long position() {
            return position;
        }

        @Override
        public long bytesRead() {
            return Math.max(0, content.tell() - Math.max(0, consumed - position));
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
    }
}
