package dev.millrace.records.regex;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.millrace.api.BoundedRegex;
import dev.millrace.api.config.ComponentType;
import dev.millrace.api.config.Setting;
import dev.millrace.api.config.Settings;
import dev.millrace.api.load.Parser;
import dev.millrace.api.page.BadValue;
import dev.millrace.api.page.Cells;
import dev.millrace.api.page.Page;
import dev.millrace.api.page.PageConsumer;
import dev.millrace.records.text.ByteSearch;
import dev.millrace.records.text.CellParser;
import dev.millrace.records.text.Chunk;
import dev.millrace.records.text.Separators;
import dev.millrace.records.text.TextColumn;
import dev.millrace.records.text.TextFile;
import dev.millrace.records.text.TextInput;
import dev.millrace.records.text.TextParser;
import dev.millrace.records.text.Utf8;
import dev.millrace.records.time.TimeOptions;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import org.jspecify.annotations.Nullable;

/** Reads a record from each line, or from each event, by the named groups of a regular expression. */
public final class RegexParser extends TextParser {
    public static final Setting<String> PATTERN = Setting.text(
                    "pattern",
                    "A Java regular expression with named groups, or `common` or `combined` for the logs of Apache httpd and nginx.")
            .required();
    private static final Setting<String> COLUMNS = TextColumn.declare(
                    "As for csv, each named after a group. By default every group, as a string unless the pattern is a ready one.")
            .withEntryKeys(Separators.DECIMAL, Separators.THOUSANDS);
    private static final Setting<String> NULL_STRING = Setting.text(
                    "null_string", "The text of a null. A group that took no part is null too.")
            .byDefault("-");

    public static final ComponentType<Parser> TYPE = new ComponentType<>(
            Parser.class,
            List.of("regex"),
            "Reads lines by a regular expression. Empty lines are skipped.",
            List.of(
                    PATTERN,
                    COLUMNS,
                    NULL_STRING,
                    STOP_ON_INVALID,
                    TextInput.CHARSET,
                    TimeOptions.DEFAULT_FORMAT,
                    TimeOptions.DEFAULT_ZONE,
                    TimeOptions.DEFAULT_DATE),
            RegexParser::of);

    private final BoundedRegex pattern;
    private final List<String> groups;
    private final @Nullable String nullText;

    private RegexParser(Settings options, List<TextColumn> columns, NamedGroups named) {
        super(options, columns);
        pattern = named.pattern();
        groups = options.validate(
                COLUMNS, () -> schema.names().stream().map(named::alias).toList());
        nullText = options.findUnlessNull(NULL_STRING).orElse(null);
    }

    private static RegexParser of(Settings given) {
        Optional<Preset> preset = Preset.named(given.get(PATTERN));
        String regex = preset.map(Preset::regex).orElse(given.get(PATTERN));
        NamedGroups named = given.validate(PATTERN, () -> NamedGroups.compile(regex));
        List<Map<String, String>> defaults = named.names().stream()
                .map(name -> preset.isPresent() ? Preset.column(name) : Map.of("name", name, "type", "string"))
                .toList();
        Settings options = given.withDefaults(Map.of(COLUMNS.key(), defaults));
        return new RegexParser(options, TextColumn.list(options, COLUMNS), named);
    }

    @Override
    public Optional<RecordReader> recordReader() {
        return charset.equals(UTF_8) ? Optional.of(new LineReader()) : Optional.empty();
    }

    @Override
    public void read(TextFile file, PageConsumer consumer) throws IOException {
        file.skipLoaded(Chunk::lastLineEnd);
        file.split(Chunk::lastLineEnd, chunk -> consumer.add(() -> parse(chunk)));
    }

    private Page parse(Chunk chunk) {
        Page page = new Page(schema, chunk.rowsFor(schema), chunk);
        LineReader lines = new LineReader();
        for (int at = 0, end; at < chunk.length(); at = end + 1) {
            end = ByteSearch.findLineEnd(chunk.data(), at, chunk.length());
            lines.read(chunk.data(), at, end, page);
        }
        return page;
    }

    /**
     * Returns the UTF-8 length of a part of a line, without copying that part.
     *
     * @throws BadValue if the part ends inside a surrogate pair
     */
    private static int utf8Length(String line, int from, int to) {
        if (to < line.length() && Character.isLowSurrogate(line.charAt(to))) {
            throw BadValue.of(line, "is split inside a character by the pattern");
        }
        int bytes = 0;
        for (int at = from; at < to; at++) {
            char unit = line.charAt(at);
            bytes += unit < 0x80 ? 1 : unit < 0x800 || Character.isSurrogate(unit) ? 2 : 3;
        }
        return bytes;
    }

    private final class LineReader implements RecordReader {
        private final CellParser[] parsers = TextColumn.parsers(columns);

        @Override
        public void read(byte[] data, int from, int to, Page page) {
            if (from == to) {
                return;
            }
            try {
                if (!Utf8.isValid(data, from, to)) {
                    throw TextInput.notIn(charset);
                }
                String line = new String(data, from, to - from, UTF_8);
                Matcher match = match(line);
                int row = page.beginRow();
                for (int column = 0; column < parsers.length; column++) {
                    set(column, line, match, data, from, to, page.column(column), row);
                }
                page.endRow(from, to);
            } catch (BadValue e) {
                page.reject(from, to, e, skipsInvalid);
            }
        }

        private Matcher match(String line) {
            try {
                return pattern.find(line).orElseThrow(() -> BadValue.of(line, "does not match the pattern"));
            } catch (BoundedRegex.LimitExceeded e) {
                throw BadValue.of(line, e.problem());
            }
        }

        private void set(int column, String line, Matcher match, byte[] data, int from, int to, Cells cells, int row) {
            int start = match.start(groups.get(column));
            int end = match.end(groups.get(column));
            if (start < 0
                    || (nullText != null && nullText.length() == end - start && line.startsWith(nullText, start))) {
                return;
            }
            try {
                boolean ascii = line.length() == to - from;
                int first = from + (ascii ? start : utf8Length(line, 0, start));
                parsers[column].parse(
                        data, first, first + (ascii ? end - start : utf8Length(line, start, end)), cells, row);
            } catch (BadValue e) {
                throw e.in(schema.field(column));
            }
        }
    }
}
