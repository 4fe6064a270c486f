package dev.millrace.records.csv;

import dev.millrace.api.config.Setting;
import dev.millrace.api.config.Settings;
import dev.millrace.api.config.ValueType;
import dev.millrace.records.text.Chunk;
import dev.millrace.records.text.Newline;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import java.util.Optional;
import java.util.function.IntConsumer;

/**
 * How a CSV file is cut into records and fields.
 *
 * @param quote an ASCII character or {@link #NONE}, as is {@code escape}
 * @param comment empty for none
 * @param lineEnd empty if CRLF, LF and CR all end a line
 * @param strayQuotes whether a quote closes a field only before a delimiter or a line end
 */
public record CsvDialect(
        String delimiter,
        int quote,
        int escape,
        boolean trim,
        String comment,
        Optional<Newline> lineEnd,
        boolean strayQuotes,
        int maxQuoted) {
    /** Stands for no quote or no escape character. No byte has this value. */
    public static final int NONE = 256;

    static final ValueType<Integer> CHARACTER = new ValueType<>("character", text -> {
        if (!text.matches("\\p{ASCII}?")) {
            throw new IllegalArgumentException("write one ASCII character");
        }
        return text.isEmpty() ? NONE : (int) text.charAt(0);
    });

    public static final Setting<String> DELIMITER = Setting.of(
                    "delimiter",
                    ValueType.TEXT.map(text -> {
                        if (text.isEmpty()) {
                            throw new IllegalArgumentException("write at least one character");
                        }
                        return text.equals("\\t") ? "\t" : text;
                    }),
                    "What stands between fields.")
            .byDefault(",");
    public static final Setting<Integer> QUOTE = Setting.of(
                    "quote",
                    CHARACTER.map(given -> given == NONE ? '"' : given),
                    "What surrounds a quoted field; null for none. An empty text means the default.")
            .byDefault('"');
    public static final Setting<Integer> ESCAPE = Setting.of(
                    "escape",
                    CHARACTER,
                    "Inside quotes, what makes a quote or itself ordinary; null for none. A doubled quote always works.")
            .byDefault('\\');
    public static final Setting<Boolean> TRIM =
            Setting.flag("trim_if_not_quoted", false, "Whether spaces around fields are dropped.");
    public static final Setting<String> COMMENT =
            Setting.text("comment_line_marker", "Lines that begin with this are skipped.");

    private enum Quotes {
        ACCEPT_ONLY_RFC4180_ESCAPED,
        ACCEPT_STRAY_QUOTES_ASSUMING_NO_DELIMITERS_IN_FIELDS
    }

    private static final Setting<Newline> LINE_END =
            Setting.of("line_delimiter_recognized", Newline.TYPE, "The only line end. By default all three count.");
    private static final Setting<Quotes> QUOTES = Setting.of(
                    "quotes_in_quoted_fields",
                    ValueType.oneOf(Quotes.class),
                    "Whether a quoted field may hold quotes that are not escaped.")
            .byDefault(Quotes.ACCEPT_ONLY_RFC4180_ESCAPED);
    private static final Setting<Long> MAX_QUOTED = Setting.of(
                    "max_quoted_size_limit",
                    ValueType.BYTES,
                    "A quote that stays open over lines for longer is taken for a mistake.")
            .byDefault(4 << 20);

    static final List<Setting<?>> SETTINGS =
            List.of(DELIMITER, QUOTE, ESCAPE, TRIM, COMMENT, LINE_END, QUOTES, MAX_QUOTED);

    public static CsvDialect of(Settings options) {
        return new CsvDialect(
                options.get(DELIMITER),
                options.findUnlessNull(QUOTE).orElse(NONE),
                options.findUnlessNull(ESCAPE).orElse(NONE),
                options.get(TRIM),
                options.find(COMMENT).orElse(""),
                options.find(LINE_END),
                options.get(QUOTES) != Quotes.ACCEPT_ONLY_RFC4180_ESCAPED,
                (int) Math.min(Chunk.MAX_RECORD, options.get(MAX_QUOTED)));
    }

    /** Skips lines of a stream that supports marks, passes each skipped byte to {@code copy}, and returns their count. */
    public long skipLines(InputStream in, int lines, IntConsumer copy) throws IOException {
        int last = lineEnd.filter(Newline.CR::equals).isPresent() ? '\r' : '\n';
        long skipped = 0;
        for (int left = lines, next; left > 0 && (next = in.read()) >= 0; skipped++) {
            copy.accept(next);
            if (next == '\r' && lineEnd.isEmpty()) {
                in.mark(1);
                if (in.read() == '\n') {
                    copy.accept('\n');
                    skipped++;
                } else {
                    in.reset();
                }
                left--;
            } else if (next == last) {
                left--;
            }
        }
        return skipped;
    }
}
