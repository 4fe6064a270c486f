package dev.millrace.records.text;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.millrace.api.page.BadValue;
import dev.millrace.api.page.Bytes;
import dev.millrace.api.page.Cells;
import java.util.HexFormat;

/** The text in which cells hold bytes: {@code \x}, and two hexadecimal digits for each byte. */
public final class Hex {
    private static final int PREFIX_LENGTH = 2;
    private static final HexFormat DIGITS = HexFormat.of();

    private Hex() {}

    /** Sets a cell to the text of some bytes. */
    public static void set(byte[] data, int from, int to, Cells cells, int row) {
        int start = cells.texts().extend(PREFIX_LENGTH + Math.multiplyExact(2, to - from));
        byte[] text = cells.data();
        int at = start;
        text[at++] = '\\';
        text[at++] = 'x';
        for (int i = from; i < to; i++) {
            text[at++] = (byte) DIGITS.toHighHexDigit(data[i]);
            text[at++] = (byte) DIGITS.toLowHexDigit(data[i]);
        }
        cells.endText(row, start);
    }

    /**
     * Appends the bytes that a text stands for.
     *
     * @throws BadValue if it is not in this form
     */
    public static void decode(byte[] text, int from, int to, Bytes out) {
        boolean valid =
                to - from >= PREFIX_LENGTH && (to - from) % 2 == 0 && text[from] == '\\' && text[from + 1] == 'x';
        for (int at = from + PREFIX_LENGTH; valid && at < to; at += 2) {
            valid = HexFormat.isHexDigit(text[at]) && HexFormat.isHexDigit(text[at + 1]);
            out.write(valid ? HexFormat.fromHexDigit(text[at]) << 4 | HexFormat.fromHexDigit(text[at + 1]) : 0);
        }
        if (!valid) {
            throw BadValue.of(new String(text, from, to - from, UTF_8), "is not bytes written like \\x00ff");
        }
    }
}
