package dev.millrace.records.guess;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.ibm.icu.text.CharsetDetector;
import com.ibm.icu.text.CharsetMatch;
import dev.millrace.records.Bytes;
import dev.millrace.records.text.Chunk;
import dev.millrace.records.text.Scan;
import dev.millrace.records.text.Utf8;
import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;

/** Tells a charset from the lines that are not ASCII, wherever in the sample they are. */
final class CharsetGuess {
    private static final int ENOUGH = 8000;
    private static final Charset WESTERN = Charset.forName("windows-1252");
    /** ICU's names, and the wider charsets that Windows saves under them. */
    private static final Map<String, String> WIDER = Map.of("Shift_JIS", "MS932", "ISO-8859-1", "windows-1252");
    /** One accented letter in a word of ASCII ones. */
    private static final Pattern ACCENT = Pattern.compile(
            "(?<![\\x80-\\xff])(?:[a-zA-Z][\\xc0-\\xff]|[\\xc0-\\xff][a-z]{2}|[\\xa0-\\xbf][ \\d,])(?![\\x80-\\xff])");

    private final Bytes foreign = new Bytes(0);
    private long validLines;
    private long invalidLines;
    private String firstInvalid = "";

    private CharsetGuess() {}

    static Charset of(Sample sample, List<String> notes) throws IOException {
        String start = HexFormat.of().formatHex(Arrays.copyOf(sample.head(), 4));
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
        sample.read((in, name, share) -> Sample.chunks(in, name, 1, share, Chunk::lastLineEnd, lines::look));
        if (lines.invalidLines <= lines.validLines / 4 || start.startsWith("efbbbf")) {
            if (lines.invalidLines > 0) {
                notes.add(
                        lines.firstInvalid
                                + " is not UTF-8, though other lines are. The run will stop there; mend it, or set stop_on_invalid_record: false");
            }
            return UTF_8;
        }
        Charset charset = detect(lines.foreign.toArray());
        notes.add("The input is not UTF-8, and looks like " + charset
                + ". Check its letters with millrace preview, and set charset if they are wrong");
        return charset;
    }

    private void look(Chunk chunk) {
        byte[] data = chunk.data();
        for (int at = 0, end; (at = Scan.skipAscii(data, at, chunk.length())) < chunk.length(); at = end) {
            end = Scan.find(data, at, chunk.length(), (byte) '\n', (byte) '\r', (byte) '\r');
            if (Utf8.isValid(data, at, end)) {
                validLines++;
                continue;
            }
            firstInvalid = invalidLines++ == 0 ? chunk.name() + ":" + chunk.line(at) : firstInvalid;
            if (foreign.size() < ENOUGH) {
                int word = at;
                while (word > 0 && data[word - 1] >= 'A') {
                    word--;
                }
                foreign.write(data, word, end - word);
                foreign.write(' ');
            }
        }
    }

    private static Charset detect(byte[] bytes) {
        String text = new String(bytes, ISO_8859_1);
        boolean latin = ACCENT.matcher(text).results().count() * 2
                > text.chars().filter(each -> each > Byte.MAX_VALUE).count();
        // ICU judges by counts, and cannot tell anything from a few words.
        byte[] repeated = text.repeat(ENOUGH / bytes.length + 1).getBytes(ISO_8859_1);
        for (CharsetMatch match : new CharsetDetector().setText(repeated).detectAll()) {
            String name = WIDER.getOrDefault(match.getName(), match.getName());
            boolean plausible = latin
                    ? name.matches("ISO-8859-[29]|windows-125[024]") && bytes.length > ENOUGH / 8
                    : !name.startsWith("UTF")
                            && !name.startsWith("IBM")
                            && !name.matches("ISO-8859-[29]|windows-125[024]");
            if (name.equals("EUC-KR") && !decodes(Charset.forName(name), bytes)) {
                name = "x-windows-949";
            }
            if (plausible && Charset.isSupported(name) && decodes(Charset.forName(name), bytes)) {
                return Charset.forName(name);
            }
        }
        return decodes(WESTERN, bytes) ? WESTERN : ISO_8859_1;
    }

    private static boolean decodes(Charset charset, byte[] bytes) {
        return new String(bytes, charset).indexOf(0xfffd) < 0;
    }
}
