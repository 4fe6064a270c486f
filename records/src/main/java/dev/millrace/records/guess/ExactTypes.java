package dev.millrace.records.guess;

import dev.millrace.api.page.Field;
import dev.millrace.api.page.LogicalType;
import dev.millrace.records.text.ColumnTypes;
import dev.millrace.records.text.Separators;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;

/** Refines a guess among Embulk's six types to a date or a decimal. A later value that does not fit is a bad row, and is never rounded. */
final class ExactTypes {
    private static final Pattern MONEY_NAME = Pattern.compile(
            "(?i).*(amount|price|cost|total|balance|salary|revenue|payment|discount|profit).*|(.*[^a-z])?(fee|tax|usd|eur|gbp)([^a-z].*)?");
    private static final int CENTS = 2;
    private static final int MAX_MONEY_SCALE = 4;

    /** So many numbers hardly all have two decimals by chance. */
    private static final int MIN_VALUES_FOR_CENTS = 20;

    /** A decimal has room for numbers a thousand times those of the sample. */
    private static final int SPARE_DIGITS = 3;

    private ExactTypes() {}

    /** Returns the entry of {@code columns} to use in place of one, and updates the notes on that column. */
    static Map<String, Object> refine(Map<String, Object> entry, DigitCounts digits, List<String> notes) {
        String name = String.valueOf(entry.get("name"));
        Object type = entry.get("type");
        if ("timestamp".equals(type) && !String.valueOf(entry.get("format")).matches(".*%[-:\\d]*[HIklMSsQTRLNzZ].*")) {
            Map<String, Object> date = new LinkedHashMap<>(entry);
            date.put("type", ColumnTypes.Name.DATE.toString());
            return date;
        }
        boolean hasDecimalComma = entry.containsKey(Separators.DECIMAL.key());
        int scale = digits.mostFraction(hasDecimalComma);
        boolean hasCents = scale == CENTS
                && digits.leastFraction(hasDecimalComma) == CENTS
                && digits.values() >= MIN_VALUES_FOR_CENTS;
        boolean isMoney = "double".equals(type)
                && !digits.haveExponents()
                && (hasCents
                        || (scale <= MAX_MONEY_SCALE && MONEY_NAME.matcher(name).matches()));
        boolean isTooLong = "string".equals(type)
                && digits.arePlain()
                && scale > 0
                && digits.mostWhole() + scale > LogicalType.Decimal.DOUBLE_DIGITS;
        scale = Math.max(CENTS, scale);
        int needed = digits.mostWhole() + scale + SPARE_DIGITS;
        if (!(isMoney || isTooLong) || needed > LogicalType.Decimal.MAX_PRECISION) {
            return entry;
        }
        int precision = needed <= LogicalType.Decimal.LONG_DIGITS
                ? LogicalType.Decimal.LONG_DIGITS
                : LogicalType.Decimal.MAX_PRECISION;
        Map<String, Object> decimal = ColumnTypes.entry(new Field(name, new LogicalType.Decimal(precision, scale)));
        entry.forEach(decimal::putIfAbsent);
        if (isTooLong) {
            notes.clear();
        }
        return decimal;
    }
}
