package dev.millrace.records.time;

import dev.millrace.api.page.Bytes;
import dev.millrace.records.text.Numbers;
import java.time.LocalDate;
import java.util.Arrays;
import java.util.stream.IntStream;

/**
 * The leading part of a time format in which every number has a fixed offset, such as {@code %Y-%m-%d %H:%M:%S}. It is
 * a fast path: this part is parsed and printed by offset, without interpreting each directive.
 */
final class FixedWidthPrefix {
    private static final int MAX_YEAR = 9999;

    /** The number of format items that the prefix covers. The last of them is a number. */
    final int items;

    /** The text of the prefix, with its literals filled in and gaps for the numbers. */
    private final byte[] template;

    private final int[] literals;
    private final char[] codes;
    private final int[] offsets;

    FixedWidthPrefix(TimeFormat.Item[] format) {
        int covered = 0;
        for (int i = 0; i < format.length && (isFixed(format[i]) || format[i].code() == TimeFormat.LITERAL); i++) {
            covered = isFixed(format[i]) ? i + 1 : covered;
        }
        items = covered;
        Bytes text = new Bytes(0);
        StringBuilder numbers = new StringBuilder();
        IntStream.Builder numberOffsets = IntStream.builder();
        IntStream.Builder literalOffsets = IntStream.builder();
        for (TimeFormat.Item item : Arrays.copyOf(format, items)) {
            if (isFixed(item)) {
                numbers.append(item.code());
                numberOffsets.add(text.extend(item.width()));
            } else {
                literalOffsets.add(text.size());
                text.write(item.pad());
            }
        }
        template = text.toArray();
        literals = literalOffsets.build().toArray();
        codes = numbers.toString().toCharArray();
        offsets = numberOffsets.build().toArray();
    }

    private static boolean isFixed(TimeFormat.Item item) {
        return "YmdHMS".indexOf(item.code()) >= 0 && item.pad() == '0' && item.width() == (item.code() == 'Y' ? 4 : 2);
    }

    int length() {
        return template.length;
    }

    /**
     * Parses each number into {@code fields}, indexed by its directive's letter, and returns whether the text matches.
     */
    boolean read(byte[] text, int from, int to, int[] fields) {
        if (to - from < template.length) {
            return false;
        }
        int wrong = 0;
        for (int offset : literals) {
            wrong |= text[from + offset] == template[offset] ? 0 : -1;
        }
        for (int i = 0; i < codes.length; i++) {
            int value = pair(text, from + offsets[i]);
            if (codes[i] == 'Y') {
                int low = pair(text, from + offsets[i] + 2);
                value = (value | low) < 0 ? -1 : value * 100 + low;
            }
            fields[codes[i]] = value;
            wrong |= value;
        }
        return wrong >= 0;
    }

    /** Returns the value of two digits, or -1 if either byte is not a digit. */
    private static int pair(byte[] text, int at) {
        int tens = text[at] - '0';
        int ones = text[at + 1] - '0';
        return (tens | ones | (9 - tens) | (9 - ones)) < 0 ? -1 : tens * 10 + ones;
    }

    /** Writes the prefix and returns how many items it covered, which is 0 if the year does not fit four digits. */
    int write(LocalDate date, int secondOfDay, Bytes out) {
        if (date.getYear() < 0 || date.getYear() > MAX_YEAR) {
            return 0;
        }
        int start = out.size();
        out.write(template);
        byte[] data = out.data();
        for (int i = 0; i < codes.length; i++) {
            int at = start + offsets[i];
            int pair = switch (codes[i]) {
                case 'Y' -> {
                    Numbers.writePair(date.getYear() % 100, data, at + 2);
                    yield date.getYear() / 100;
                }
                case 'm' -> date.getMonthValue();
                case 'd' -> date.getDayOfMonth();
                case 'H' -> secondOfDay / 3600;
                case 'M' -> secondOfDay / 60 % 60;
                default -> secondOfDay % 60;
            };
            Numbers.writePair(pair, data, at);
        }
        return items;
    }
}
