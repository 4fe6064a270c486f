package dev.millrace.sources.lines;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.millrace.api.Batch;
import dev.millrace.api.BatchBuilder;
import dev.millrace.api.config.ValueType;
import java.nio.charset.Charset;

/** Text in a charset in which a line feed is the byte 10 and nothing else is. */
public final class Charsets {
    /** The type of a setting that names such a charset. */
    public static final ValueType<Charset> LINE_SAFE = ValueType.CHARSET.map(charset -> {
        if (!new String(new byte[] {'a', '\n'}, charset).equals("a\n")) {
            throw new IllegalArgumentException(
                    "lines cannot be split in this charset; convert the input, for example with iconv");
        }
        return charset;
    });

    private Charsets() {}

    /** Converts lines without headers to UTF-8. UTF-8 itself passes through, bad bytes and all. */
    public static Batch toUtf8(Batch lines, Charset charset) {
        if (charset.equals(UTF_8)) {
            return lines;
        }
        BatchBuilder converted = new BatchBuilder(lines.size(), lines.bytes());
        for (int i = 0; i < lines.size(); i++) {
            converted.add(new String(lines.data(), lines.start(i), lines.length(i), charset));
        }
        return converted.build(lines.arrival());
    }
}
