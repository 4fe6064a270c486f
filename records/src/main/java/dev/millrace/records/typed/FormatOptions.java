package dev.millrace.records.typed;

import dev.millrace.api.config.Setting;
import dev.millrace.api.config.ValueType;
import dev.millrace.storage.codec.Codec;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;

/** The options that the parquet and avro formatters share. */
public final class FormatOptions {
    public static final Setting<TimeUnits> TIMESTAMP_UNIT = Setting.of(
            "timestamp_unit",
            ValueType.oneOf(TimeUnits.class),
            "How finely timestamps are kept; finer digits are cut. By default a column's own precision decides, or else it is `micros`. Hive and Spark do not read `nanos`.");

    private FormatOptions() {}

    /** Declares the option {@code codec}, for a format that compresses inside its files. */
    public static Setting<Optional<Codec>> codec(Codec.Family family) {
        Map<String, Optional<Codec>> choices = new LinkedHashMap<>(Map.of("none", Optional.empty()));
        family.codecs().forEach(codec -> choices.put(codec.toString(), Optional.of(codec)));
        String names = String.join(", ", choices.keySet());
        ValueType<Optional<Codec>> type = new ValueType<>(names, text -> {
            Optional<Codec> choice = choices.get(text.toLowerCase(Locale.ROOT));
            if (choice == null) {
                throw new IllegalArgumentException("write one of " + names);
            }
            return choice;
        });
        return Setting.of("codec", type, "The compression inside the file.").byDefault(Codec.SNAPPY.toString());
    }
}
