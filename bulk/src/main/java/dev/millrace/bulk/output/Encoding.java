package dev.millrace.bulk.output;

import dev.millrace.api.config.Setting;
import dev.millrace.api.config.Settings;
import dev.millrace.api.load.Compression;
import dev.millrace.api.load.Formatter;
import dev.millrace.records.Compressions;

/** The {@code formatter} and the {@code encoders} of an output that takes bytes. */
public record Encoding(Formatter formatter, Compression encoders) {
    public static final Setting<String> FORMATTER =
            Setting.mapping("formatter", "The [formatter](formatters.md).").required();

    /** Reads both from the options of an output. */
    public static Encoding of(Settings output) {
        return new Encoding(output.section(FORMATTER).create(Formatter.class), Compressions.encoders(output));
    }
}
