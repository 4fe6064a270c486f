package dev.millrace.records.json;

import dev.millrace.api.config.ComponentType;
import dev.millrace.api.config.Setting;
import dev.millrace.api.config.Settings;
import dev.millrace.api.config.ValueType;
import dev.millrace.api.load.Formatter;
import dev.millrace.api.page.Bytes;
import dev.millrace.records.text.TextFormat;
import dev.millrace.records.time.TimeOptions;
import dev.millrace.records.time.TimePrinter;
import dev.millrace.records.time.Zones;
import java.nio.charset.Charset;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** The jsonl and fast_jsonl formatters. */
public final class JsonFormatters {
    private enum RowEnd {
        LF("\n"),
        CRLF("\r\n"),
        CR("\r"),
        NUL("\0"),
        NO("");

        private final String text;

        RowEnd(String text) {
            this.text = text;
        }
    }

    private static final Setting<Charset> ENCODING = Setting.of(
                    "encoding", ValueType.CHARSET, "The charset of the files.")
            .byDefault("UTF-8");
    private static final Setting<RowEnd> NEWLINE = Setting.of(
                    "newline", ValueType.oneOf(RowEnd.class), "What ends a row.")
            .byDefault(RowEnd.LF);
    private static final Setting<String> EMBEDDED =
            Setting.list("json_columns", "String columns to write as the JSON that they hold.");
    private static final Setting<String> EXPLODED =
            Setting.list("explode_json_columns", "Columns whose members become members of the row.");
    private static final Setting<ZoneId> ZONE =
            Setting.of("timezone", Zones.TYPE, "The zone of times.").byDefault("UTC");
    private static final Setting<DateTimeFormatter> DATE_FORMAT = Setting.of(
            "date_format",
            ValueType.TEXT.map(pattern -> DateTimeFormatter.ofPattern(pattern, Locale.ENGLISH)),
            "The pattern of times, for Java's `DateTimeFormatter`. By default ISO 8601.");

    public static final ComponentType<Formatter> JSON_LINES = new ComponentType<>(
            Formatter.class,
            List.of("jsonl"),
            "Writes one JSON object a line.",
            List.of(ENCODING, NEWLINE, DATE_FORMAT, ZONE, EMBEDDED),
            options -> {
                ZoneId zone = options.get(ZONE);
                return formatter(
                        options,
                        options.find(DATE_FORMAT)
                                .map(format -> JsonPrinter.Times.of(format, zone))
                                .orElse(JsonPrinter.iso(zone)));
            });

    public static final ComponentType<Formatter> FAST = new ComponentType<>(
            Formatter.class,
            List.of("fast_jsonl"),
            "The same, with the csv formatter's times.",
            List.of(ENCODING, NEWLINE, TimeOptions.DEFAULT_OUTPUT_FORMAT, TimeOptions.DEFAULT_ZONE, EMBEDDED, EXPLODED),
            options -> formatter(
                    options,
                    new JsonPrinter.Times(
                            options.get(TimeOptions.DEFAULT_ZONE),
                            new TimePrinter(
                                    options.get(TimeOptions.DEFAULT_OUTPUT_FORMAT),
                                    options.get(TimeOptions.DEFAULT_ZONE))::print)));

    private JsonFormatters() {}

    private static Formatter formatter(Settings options, JsonPrinter.Times times) {
        return schema -> {
            Map<String, JsonPrinter.Shape> shapes = new HashMap<>();
            for (Setting<String> list : List.of(EMBEDDED, EXPLODED)) {
                for (String name : options.texts(list)) {
                    options.validate(list, () -> schema.indexOf(name));
                    shapes.put(name, list.equals(EMBEDDED) ? JsonPrinter.Shape.EMBEDDED : JsonPrinter.Shape.EXPLODED);
                }
            }
            return new TextFormat(
                    new Bytes(0),
                    new JsonPrinter(
                            schema,
                            name -> shapes.getOrDefault(name, JsonPrinter.Shape.VALUE),
                            times,
                            options.get(NEWLINE).text),
                    options.get(ENCODING));
        };
    }
}
