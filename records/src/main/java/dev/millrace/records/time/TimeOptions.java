package dev.millrace.records.time;

import dev.millrace.api.config.Setting;
import dev.millrace.api.config.Settings;
import dev.millrace.api.config.ValueType;
import java.time.LocalDate;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.List;

/** The format, zone and default date of a time column. The column's own options override those of its component. */
public record TimeOptions(TimeFormat format, ZoneId zone, LocalDate date) {
    private static final ValueType<LocalDate> DAY = new ValueType<>(
            "date",
            text -> TimeParser.parseAny(text, List.of("%F"), ZoneOffset.UTC, LocalDate.EPOCH)
                    .map(time -> LocalDate.ofInstant(time, ZoneOffset.UTC))
                    .orElseThrow(() -> new IllegalArgumentException("write a date such as 2024-01-31")));

    public static final Setting<ZoneId> DEFAULT_ZONE = Setting.of(
                    "default_timezone", Zones.TYPE, "The zone of times that name none.")
            .byDefault("UTC");
    public static final Setting<TimeFormat> DEFAULT_FORMAT = Setting.of(
                    "default_timestamp_format", TimeFormat.TYPE, "The [format](../../bulk.md#times) of times.")
            .byDefault("%Y-%m-%d %H:%M:%S.%N %z");
    public static final Setting<TimeFormat> DEFAULT_OUTPUT_FORMAT =
            DEFAULT_FORMAT.byDefault(TimePrinter.DEFAULT_FORMAT);
    public static final Setting<LocalDate> DEFAULT_DATE =
            Setting.of("default_date", DAY, "The date of times that have none.").byDefault("1970-01-01");
    public static final Setting<TimeFormat> FORMAT = Setting.of("format", TimeFormat.TYPE, "The column's format.");
    public static final Setting<ZoneId> ZONE = Setting.of("timezone", Zones.TYPE, "The column's zone.");
    public static final Setting<LocalDate> DATE = Setting.of("date", DAY, "The column's date.");

    public static TimeOptions of(Settings component, Settings column, Setting<TimeFormat> defaultFormat) {
        return new TimeOptions(
                column.find(FORMAT).orElseGet(() -> component.get(defaultFormat)),
                column.find(ZONE).orElseGet(() -> component.get(DEFAULT_ZONE)),
                column.find(DATE).orElseGet(() -> component.get(DEFAULT_DATE)));
    }

    public TimeParser parser() {
        return new TimeParser(format, zone, date);
    }

    public TimePrinter printer() {
        return new TimePrinter(format, zone);
    }
}
