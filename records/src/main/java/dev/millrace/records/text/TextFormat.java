package dev.millrace.records.text;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.millrace.api.load.Compression;
import dev.millrace.api.load.Formatter;
import dev.millrace.api.page.BadDataException;
import dev.millrace.api.page.BadValue;
import dev.millrace.api.page.Bytes;
import dev.millrace.api.page.Page;
import dev.millrace.api.page.PageWriter;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.Charset;

/**
 * A text format with a header and then the rows. Pages are formatted, transcoded and compressed in parallel.
 *
 * @param header in UTF-8
 */
public record TextFormat(Bytes header, RowPrinter rows, Charset charset) implements Formatter.Format {
    /** Writes rows as UTF-8. Several threads use it at once. */
    public interface RowPrinter {
        void print(Page page, int row, Bytes out);
    }

    @Override
    public PageWriter open(OutputStream out, Compression encoders) throws IOException {
        Compression.PieceWriter file = encoders.open(out);
        file.compress(convert(header, true)).write();
        return new PageWriter() {
            @Override
            public Step encode(Page page) throws IOException {
                Bytes text = new Bytes((int) Math.min(1 << 20, page.weight() * 3 / 2));
                for (int row = 0; row < page.size(); row++) {
                    rows.print(page, row, text);
                }
                return file.compress(convert(text, false));
            }

            @Override
            public void finish() throws IOException {
                file.finish();
            }
        };
    }

    private Bytes convert(Bytes utf8, boolean first) throws IOException {
        if (charset.equals(UTF_8)) {
            return utf8;
        }
        CharBuffer text = CharBuffer.wrap(utf8.toString());
        try {
            ByteBuffer encoded = charset.newEncoder().encode(text);
            // Some charsets begin whatever they encode with a byte order mark.
            int mark = 2 * "a".getBytes(charset).length - "aa".getBytes(charset).length;
            int skipped = Math.min(mark, encoded.limit());
            Bytes converted = new Bytes(encoded.limit());
            converted.write("a".getBytes(charset), 0, first ? mark : 0);
            converted.write(encoded.array(), encoded.arrayOffset() + skipped, encoded.limit() - skipped);
            return converted;
        } catch (CharacterCodingException e) {
            throw new BadDataException(charset + " has no character for the start of "
                    + BadValue.quote(text.toString().lines().findFirst().orElse(""))
                    + "; write UTF-8, or replace that character");
        }
    }
}
