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

/** The separators under which every value of a column so far is a number that keeps its digits. */
final class NumberCandidates {
    /** Of two that read a column alike, the earlier is chosen. */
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

    /** One way to read the column. */
    static final class Reading {
        private final Separators separators;
        private boolean fractions;
        private boolean beyondDouble;

        private Reading(Separators separators) {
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

    private final List<Reading> alive =
            new ArrayList<>(ALL.stream().map(Reading::new).toList());
    private final Bytes plain = new Bytes(0);

    /** Narrows the readings by a value that has the given shape as it stands. */
    void accept(byte[] data, int from, int to, Shape shape) {
        for (int i = alive.size() - 1; i >= 0; i--) {
            if (!reads(alive.get(i), data, from, to, shape)) {
                alive.remove(i);
            }
        }
    }

    private boolean reads(Reading reading, byte[] data, int from, int to, Shape shape) {
        if (shape == Shape.WHOLE && to - from <= Shape.SAFE_DIGITS) {
            return true;
        }
        Shape read = shape;
        if (shape != Shape.DECIMAL || reading.separators.decimal() != '.') {
            if (!reading.separators.toPlain(data, from, to, plain)) {
                return false;
            }
            String text = plain.toString();
            read = Shape.of(text);
            reading.beyondDouble |= read == Shape.WHOLE && !Numbers.fitsDouble(text);
            if (reading.separators.thousands().equals(".")
                    && IP_ADDRESS
                            .matcher(new String(data, from, to - from, UTF_8))
                            .matches()) {
                return false;
            }
        }
        reading.fractions |= read == Shape.DECIMAL;
        return (read == Shape.WHOLE || read == Shape.DECIMAL) && !(reading.fractions && reading.beyondDouble);
    }

    /** The readings that give different numbers: none, one, or one for each decimal separator. */
    List<Reading> readings() {
        List<Reading> readings = Stream.of('.', ',')
                .flatMap(decimal -> alive.stream()
                        .filter(reading -> reading.separators.decimal() == decimal)
                        .limit(1))
                .toList();
        return readings.stream().noneMatch(reading -> reading.fractions)
                ? readings.stream().limit(1).toList()
                : readings;
    }
}
