package dev.millrace.records.guess;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.millrace.api.page.Bytes;
import dev.millrace.api.page.ColumnType;
import dev.millrace.records.text.Numbers;
import dev.millrace.records.text.Separators;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Tracks the number formats that can parse every value of a column so far without losing digits. */
final class NumberCandidates {
    /** If two formats give the same numbers, the earlier one is chosen. */
    private static final List<Separators> ALL = List.of(
            new Separators('.', ""),
            new Separators('.', ","),
            new Separators('.', " "),
            new Separators('.', "'"),
            new Separators(',', ""),
            new Separators(',', "."),
            new Separators(',', " "),
            new Separators(',', "'"));

    private static final Pattern IP_ADDRESS = Pattern.compile("\\d{1,3}(\\.[0-2]\\d\\d){3}");

    /** A choice of separators, with what it has shown about the column. */
    static final class NumberFormat {
        private final Separators separators;
        private boolean fractions;
        private boolean beyondDouble;

        private NumberFormat(Separators separators) {
            this.separators = separators;
        }

        Separators separators() {
            return separators;
        }

        ColumnType type() {
            return fractions ? ColumnType.DOUBLE : ColumnType.LONG;
        }

        /** Whole numbers with spaces in them are as often telephone or account numbers. */
        boolean mayBeCodes() {
            return !fractions && separators.thousands().equals(" ");
        }
    }

    private final List<NumberFormat> remaining =
            new ArrayList<>(ALL.stream().map(NumberFormat::new).toList());
    private final Bytes plain = new Bytes(0);

    /**
     * Eliminates the formats that cannot parse a value. {@code kind} is how the value looks without any separators set.
     */
    void accept(byte[] data, int from, int to, CellKind kind) {
        for (int i = remaining.size() - 1; i >= 0; i--) {
            if (!reads(remaining.get(i), data, from, to, kind)) {
                remaining.remove(i);
            }
        }
    }

    private boolean reads(NumberFormat format, byte[] data, int from, int to, CellKind kind) {
        if (kind == CellKind.WHOLE && to - from <= CellKind.SAFE_DIGITS) {
            return true;
        }
        CellKind read = kind;
        if (kind != CellKind.DECIMAL || format.separators.decimal() != '.') {
            if (!format.separators.toPlain(data, from, to, plain)) {
                return false;
            }
            String text = plain.toString();
            read = CellKind.of(text);
            format.beyondDouble |= read == CellKind.WHOLE && !Numbers.fitsDouble(text);
            if (format.separators.thousands().equals(".")
                    && IP_ADDRESS
                            .matcher(new String(data, from, to - from, UTF_8))
                            .matches()) {
                return false;
            }
        }
        format.fractions |= read == CellKind.DECIMAL;
        return (read == CellKind.WHOLE || read == CellKind.DECIMAL) && !(format.fractions && format.beyondDouble);
    }

    /** Returns the remaining formats that give different numbers: none, one, or one for each decimal separator. */
    List<NumberFormat> formats() {
        List<NumberFormat> formats = Stream.of('.', ',')
                .flatMap(decimal -> remaining.stream()
                        .filter(format -> format.separators.decimal() == decimal)
                        .limit(1))
                .toList();
        return formats.stream().noneMatch(format -> format.fractions)
                ? formats.stream().limit(1).toList()
                : formats;
    }
}
