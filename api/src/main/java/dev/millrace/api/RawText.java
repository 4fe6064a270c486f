package dev.millrace.api;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.Charset;
import java.nio.charset.CharsetDecoder;
import java.nio.charset.CoderResult;
import java.util.HexFormat;

/**
 * Converts between bytes and strings without loss. Each byte that is invalid in the charset becomes a lone surrogate,
 * like Python's {@code surrogateescape}. Header values use this form with UTF-8, so a binary Kafka key passes through
 * unchanged.
 */
public final class RawText {
    private static final char FIRST = 0xdc00;
    private static final int BYTES = 256;

    private static final int FIRST_NON_ASCII = 0x80;
    private static final char REPLACEMENT = 0xfffd;
    private static final HexFormat HEX = HexFormat.of().withUpperCase();

    private RawText() {}

    public static String fromUtf8(byte[] bytes) {
        String text = new String(bytes, UTF_8);
        return text.indexOf(REPLACEMENT) < 0
                ? text
                : decode(ByteBuffer.wrap(bytes), UTF_8).toString();
    }

    /** Reads the remaining bytes, and leaves the buffer's position as it is. */
    public static String fromUtf8(ByteBuffer bytes) {
        byte[] copy = new byte[bytes.remaining()];
        bytes.get(bytes.position(), copy);
        return fromUtf8(copy);
    }

    public static byte[] toUtf8(String text) {
        return isBinary(text) ? encode(text, UTF_8) : text.getBytes(UTF_8);
    }

    /** Whether the text stands for bytes that are not UTF-8. */
    public static boolean isBinary(String text) {
        for (int at = 0; at < text.length(); at++) {
            if (isRawByte(text.charAt(at)) && (at == 0 || !Character.isHighSurrogate(text.charAt(at - 1)))) {
                return true;
            }
        }
        return false;
    }

    /** Whether a code point stands for a byte that is not UTF-8. That byte is its low eight bits. */
    public static boolean isRawByte(int codePoint) {
        return codePoint >= FIRST + FIRST_NON_ASCII && codePoint < FIRST + BYTES;
    }

    /**
     * Percent-encodes a binary value, as in {@code id%00%FF}, for a destination that holds only text. Other values are
     * unchanged.
     */
    public static String printable(String text) {
        return isBinary(text) ? percentEncoded(toUtf8(text)) : text;
    }

    private static String percentEncoded(byte[] bytes) {
        StringBuilder text = new StringBuilder();
        for (byte each : bytes) {
            if (each > 0 && Character.isLetterOrDigit(each)) {
                text.append((char) each);
            } else {
                text.append('%').append(HEX.toHexDigits(each));
            }
        }
        return text.toString();
    }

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
        // An ASCII byte is always valid UTF-8, so a surrogate that claims to be one did not come from decode.
        int lowest = charset.equals(UTF_8) ? FIRST_NON_ASCII : 0;
        int from = 0;
        for (int at = 0; at < text.length(); at = text.offsetByCodePoints(at, 1)) {
            int raw = text.codePointAt(at) - FIRST;
            if (raw >= lowest && raw < BYTES) {
                bytes.writeBytes(text.substring(from, at).getBytes(charset));
                bytes.write(raw);
                from = at + 1;
            }
        }
        bytes.writeBytes(text.substring(from).getBytes(charset));
        return bytes.toByteArray();
    }
}
