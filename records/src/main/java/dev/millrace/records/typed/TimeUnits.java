package dev.millrace.records.typed;

import static java.util.Objects.requireNonNull;

import dev.millrace.api.config.Setting;
import dev.millrace.api.config.ValueType;
import dev.millrace.api.page.BadValue;
import dev.millrace.api.page.Cells;
import dev.millrace.api.page.ColumnType;
import dev.millrace.api.page.Field;
import dev.millrace.api.page.Page;
import dev.millrace.api.page.Schema;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.Locale;

/** The unit in which a Parquet or Avro file counts time since 1970. */
enum TimeUnits {
    MILLIS(1_000),
    MICROS(1_000_000),
    NANOS(1_000_000_000);

    static final Setting<TimeUnits> SETTING = Setting.of(
                    "timestamp_unit",
                    ValueType.oneOf(TimeUnits.class),
                    "How finely times are kept; finer digits are cut. Hive and Spark do not read `nanos`.")
            .byDefault(MICROS);

    private static final int NANOS_PER_SECOND = 1_000_000_000;

    private final long perSecond;

    TimeUnits(long perSecond) {
        this.perSecond = perSecond;
    }

    /** Converts the time of a row that has passed {@link #rejectInvalid}. A date is the start of its day in UTC. */
    long count(Field field, Cells times, int row) {
        return field.secondsIn(ZoneOffset.UTC, times.getLong(row)) * perSecond
                + times.nanos(row) / (NANOS_PER_SECOND / perSecond);
    }

    Instant instant(long count) {
        return Instant.ofEpochSecond(
                Math.floorDiv(count, perSecond), Math.floorMod(count, perSecond) * (NANOS_PER_SECOND / perSecond));
    }

    /** Rejects the rows with a time that 64 bits of this unit cannot count. */
    void rejectInvalid(Schema schema, Page page) {
        long limit = Long.MAX_VALUE / perSecond;
        for (int column = 0; column < schema.size(); column++) {
            Cells cells = page.column(column);
            for (int row = 0; cells.type() == ColumnType.TIMESTAMP && row < page.size(); row++) {
                if (!cells.isNull(row) && Math.abs(cells.getLong(row)) >= limit) {
                    page.reject(
                            row,
                            BadValue.of(requireNonNull(cells.get(row)), "is too far from 1970 for " + this)
                                    .in(schema.field(column)),
                            false);
                }
            }
        }
    }

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }
}
