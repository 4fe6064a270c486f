package dev.millrace.records.filter;

import dev.millrace.api.BoundedRegex;
import dev.millrace.api.config.ValueType;
import dev.millrace.api.page.BadValue;
import dev.millrace.api.page.Cells;
import dev.millrace.api.page.ColumnType;
import dev.millrace.api.page.Field;
import dev.millrace.api.page.LogicalType;
import dev.millrace.api.page.Page;
import dev.millrace.api.page.Schema;
import dev.millrace.records.text.CellParser;
import dev.millrace.records.text.Decimals;
import dev.millrace.records.text.TextColumn;
import dev.millrace.records.time.TimesOfDay;
import java.math.BigDecimal;
import java.time.ZoneId;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.BiPredicate;
import java.util.function.IntPredicate;
import org.jspecify.annotations.Nullable;

/** A predicate on one row. Every comparison with null is false, except {@code !=}. */
interface Condition {
    boolean holds(Page page, int row);

    /** A column, or a literal if the column is negative. */
    record Operand(
            ColumnType type,
            @Nullable LogicalType logicalType,
            int column,
            @Nullable Object literal) {
        static Operand of(Schema schema, String name) {
            Field field = schema.field(schema.indexOf(name));
            return new Operand(field.type(), field.logicalType(), schema.indexOf(name), null);
        }

        static Operand of(ColumnType type, Object literal) {
            return new Operand(type, null, -1, literal);
        }

        @Nullable
        Object value(Page page, int row) {
            return column < 0 ? literal : page.column(column).get(row);
        }

        /** Returns the zone of the operand if it is a date column. */
        Optional<ZoneId> dateZone(Schema schema) {
            return column >= 0 && schema.field(column).logicalType() instanceof LogicalType.Date date
                    ? Optional.of(date.zone())
                    : Optional.empty();
        }

        boolean isNumber() {
            return type == ColumnType.LONG || type == ColumnType.DOUBLE || isWideDecimal();
        }

        /** Whether it is a number with more digits than a double or a long keeps. */
        boolean isWideDecimal() {
            return literal instanceof BigDecimal
                    || (type == ColumnType.STRING && logicalType instanceof LogicalType.Decimal);
        }

        /** Returns a text literal in the spelling of the cells of another operand, if that is a time of day. */
        Operand speltLike(Operand other) {
            if (!(literal instanceof String text) || !(other.logicalType() instanceof LogicalType.Time)) {
                return this;
            }
            Cells cell = new Cells(ColumnType.STRING, 1);
            new CellParser(TextColumn.iso(new Field("", new LogicalType.Time(TimesOfDay.NANO_DIGITS))))
                    .parse(text, cell, 0);
            return of(type, String.valueOf(cell.get(0)));
        }
    }

    default Condition negatedIf(boolean negate) {
        return negate ? (page, row) -> !holds(page, row) : this;
    }

    /** Combines conditions with AND if {@code all} is set, and otherwise with OR. */
    static Condition join(List<Condition> parts, boolean all) {
        return (page, row) -> {
            for (Condition part : parts) {
                if (part.holds(page, row) != all) {
                    return !all;
                }
            }
            return all;
        };
    }

    static Condition isNull(Operand operand) {
        return (page, row) ->
                operand.column() >= 0 && page.column(operand.column()).isNull(row);
    }

    /**
     * Compares two operands.
     *
     * @throws IllegalArgumentException if the operator does not fit them
     */
    static Condition compare(Operand left, String operator, Operand right) {
        if (left.type() != right.type() && !(left.isNumber() && right.isNumber())) {
            throw new IllegalArgumentException("a " + left.type() + " cannot be compared with a " + right.type());
        }
        String name = operator.toUpperCase(Locale.ROOT);
        if (name.equals("!=") || name.equals("<>")) {
            return compare(left, "=", right).negatedIf(true);
        }
        IntPredicate accepts = switch (name) {
            case "=", "==" -> order -> order == 0;
            case "<" -> order -> order < 0;
            case "<=" -> order -> order <= 0;
            case ">" -> order -> order > 0;
            case ">=" -> order -> order >= 0;
            default -> null;
        };
        if (accepts == null) {
            return ofValues(left, right, textTest(name, left.type() == ColumnType.STRING ? right : left));
        }
        if (left.isWideDecimal() || right.isWideDecimal()) {
            return ofValues(left, right, (a, b) -> accepts.test(exactOrder(a, b)));
        }
        return ofValues(left.speltLike(right), right.speltLike(left), (a, b) -> accepts.test(order(a, b)));
    }

    private static Condition ofValues(Operand left, Operand right, BiPredicate<Object, Object> test) {
        return (page, row) -> {
            Object a = left.value(page, row);
            Object b = right.value(page, row);
            return a != null && b != null && test.test(a, b);
        };
    }

    /** A value that is no finite number, such as PostgreSQL's NaN, is compared as text. */
    private static int exactOrder(Object a, Object b) {
        try {
            return Decimals.number(a.toString()).compareTo(Decimals.number(b.toString()));
        } catch (BadValue e) {
            return a.toString().compareTo(b.toString());
        }
    }

    private static BiPredicate<Object, Object> textTest(String operator, Operand right) {
        if (right.type() == ColumnType.STRING) {
            if (operator.matches("START_WITH|STARTSWITH")) {
                return (a, b) -> ((String) a).startsWith((String) b);
            }
            if (operator.matches("END_WITH|ENDSWITH")) {
                return (a, b) -> ((String) a).endsWith((String) b);
            }
            if (operator.matches("INCLUDE|CONTAINS")) {
                return (a, b) -> ((String) a).contains((String) b);
            }
            if (operator.equals("REGEXP") && right.literal() instanceof String regex) {
                BoundedRegex pattern = ValueType.BOUNDED_REGEX.parser().apply(regex);
                return (a, b) -> pattern.find((String) a).isPresent();
            }
        }
        throw new IllegalArgumentException(operator + " is no operator for a " + right.type());
    }

    @SuppressWarnings("unchecked") // Both are of one type.
    private static int order(Object a, Object b) {
        // Adding zero makes the two zeros equal.
        return a instanceof Double || b instanceof Double
                ? Double.compare(((Number) a).doubleValue() + 0.0, ((Number) b).doubleValue() + 0.0)
                : ((Comparable<Object>) a).compareTo(b);
    }
}
