package dev.millrace.records.guess;

import dev.millrace.records.text.ByteSearch;

/** Counts the digits before and after the last separator in the numbers of a column, to size a decimal for them. */
final class DigitCounts {
    private long values;
    private int mostWhole;
    private int leastFraction = Integer.MAX_VALUE;
    private int mostFraction;
    private int mostAfterComma;
    private int leastAfterComma = Integer.MAX_VALUE;
    private boolean arePlain = true;
    private boolean haveExponents;

    /** Counts a value that is not blank. */
    void accept(byte[] data, int from, int to) {
        int first = data[from] == '-' ? from + 1 : from;
        int point = ByteSearch.find(data, first, to, (byte) '.');
        int comma = ByteSearch.find(data, first, to, (byte) ',');
        int whole = 0;
        for (int at = first; at < to; at++) {
            boolean isDigit = data[at] >= '0' && data[at] <= '9';
            whole += isDigit ? 1 : 0;
            arePlain &= isDigit || at == point;
            haveExponents |= (data[at] | ' ') == 'e';
        }
        arePlain &= point > first && (data[first] != '0' || point == first + 1);
        int fraction = Math.max(0, to - point - 1);
        mostWhole = Math.max(
                mostWhole, point < to && comma > point && comma < to ? whole - (to - comma - 1) : whole - fraction);
        leastFraction = Math.min(leastFraction, fraction);
        mostFraction = Math.max(mostFraction, fraction);
        leastAfterComma = Math.min(leastAfterComma, Math.max(0, to - comma - 1));
        mostAfterComma = Math.max(mostAfterComma, to - comma - 1);
        values++;
    }

    long values() {
        return values;
    }

    /** Whether every value is digits with at most a sign and a point, and without a leading zero. */
    boolean arePlain() {
        return arePlain && values > 0;
    }

    boolean haveExponents() {
        return haveExponents;
    }

    /** Returns an upper bound on the digits before the fraction. */
    int mostWhole() {
        return mostWhole;
    }

    int mostFraction(boolean hasDecimalComma) {
        return hasDecimalComma ? mostAfterComma : mostFraction;
    }

    int leastFraction(boolean hasDecimalComma) {
        return hasDecimalComma ? leastAfterComma : leastFraction;
    }
}
