package dev.millrace.records.guess;

import java.util.List;
import java.util.regex.Pattern;

/** Distinguishes an identifier, such as ORD-1001 or a UUID, from the header of a column of identifiers. */
final class Identifiers {
    /** Shorter texts have the same length by chance too often. */
    private static final int MIN_RANDOM_LENGTH = 6;

    private static final int MAX_LENGTH = 200;
    private static final Pattern DIGITS = Pattern.compile("\\d+");
    private static final Pattern LOWER = Pattern.compile("\\p{Ll}");
    private static final Pattern UPPER = Pattern.compile("\\p{Lu}");
    private static final Pattern REPEATS = Pattern.compile("([aA])\\1+");
    private static final Pattern HEX = Pattern.compile("[\\p{XDigit}:-]+");
    private static final Pattern TOKEN = Pattern.compile("\\p{Graph}+");
    private static final Pattern NUMBERED_WORD = Pattern.compile("[\\p{L}_ ]+\\d{1,3}");
    private static final Pattern LETTER_CODE = Pattern.compile("(?!(ID|NO|KEY|SKU|CODE|NAME|TYPE)$)[A-Z]+");

    /** Words as people join them in a name, such as customer_id, OrderNo, x_max or sha256. */
    private static final Pattern WORDS = Pattern.compile(
            "(?:(?:\\p{Lu}?\\p{Ll}{2,}+|\\p{Lu}\\p{Ll}|\\p{Lu}{2,}+|(?<![\\p{L}\\d])\\p{L}(?!\\p{Ll}))\\d{0,3}+|[^\\p{Alnum}]\\d{0,4}+)++");

    private Identifiers() {}

    /**
     * Returns whether a cell has the pattern of at least half of the cells below it or, if there are none, looks
     * random.
     */
    static boolean isOneOf(String cell, List<String> below) {
        if (cell.length() > MAX_LENGTH) {
            return false;
        }
        return below.isEmpty()
                ? hasDigit(cell) && isRandom(cell)
                : below.stream().filter(other -> areAlike(cell, other)).count() * 2 >= below.size();
    }

    /** Whether a cell lacks the digits that most cells below it have, as a name above identifiers does. */
    static boolean standsOut(String cell, List<String> below) {
        return !hasDigit(cell)
                && !isOneOf(cell, below)
                && below.stream().filter(Identifiers::hasDigit).count() * 2 > below.size();
    }

    /** Returns whether all cells are upper-case codes of one length, such as US and DE. */
    static boolean areLetterCodes(List<String> cells) {
        return cells.size() > 2
                && cells.stream()
                        .allMatch(cell -> cell.length() == cells.get(0).length()
                                && LETTER_CODE.matcher(cell).matches());
    }

    private static boolean areAlike(String cell, String other) {
        if (cell.length() == other.length()
                && isRandom(cell)
                && TOKEN.matcher(other).matches()) {
            return true;
        }
        if (!hasDigit(cell) || other.length() > MAX_LENGTH) {
            return false;
        }
        // A name such as col1 differs from an id such as a1 only by the length of its word.
        return NUMBERED_WORD.matcher(cell).matches()
                ? mask(cell).equals(mask(other))
                : outline(cell).equals(outline(other));
    }

    private static boolean isRandom(String cell) {
        return cell.length() >= MIN_RANDOM_LENGTH
                && TOKEN.matcher(cell).matches()
                && (HEX.matcher(cell).matches() || !WORDS.matcher(cell).matches());
    }

    private static boolean hasDigit(String cell) {
        return DIGITS.matcher(cell).find();
    }

    /** Replaces each letter by its case and each number by 9, so ORD-1001 becomes AAA-9. */
    private static String mask(String cell) {
        String letters = UPPER.matcher(LOWER.matcher(cell).replaceAll("a")).replaceAll("A");
        return DIGITS.matcher(letters).replaceAll("9");
    }

    /** Returns the mask with runs of letters collapsed, so ORD-1001 becomes A-9. */
    private static String outline(String cell) {
        return REPEATS.matcher(mask(cell)).replaceAll("$1");
    }
}
