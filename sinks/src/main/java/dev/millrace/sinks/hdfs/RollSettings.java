package dev.millrace.sinks.hdfs;

import dev.millrace.api.config.Setting;
import dev.millrace.api.config.Settings;
import dev.millrace.api.config.ValueType;
import dev.millrace.sinks.files.Content;
import dev.millrace.sinks.files.RollPolicy;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/** The settings of an hdfs sink that decide when a file is finished. */
final class RollSettings {
    private static final Setting<Duration> ROLL_INTERVAL = Setting.of(
                    "hdfs.rollInterval",
                    orNever(ValueType.SECONDS),
                    "Finish a file this long after its first event; 0 is never.")
            .byDefault(30);
    private static final Setting<Long> ROLL_SIZE = Setting.of(
                    "hdfs.rollSize",
                    orNever(ValueType.BYTES),
                    "Finish a file when its bodies add up to this, before compression, or a Parquet or Avro file when it has this size; 0 is never.")
            .byDefault(1024);
    private static final Setting<Long> ROLL_COUNT = Setting.of(
                    "hdfs.rollCount", orNever(ValueType.COUNT), "Finish a file at this many events; 0 is never.")
            .byDefault(10);
    private static final Setting<Duration> IDLE_TIMEOUT = Setting.of(
                    "hdfs.idleTimeout",
                    orNever(ValueType.SECONDS),
                    "Finish a file that got no event for this long; 0 is never.")
            .byDefault(0);
    private static final Setting<Integer> MAX_OPEN_FILES = Setting.of(
                    "hdfs.maxOpenFiles",
                    ValueType.POSITIVE,
                    "Beyond this many open files, the least recently used one is finished.")
            .byDefault(5000);

    static final List<Setting<?>> ALL = List.of(ROLL_INTERVAL, ROLL_SIZE, ROLL_COUNT, IDLE_TIMEOUT, MAX_OPEN_FILES);

    private static final long MANY_EVENTS = 100_000;
    private static final long MANY_BYTES = 16 << 20;

    private RollSettings() {}

    /** Flume reads a negative limit as none. */
    private static <T> ValueType<T> orNever(ValueType<T> type) {
        return new ValueType<>(type.name(), text -> type.parser().apply(text.matches("-\\d+") ? "0" : text));
    }

    /** Parquet and Avro files have larger defaults than Flume's. */
    static RollPolicy policy(Settings settings, Content content) {
        boolean table = !content.isTruncatable();
        return new RollPolicy(
                settings.get(table ? ROLL_INTERVAL.byDefault(300) : ROLL_INTERVAL),
                settings.get(IDLE_TIMEOUT),
                settings.get(table ? ROLL_SIZE.byDefault(256 << 20) : ROLL_SIZE),
                settings.get(table ? ROLL_COUNT.byDefault(0) : ROLL_COUNT),
                settings.get(MAX_OPEN_FILES));
    }

    /** Warns of limits that make many small files. */
    static List<String> advice(RollPolicy policy) {
        List<String> advice = new ArrayList<>();
        if (policy.count() > 0 && policy.count() < MANY_EVENTS) {
            advice.add(ROLL_COUNT.key() + " = " + policy.count() + " makes tiny files; set it to 0");
        }
        if (policy.size() > 0 && policy.size() < MANY_BYTES) {
            advice.add(ROLL_SIZE.key() + " = " + policy.size()
                    + " makes tiny files; set it to a block's size, such as 134217728");
        }
        if (!policy.interval().isZero() && policy.interval().toMinutes() == 0) {
            advice.add(ROLL_INTERVAL.key() + " = " + policy.interval().toSeconds() + " makes "
                    + Duration.ofDays(1).dividedBy(policy.interval())
                    + " files a day in each folder; raise it");
        }
        return advice;
    }
}
