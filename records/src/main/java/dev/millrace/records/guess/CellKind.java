package dev.millrace.records.guess;

import dev.millrace.api.page.BadValue;
import dev.millrace.records.json.Json;
import dev.millrace.records.text.Numbers;
import java.math.BigInteger;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The kind of value that the text of one cell appears to be. */
enum CellKind {
    WHOLE,
    DECIMAL,
    /** Digits around an E, such as 12E3, which is a lot number as often as it is 12,000. */
    EXPONENT_OR_CODE,
    /** Digits that a number would change: with a zero or a plus in front, or too many. */
    CODE,
    /** A number with a decimal comma, grouped digits, a unit or a currency. */
    LOCAL_NUMBER,
    BOOLEAN,
    TIME,
    JSON,
    TEXT;

    /** A double holds any number of this many digits. */
    static final int SAFE_DIGITS = 15;

    private static final Pattern NUMBER = Pattern.compile("[-+]?(\\d+\\.?\\d*|\\.\\d+)([eE][-+]?\\d{1,3})?");
    /** Programs write an exponent with a point before it, or with one digit before it and a sign. */
    private static final Pattern UNUSUAL_EXPONENT = Pattern.compile("\\d+[eE]\\d+|\\d{2,}[eE]-\\d+");

    private static final Pattern LOCAL = Pattern.compile(
            "[-+(]?\\p{Sc}?\\h?-?\\p{Nd}++([.,'’．，\\h]\\p{Nd}++){0,6}\\h?(\\p{Sc}|%|\\)|[°\\p{L}][\\p{L}/²³]{0,5})?");
    private static final Pattern BOOLEANS = Pattern.compile("(?i)true|false|yes|no|on|off|[tfyn]");
    private static final int MAX_LENGTH = 64;

    /** Returns whether a cell looks like a typed value, and so is unlikely to be a column name. */
    static boolean isValue(String cell) {
        return of(cell) != TEXT && !cell.matches("(?i)[tfyn]|no|on");
    }

    static CellKind of(String cell) {
        if (cell.startsWith("{") || cell.startsWith("[")) {
            return isJson(cell) ? JSON : TEXT;
        }
        if (cell.length() > MAX_LENGTH) {
            return TEXT;
        }
        if (NUMBER.matcher(cell).matches()) {
            return ofNumber(cell);
        }
        if (BOOLEANS.matcher(cell).matches()) {
            return BOOLEAN;
        }
        if (!TimeSpellings.formatsFor(cell).isEmpty()) {
            return TIME;
        }
        return LOCAL.matcher(cell).matches() ? LOCAL_NUMBER : TEXT;
    }

    private static CellKind ofNumber(String cell) {
        int first = cell.startsWith("-") ? 1 : 0;
        if (cell.startsWith("+")
                || (cell.length() > first + 1
                        && cell.charAt(first) == '0'
                        && Character.isDigit(cell.charAt(first + 1)))) {
            return CODE;
        }
        if (cell.chars().skip(first).allMatch(Character::isDigit)) {
            return cell.length() <= SAFE_DIGITS || new BigInteger(cell).bitLength() < Long.SIZE ? WHOLE : CODE;
        }
        if (!Numbers.fitsDouble(cell)) {
            return CODE;
        }
        return UNUSUAL_EXPONENT.matcher(cell).matches() ? EXPONENT_OR_CODE : DECIMAL;
    }

    /** Classifies a short, plain number as {@link #of} would, without allocating. Returns null for any other text. */
    static @Nullable CellKind ofPlainNumber(byte[] data, int from, int to) {
        int first = data[from] == '-' ? from + 1 : from;
        int point = -1;
        for (int at = first; at < to; at++) {
            if (data[at] == '.' && point < 0 && at > first) {
                point = at;
            } else if (data[at] < '0' || data[at] > '9') {
                return null;
            }
        }
        boolean plain = to > first
                && to - first <= SAFE_DIGITS
                && (data[first] != '0' || (point < 0 ? to : point) == first + 1);
        return !plain ? null : point < 0 ? WHOLE : DECIMAL;
    }

    private static boolean isJson(String cell) {
        try {
            Json.compactKeepingDigits(cell);
            return true;
        } catch (BadValue e) {
            return false;
        }
    }
}
