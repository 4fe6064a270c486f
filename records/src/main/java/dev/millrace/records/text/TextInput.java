package dev.millrace.records.text;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.millrace.api.config.Setting;
import dev.millrace.api.config.ValueType;
import dev.millrace.api.page.BadValue;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.Reader;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.Charset;
import java.nio.charset.CharsetEncoder;
import java.nio.charset.CodingErrorAction;
import java.util.Arrays;

/**
 * Transcodes a file to UTF-8 and drops its byte order mark. Invalid input becomes the byte 0xFF, which is invalid in
 * UTF-8 too.
 */
public final class TextInput extends InputStream {
    public static final Setting<Charset> CHARSET = Setting.of("charset", ValueType.CHARSET, "The charset of the files.")
            .byDefault("UTF-8");

    private static final byte[] BYTE_ORDER_MARK = {(byte) 0xef, (byte) 0xbb, (byte) 0xbf};
    private static final int CHARS = 16 << 10;

    private final Reader reader;
    private final CharsetEncoder encoder = UTF_8.newEncoder();
    private final CharBuffer chars = CharBuffer.allocate(CHARS);
    private final ByteBuffer ready = ByteBuffer.allocate(3 * CHARS).limit(0);

    private TextInput(InputStream in, Charset charset) {
        // Invalid input becomes a lone surrogate, which the encoder reports and fill() turns into 0xFF.
        reader = new InputStreamReader(
                in,
                charset.newDecoder()
                        .onMalformedInput(CodingErrorAction.REPLACE)
                        .onUnmappableCharacter(CodingErrorAction.REPLACE)
                        .replaceWith(String.valueOf(Character.MAX_LOW_SURROGATE)));
    }

    /** Returns the file's text as a UTF-8 stream that supports marks. */
    public static InputStream open(InputStream raw, Charset charset) throws IOException {
        InputStream in = new BufferedInputStream(charset.equals(UTF_8) ? raw : new TextInput(raw, charset));
        in.mark(BYTE_ORDER_MARK.length);
        if (!Arrays.equals(in.readNBytes(BYTE_ORDER_MARK.length), BYTE_ORDER_MARK)) {
            in.reset();
        }
        return in;
    }

    /** Returns the error for a record that is not valid in the charset. */
    public static BadValue notIn(Charset charset) {
        return new BadValue("this is not " + charset + " text; set charset, or decoders if the file is compressed");
    }

    @Override
    public int read() throws IOException {
        return fill() ? ready.get() & 0xff : -1;
    }

    @Override
    public int read(byte[] into, int from, int length) throws IOException {
        if (!fill()) {
            return -1;
        }
        int count = Math.min(length, ready.remaining());
        ready.get(into, from, count);
        return count;
    }

    private boolean fill() throws IOException {
        while (!ready.hasRemaining()) {
            if (reader.read(chars) < 0) {
                return false;
            }
            chars.flip();
            ready.clear();
            while (encoder.encode(chars, ready, false).isError()) {
                chars.get();
                ready.put((byte) 0xff);
            }
            chars.compact();
            ready.flip();
        }
        return true;
    }
}
