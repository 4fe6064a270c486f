package dev.millrace.sinks.hdfs;

import dev.millrace.api.config.Setting;
import dev.millrace.api.config.Settings;
import dev.millrace.api.config.ValueType;
import dev.millrace.api.path.PathTemplate;
import dev.millrace.api.path.TimeRule;
import dev.millrace.sinks.files.FileName;
import dev.millrace.storage.Location;
import dev.millrace.storage.Stores;
import java.time.Duration;
import java.time.ZoneId;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Locale;
import java.util.Optional;

/**
 * The settings of an hdfs sink that name its folders and files.
 *
 * @param root the file system, or empty for Hadoop's default one
 * @param template the folder and the file prefix, with their escapes and without the root
 * @param successDelay present if time partitions get a marker
 */
record PathSettings(
        String root,
        String template,
        TimeRule time,
        String suffix,
        String inUsePrefix,
        String inUseSuffix,
        Optional<Duration> successDelay) {
    /** The constants are spelt as in a config. */
    private enum RoundUnit {
        second,
        minute,
        hour
    }

    private static final ValueType<String> TEMPLATE = ValueType.TEXT.map(PathTemplate::check);

    private static final Setting<Location> PATH = Setting.of(
                    "hdfs.path",
                    TEMPLATE.map(Stores::locate).named("path"),
                    "The folder, with [escapes](../configuration.md#escapes): `hdfs://`, `s3a://`, `file://`, [another scheme](../s3.md#other-file-systems), or a bare path on Hadoop's default file system.")
            .required();
    private static final Setting<String> PREFIX = Setting.of(
                    "hdfs.filePrefix", TEMPLATE, "The start of each file's name, with escapes.")
            .byDefault("FlumeData");
    private static final Setting<String> SUFFIX = Setting.of(
            "hdfs.fileSuffix",
            FileName.PART,
            "The end of each file's name, with its dot. By default, the codec's extension.");
    private static final Setting<String> IN_USE_PREFIX =
            Setting.of("hdfs.inUsePrefix", FileName.PART, "Put before the name of an open file.");
    private static final Setting<String> IN_USE_SUFFIX = Setting.of(
                    "hdfs.inUseSuffix", FileName.PART, "Put after the name of an open file.")
            .byDefault(".tmp");
    private static final Setting<Boolean> EMPTY_IN_USE_SUFFIX =
            Setting.flag("hdfs.emptyInUseSuffix", false, "Whether open files go without the in-use suffix.");
    private static final Setting<ZoneId> TIME_ZONE =
            Setting.of("hdfs.timeZone", ValueType.ZONE, "The zone of time escapes. By default, that of the process.");
    private static final Setting<Boolean> USE_CLOCK = Setting.flag(
            "hdfs.useLocalTimeStamp", false, "Whether time escapes use the clock instead of the `timestamp` header.");
    private static final Setting<Boolean> ROUND =
            Setting.flag("hdfs.round", false, "Whether the time is rounded down for all time escapes but `%t`.");
    private static final Setting<String> ROUND_UNIT = Setting.text(
                    "hdfs.roundUnit", "The unit of rounding: `second`, `minute` or `hour`.")
            .byDefault("second");
    private static final Setting<String> ROUND_VALUE = Setting.of(
                    "hdfs.roundValue",
                    ValueType.TEXT.named("number"),
                    "Round to a multiple of this, within the minute, hour or day.")
            .byDefault(1);
    private static final Setting<Duration> SUCCESS_DELAY = Setting.of(
            "hdfs.successDelay",
            ValueType.SECONDS,
            "Write a [`_SUCCESS` marker](../parquet.md#markers) into a time partition once event time is this far past its end.");

    static final List<Setting<?>> NAMES =
            List.of(PATH, PREFIX, SUFFIX, IN_USE_PREFIX, IN_USE_SUFFIX, EMPTY_IN_USE_SUFFIX);
    static final List<Setting<?>> TIMES = List.of(SUCCESS_DELAY, TIME_ZONE, USE_CLOCK, ROUND, ROUND_UNIT, ROUND_VALUE);

    static String template(Settings settings) {
        return settings.get(PATH).path() + "/" + settings.get(PREFIX);
    }

    static PathSettings of(Settings settings, String defaultSuffix) {
        if (settings.isSet(SUCCESS_DELAY)
                && PathTemplate.timeLength(settings.get(PATH).path()) == 0) {
            throw settings.invalid(SUCCESS_DELAY, "needs a time escape such as %Y-%m-%d in " + PATH.key());
        }
        return new PathSettings(
                settings.get(PATH).root(),
                template(settings),
                timeRule(settings),
                settings.find(SUFFIX).orElse(defaultSuffix),
                settings.find(IN_USE_PREFIX).orElse(""),
                settings.get(EMPTY_IN_USE_SUFFIX) ? "" : settings.get(IN_USE_SUFFIX),
                settings.find(SUCCESS_DELAY));
    }

    private static TimeRule timeRule(Settings settings) {
        boolean round = settings.get(ROUND);
        // Flume checks the unit and the value only if it rounds, so working configs may hold invalid ones.
        RoundUnit unit = round ? settings.as(ROUND_UNIT, ValueType.oneOf(RoundUnit.class)) : RoundUnit.second;
        int value = round ? settings.as(ROUND_VALUE, ValueType.POSITIVE) : 1;
        int max = unit == RoundUnit.hour ? 24 : 60;
        if (value > max) {
            throw settings.invalid(ROUND_VALUE, "write at most " + max + " for the unit " + unit);
        }
        ChronoUnit chronoUnit = ChronoUnit.valueOf(unit.name().toUpperCase(Locale.ROOT) + "S");
        return new TimeRule(zone(settings), settings.get(USE_CLOCK), chronoUnit, value);
    }

    /** Warns of a path that changes every second. */
    List<String> advice() {
        return template.matches(".*%[tc].*")
                        || (template.matches(".*%[sS].*") && time.roundUnit() == ChronoUnit.SECONDS)
                ? List.of(
                        "an escape for seconds in the path begins a file every second; drop it, or set " + ROUND.key())
                : List.of();
    }

    /** Returns the zone of the time escapes. */
    static ZoneId zone(Settings settings) {
        return settings.find(TIME_ZONE).orElse(ZoneId.systemDefault());
    }
}
