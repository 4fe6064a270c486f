package dev.millrace.records;

import com.ibm.icu.lang.UCharacter;
import com.ibm.icu.lang.UProperty;
import dev.millrace.api.page.Cells;
import dev.millrace.api.page.Field;
import dev.millrace.api.page.LogicalType;
import dev.millrace.api.page.Schema;
import dev.millrace.records.text.IsoText;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Formats rows for a terminal, in Embulk's two layouts. Control characters are escaped, so a value cannot inject
 * terminal commands.
 */
public record Table(Schema schema, List<List<@Nullable Object>> rows) {
    private static final Pattern CONTROL = Pattern.compile("\\p{Cc}");
    private static final Pattern GRAPHEME = Pattern.compile("\\X");
    private static final char EMOJI_STYLE = 0xfe0f;

    public String horizontal() {
        List<List<String>> lines = new ArrayList<>();
        lines.add(schema.fields().stream()
                .map(field -> safe(field.name() + ":" + field.typeName()))
                .toList());
        rows.forEach(row -> lines.add(IntStream.range(0, row.size())
                .mapToObj(column -> cell(shown(row, column)))
                .toList()));
        int[] widths = IntStream.range(0, schema.size())
                .map(column -> maxWidth(lines, line -> line.get(column)))
                .toArray();
        String border = IntStream.of(widths).mapToObj("-"::repeat).collect(Collectors.joining("-+-", "+-", "-+\n"));
        StringBuilder table = new StringBuilder(border);
        for (int i = 0; i < lines.size(); i++) {
            List<String> line = lines.get(i);
            table.append(IntStream.range(0, widths.length)
                            .mapToObj(column -> rightAligned(line.get(column), widths[column]))
                            .collect(Collectors.joining(" | ", "| ", " |\n")))
                    .append(i == 0 ? border : "");
        }
        return table.append(rows.isEmpty() ? "" : border).toString();
    }

    public String vertical() {
        int names = maxWidth(schema.names(), Table::safe);
        int types = maxWidth(schema.fields(), field -> safe(field.typeName()));
        StringBuilder text = new StringBuilder();
        for (int row = 0; row < rows.size(); row++) {
            text.append("*".repeat(27) + " " + row + " " + "*".repeat(27) + "\n");
            for (int column = 0; column < schema.size(); column++) {
                Field field = schema.field(column);
                text.append(rightAligned(safe(field.name()), names) + " ("
                        + rightAligned(safe(field.typeName()), types) + ") : "
                        + safe(String.valueOf(shown(rows.get(row), column))) + "\n");
            }
        }
        return text.toString();
    }

    /** Returns a value, or its text if its cell holds it as something else, as a date is held as an instant. */
    private @Nullable Object shown(List<@Nullable Object> row, int column) {
        Field field = schema.field(column);
        if (row.get(column) == null
                || !(field.logicalType() instanceof LogicalType.Zoneless
                        || field.logicalType() instanceof LogicalType.Decimal)) {
            return row.get(column);
        }
        Cells cell = new Cells(field.type(), 1);
        cell.set(0, row.get(column));
        return IsoText.text(field, cell, 0).replace('T', ' ');
    }

    private static String cell(@Nullable Object value) {
        if (value instanceof Long number) {
            return String.format(Locale.ENGLISH, "%,d", number);
        }
        if (value instanceof Instant time) {
            return time.toString().replace('T', ' ').replace("Z", " UTC");
        }
        return value == null ? "" : safe(value.toString());
    }

    /** Returns a text on one line, with its control characters escaped. */
    public static String safe(String text) {
        return CONTROL.matcher(text).replaceAll(found -> {
            int brief = "\n\r\t".indexOf(found.group());
            return brief >= 0
                    ? "\\\\" + "nrt".charAt(brief)
                    : "\\\\x" + HexFormat.of().toHexDigits((byte) found.group().charAt(0));
        });
    }

    private static <T> int maxWidth(List<T> items, Function<T, String> text) {
        return items.stream().map(text).mapToInt(Table::width).max().orElse(0);
    }

    private static String rightAligned(String text, int width) {
        return " ".repeat(width - width(text)) + text;
    }

    /** Returns how many terminal columns a text takes. */
    private static int width(String text) {
        return GRAPHEME.matcher(text)
                .results()
                .mapToInt(grapheme -> isWide(grapheme.group()) ? 2 : 1)
                .sum();
    }

    private static boolean isWide(String grapheme) {
        int first = grapheme.codePointAt(0);
        if (first <= Byte.MAX_VALUE) {
            return false;
        }
        int kind = UCharacter.getIntPropertyValue(first, UProperty.EAST_ASIAN_WIDTH);
        return kind == UCharacter.EastAsianWidth.WIDE
                || kind == UCharacter.EastAsianWidth.FULLWIDTH
                || grapheme.indexOf(EMOJI_STYLE) >= 0
                || UCharacter.hasBinaryProperty(first, UProperty.EMOJI_PRESENTATION);
    }
}
