package dev.millrace.records.guess;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.millrace.api.page.BadValue;
import dev.millrace.records.text.ByteSearch;
import dev.millrace.records.text.Chunk;
import dev.millrace.records.text.Utf8;
import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** Detects the charset of a sample from its byte order mark, or else from all its lines that are not ASCII. */
final class CharsetGuess {
    private static final int MAX_WORD_BYTES = 8000;
    private static final int SHOWN_WORDS = 5;

    /** Holds the distinct words that are not ASCII. A value that many rows repeat counts as evidence only once. */
    private final Map<String, byte[]> words = new LinkedHashMap<>();

    private int wordBytes;
    private long validLines;
    private long invalidLines;
    private String firstInvalid = "";

    private CharsetGuess() {}

    static Charset of(Sample sample, List<String> notes) throws IOException {
        String start = HexFormat.of().formatHex(Arrays.copyOf(sample.head().bytes(), 4));
        if (start.matches("fffe0000|0000feff")) {
            return Charset.forName("UTF-32");
        }
        if (start.matches("(fffe|feff)....")) {
            return StandardCharsets.UTF_16;
        }
        if (start.matches("(?!00)..00(?!00)..00")) {
            return StandardCharsets.UTF_16LE;
        }
        if (start.matches("00(?!00)..00(?!00)..")) {
            return StandardCharsets.UTF_16BE;
        }
        CharsetGuess lines = new CharsetGuess();
        sample.scan((in, name, quota) -> Chunk.split(in, name, 1, Chunk::lastLineEnd, chunk -> {
            lines.add(chunk);
            quota.use(chunk.length());
        }));
        // Text in another charset is seldom valid UTF-8 by chance, so a file with many such lines is a mixture.
        if (lines.invalidLines <= lines.validLines * 2 || start.startsWith("efbbbf")) {
            if (lines.invalidLines > 0) {
                notes.add(
                        lines.firstInvalid
                                + " is not UTF-8, though other lines are. The run will stop there; mend it, or set stop_on_invalid_record: false");
            }
            return UTF_8;
        }
        Charset charset = LegacyCharsets.choose(lines.words.values(), lines.firstInvalid);
        String shown = lines.words.values().stream()
                .limit(SHOWN_WORDS)
                .map(word -> new String(word, charset))
                .collect(Collectors.joining(" "));
        notes.add("The input is not UTF-8, and looks like " + name(charset) + ", in which it has "
                + BadValue.quote(shown) + ". If these letters are wrong, set charset in the seed and guess again");
        return charset;
    }

    /** The name to write in a config. */
    static String name(Charset charset) {
        return charset.name().equals("windows-31j") ? "MS932" : charset.name();
    }

    private void add(Chunk chunk) {
        byte[] data = chunk.data();
        for (int at = 0, end; (at = ByteSearch.skipAscii(data, at, chunk.length())) < chunk.length(); at = end) {
            end = ByteSearch.findLineEnd(data, at, chunk.length());
            if (Utf8.isValid(data, at, end)) {
                validLines++;
                continue;
            }
            firstInvalid = invalidLines++ == 0 ? chunk.name() + ":" + chunk.line(at) : firstInvalid;
            int start = at;
            while (start > 0 && isWordByte(data[start - 1])) {
                start--;
            }
            addWords(data, start, end);
        }
    }

    private void addWords(byte[] data, int from, int to) {
        for (int start = from, end; start < to && wordBytes < MAX_WORD_BYTES; start = end + 1) {
            end = start;
            while (end < to && end - start < MAX_WORD_BYTES && isWordByte(data[end])) {
                end++;
            }
            if (ByteSearch.skipAscii(data, start, end) < end) {
                byte[] word = Arrays.copyOfRange(data, start, end);
                wordBytes += words.putIfAbsent(new String(word, ISO_8859_1), word) == null ? word.length : 0;
            }
        }
    }

    /** Whether a byte is a letter or a digit, or may be part of a character of several bytes. */
    private static boolean isWordByte(byte value) {
        return value < 0 || value >= '@' || (value >= '0' && value <= '9');
    }
}
