package dev.millrace.bulk;

import dev.millrace.api.Numbers;
import dev.millrace.api.config.ValueType;
import java.math.BigDecimal;
import java.util.Locale;
import java.util.Optional;

/** How many rows a run may reject: a count, or a percentage of the rows that it reads. It may never reject them all. */
public record RejectLimit(long count, BigDecimal percent) {
    private static final BigDecimal HUNDRED = BigDecimal.valueOf(100);

    static final RejectLimit NONE = new RejectLimit(Long.MAX_VALUE, HUNDRED);
    static final ValueType<RejectLimit> TYPE = new ValueType<>("number or percentage", RejectLimit::parse);

    private static RejectLimit parse(String text) {
        if (text.matches("\\d{1,18}")) {
            return new RejectLimit(Long.parseLong(text), HUNDRED);
        }
        if (text.matches("(\\d{1,2}(\\.\\d{1,12})?|100) ?%")) {
            return new RejectLimit(
                    Long.MAX_VALUE, new BigDecimal(text.replace("%", "").strip()));
        }
        throw new IllegalArgumentException("write a number of rows such as 100, or a share up to 100% such as 0.5%");
    }

    /** Says why a run with these totals must fail, if it must. */
    public Optional<String> violation(long read, long rejected) {
        String share = String.format(
                Locale.ENGLISH,
                "%,d of the %s read %s rejected",
                rejected,
                Numbers.count(read, "row"),
                rejected == 1 ? "was" : "were");
        if (rejected > count) {
            return Optional.of(share + ", and max_rejected is " + count);
        }
        if (rejected > 0 && rejected >= read) {
            return Optional.of(String.format(Locale.ENGLISH, "every row was rejected, %,d in all", rejected));
        }
        if (HUNDRED.multiply(BigDecimal.valueOf(rejected)).compareTo(percent.multiply(BigDecimal.valueOf(read))) > 0) {
            return Optional.of(share + ", and max_rejected is " + percent.toPlainString() + "%");
        }
        return Optional.empty();
    }
}
