package dev.millrace.records.typed;

import dev.millrace.records.text.Numbers;
import dev.millrace.records.time.TimesOfDay;
import java.util.Locale;

/** The unit in which a Parquet or Avro file counts time. */
public enum TimeUnits {
    MILLIS(3),
    MICROS(6),
    NANOS(9);

    private final int precision;
    private final long perSecond;
    private final long nanos;

    TimeUnits(int precision) {
        this.precision = precision;
        perSecond = Numbers.powerOfTen(precision);
        nanos = TimesOfDay.NANOS_PER_SECOND / perSecond;
    }

    /** Returns the coarsest unit that keeps that many digits after the seconds. */
    static TimeUnits keeping(int precision) {
        return precision <= MILLIS.precision ? MILLIS : precision <= MICROS.precision ? MICROS : NANOS;
    }

    /** Returns the number of digits after the seconds. */
    public int precision() {
        return precision;
    }

    long perSecond() {
        return perSecond;
    }

    /** Returns the length of the unit in nanoseconds. */
    long nanos() {
        return nanos;
    }

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }
}
