package dev.millrace.api;

import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.Charset;
import java.nio.charset.CharsetDecoder;
import java.nio.charset.CoderResult;

/** Text in which each byte that is not of the charset stands as a lone surrogate, so that it passes through an edit. */
public final class RawText {
    private static final char FIRST = 0xdc00;
    private static final int BYTES = 256;

    private RawText() {}

    public static CharBuffer decode(ByteBuffer bytes, Charset charset) {
        CharsetDecoder decoder = charset.newDecoder();
        CharBuffer text = CharBuffer.allocate(bytes.remaining() * (int) Math.ceil(decoder.maxCharsPerByte()));
        CoderResult result = decoder.decode(bytes, text, true);
        while (result.isError()) {
            for (int i = 0; i < result.length(); i++) {
                text.put((char) (FIRST + Byte.toUnsignedInt(bytes.get())));
            }
            result = decoder.decode(bytes, text, true);
        }
        return text.flip();
    }

    public static byte[] encode(String text, Charset charset) {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream(text.length());
        int from = 0;
        for (int at = 0; at < text.length(); at = text.offsetByCodePoints(at, 1)) {
            int raw = text.codePointAt(at) - FIRST;
            if (raw >= 0 && raw < BYTES) {
                bytes.writeBytes(text.substring(from, at).getBytes(charset));
                bytes.write(raw);
                from = at + 1;
            }
        }
        bytes.writeBytes(text.substring(from).getBytes(charset));
        return bytes.toByteArray();
    }
}
