package dev.millrace.bulk.output;

import dev.millrace.api.config.Setting;
import dev.millrace.api.config.Settings;
import dev.millrace.records.Compression;
import dev.millrace.records.Formatter;

/** The {@code formatter} and the {@code encoders} of an output that takes bytes. */
record Encoding(Formatter formatter, Compression.Chain encoders) {
    static final Setting<String> FORMATTER =
            Setting.mapping("formatter", "The [formatter](formatters.md).").required();

    static Encoding of(Settings output) {
        return new Encoding(
                output.section(FORMATTER).create(Formatter.class), Compression.Chain.of(output, Compression.ENCODERS));
    }
}
