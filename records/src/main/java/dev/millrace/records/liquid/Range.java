package dev.millrace.records.liquid;

import java.math.BigInteger;
import java.util.AbstractList;
import org.jspecify.annotations.Nullable;

/** The whole numbers of {@code (first..last)}, both included. */
final class Range extends AbstractList<Object> {
    private final BigInteger first;
    private final BigInteger last;

    private Range(BigInteger first, BigInteger last) {
        this.first = first;
        this.last = last;
    }

    static Range of(@Nullable Object first, @Nullable Object last) {
        Range range = new Range(
                Numeric.of(first).value().toBigInteger(),
                Numeric.of(last).value().toBigInteger());
        Limits.ITEMS.check(range.size());
        return range;
    }

    @Override
    public Object get(int index) {
        return first.add(BigInteger.valueOf(index));
    }

    @Override
    public int size() {
        return Math.max(0, Values.clamp(last.subtract(first).add(BigInteger.ONE)));
    }

    @Override
    public String toString() {
        return first + ".." + last;
    }
}
