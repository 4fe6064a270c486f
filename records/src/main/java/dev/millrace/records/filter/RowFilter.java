package dev.millrace.records.filter;

import dev.millrace.api.BoundedRegex;
import dev.millrace.api.config.ComponentType;
import dev.millrace.api.config.Setting;
import dev.millrace.api.config.Settings;
import dev.millrace.api.config.ValueType;
import dev.millrace.api.load.Filter;
import dev.millrace.api.load.Parser;
import dev.millrace.api.page.BadValue;
import dev.millrace.api.page.LogicalType;
import dev.millrace.api.page.Page;
import dev.millrace.api.page.Schema;
import dev.millrace.records.filter.Condition.Operand;
import dev.millrace.records.time.TimeFormat;
import dev.millrace.records.time.TimeOptions;
import java.time.ZoneId;
import java.util.List;
import java.util.Optional;

/** Keeps the rows that pass a test. */
public final class RowFilter {
    private enum Join {
        AND,
        OR
    }

    private static final Setting<String> WHERE = Setting.text(
            "where",
            "A test such as `age >= 18 AND (\"home town\" START_WITH 'S' OR seen > TIMESTAMP '2024-01-31')`. There are also `END_WITH`, `INCLUDE`, `REGEXP`, `IS [NOT] NULL` and `NOT`. A null passes only `!=` and `IS NULL`.");
    private static final Setting<Join> JOIN = Setting.of(
                    "condition", ValueType.oneOf(Join.class), "How those are joined.")
            .byDefault(Join.AND);
    private static final Setting<String> COLUMN = Setting.text("column", "").required();
    private static final Setting<String> OPERATOR = Setting.text("operator", "").byDefault("==");
    private static final Setting<String> ARGUMENT = Setting.text("argument", "");
    private static final Setting<Boolean> NOT = Setting.flag("not", false, "");
    private static final Setting<String> CONDITIONS = Setting.list(
                    "conditions",
                    "The older form. Each has `column`, `operator`, `argument` and `not`; and `format` and `timezone` for a time.")
            .withEntryKeys(COLUMN, OPERATOR, ARGUMENT, NOT, TimeOptions.FORMAT, TimeOptions.ZONE);

    public static final ComponentType<Filter> TYPE = new ComponentType<>(
            Filter.class,
            List.of("row"),
            "Keeps the rows that pass a test.",
            List.of(WHERE, CONDITIONS, JOIN, Parser.STOP_ON_INVALID),
            options -> schema -> bind(options, schema));

    private RowFilter() {}

    private static Filter.Stage bind(Settings options, Schema schema) {
        if (options.isSet(WHERE) == options.isSet(CONDITIONS)) {
            throw options.invalid(Settings.TYPE, "needs either where or conditions");
        }
        Condition condition = options.isSet(WHERE)
                ? options.validate(WHERE, () -> WhereParser.parse(options.get(WHERE), schema))
                : Condition.join(
                        options.items(CONDITIONS).stream()
                                .map(entry -> entry(entry, schema))
                                .toList(),
                        options.get(JOIN) == Join.AND);
        boolean skipsInvalid = !options.get(Parser.STOP_ON_INVALID);
        return new Filter.Stateless(schema, page -> page.filter(row -> passes(condition, page, row, skipsInvalid)));
    }

    /** Tests a row. If a regex exceeds its limit, the result is unknown, so the row is rejected as bad. */
    private static boolean passes(Condition condition, Page page, int row, boolean skipsInvalid) {
        try {
            return condition.holds(page, row);
        } catch (BoundedRegex.LimitExceeded e) {
            page.reject(row, new BadValue("a value " + e.problem()), skipsInvalid);
            return false;
        }
    }

    private static Condition entry(Settings entry, Schema schema) {
        Operand column = entry.validate(COLUMN, () -> Operand.of(schema, entry.get(COLUMN)));
        String operator = entry.get(OPERATOR);
        Condition condition;
        if (operator.matches("(?i)IS (NOT )?NULL")) {
            condition = Condition.isNull(column).negatedIf(!operator.equalsIgnoreCase("IS NULL"));
        } else {
            TimeOptions given = TimeOptions.of(entry, entry, TimeOptions.DEFAULT_FORMAT);
            ZoneId zone = entry.find(TimeOptions.ZONE)
                    .or(() -> column.dateZone(schema))
                    .orElse(given.zone());
            boolean isDate = column.logicalType() instanceof LogicalType.Date
                    && !entry.isSet(TimeOptions.FORMAT)
                    && entry.get(ARGUMENT).matches("[-\\d]+");
            TimeOptions times = new TimeOptions(isDate ? TimeFormat.of("%F") : given.format(), zone, given.date());
            Operand argument = entry.validate(
                    ARGUMENT,
                    () -> Optional.ofNullable(Casts.cast(entry.get(ARGUMENT), column.type(), times))
                            .map(value -> Operand.of(column.type(), value))
                            .orElseThrow(() -> entry.invalid(ARGUMENT, "is empty")));
            condition = entry.validate(OPERATOR, () -> Condition.compare(column, operator, argument));
        }
        return condition.negatedIf(entry.get(NOT));
    }
}
