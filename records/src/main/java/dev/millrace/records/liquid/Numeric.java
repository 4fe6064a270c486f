package dev.millrace.records.liquid;

import com.fasterxml.jackson.core.io.NumberOutput;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.MathContext;
import java.math.RoundingMode;
import java.util.Locale;
import java.util.function.BinaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * An operand of the arithmetic filters. They calculate in decimal, and give an integer of any size if both operands are
 * integers, and otherwise the nearest double.
 */
record Numeric(BigDecimal value, boolean isInteger) {
    private static final Pattern DECIMAL = Pattern.compile("-?\\d++\\.\\d++");
    private static final Pattern LEADING_INTEGER = Pattern.compile("[-+]?\\d++(?:_\\d++)*+");

    /**
     * Converts a value as Ruby does: a string gives its leading number, and any other value that is not a number gives
     * zero.
     */
    static Numeric of(@Nullable Object value) {
        if (value instanceof BigInteger integer) {
            return new Numeric(new BigDecimal(integer), true);
        }
        if (value instanceof Double number) {
            return new Numeric(shortest(number), false);
        }
        String text = value instanceof String string ? Values.strip(string, true, true) : "";
        boolean isDecimal = DECIMAL.matcher(text).matches();
        Matcher integer = LEADING_INTEGER.matcher(text);
        String digits = isDecimal ? text : integer.lookingAt() ? integer.group().replace("_", "") : "0";
        Limits.DIGITS.check(digits.length());
        return new Numeric(new BigDecimal(digits), !isDecimal);
    }

    private static BigDecimal shortest(double number) {
        if (!Double.isFinite(number)) {
            throw new IllegalArgumentException("the number is too large");
        }
        // Before Java 19, Double.toString sometimes gives more digits than are needed.
        return new BigDecimal(NumberOutput.toString(number, true)).stripTrailingZeros();
    }

    /** Formats a double as Ruby does: {@code 1.0}, {@code 12345678.5}, {@code 1.0e+16}. */
    static String text(double number) {
        BigDecimal decimal = shortest(number);
        int exponent = decimal.precision() - decimal.scale() - 1;
        boolean isPlain = exponent >= -4 && (exponent < 15 || decimal.scale() > 0);
        String digits = (isPlain ? decimal : decimal.movePointLeft(exponent).stripTrailingZeros()).toPlainString();
        return digits
                + (digits.contains(".") ? "" : ".0")
                + (isPlain ? "" : String.format(Locale.ROOT, "e%+03d", exponent));
    }

    /** Converts the number to a template value, which is a BigInteger or a Double. */
    Object result() {
        Limits.DIGITS.check(value.precision());
        return isInteger ? value.toBigInteger() : (Object) value.doubleValue();
    }

    Object apply(BinaryOperator<BigDecimal> operation, Numeric other) {
        return new Numeric(operation.apply(value, other.value), isInteger && other.isInteger).result();
    }

    /** The quotient of two integers is rounded down, also when it is negative. */
    Object divide(Numeric divisor) {
        return isInteger && divisor.isInteger
                ? floorDivide(divisor).toBigInteger()
                : apply((a, b) -> a.divide(b, MathContext.DECIMAL128), divisor.nonZero());
    }

    /** The remainder has the sign of the divisor. */
    Object modulo(Numeric divisor) {
        return apply((a, b) -> a.subtract(b.multiply(floorDivide(divisor))), divisor);
    }

    private BigDecimal floorDivide(Numeric divisor) {
        return value.divide(divisor.nonZero().value, 0, RoundingMode.FLOOR);
    }

    private Numeric nonZero() {
        if (value.signum() == 0) {
            throw new IllegalArgumentException("the template divides by zero");
        }
        return this;
    }

    Object round(int places, RoundingMode mode) {
        Limits.DIGITS.check(Math.abs(places));
        return new Numeric(value.setScale(places, mode), isInteger || places < 1).result();
    }
}
