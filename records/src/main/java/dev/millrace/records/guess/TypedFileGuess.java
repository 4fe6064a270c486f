package dev.millrace.records.guess;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.millrace.api.config.Settings;
import dev.millrace.api.page.Schema;
import dev.millrace.records.text.TextColumn;
import dev.millrace.records.typed.AvroParser;
import dev.millrace.records.typed.ParquetParser;
import java.io.IOException;
import java.io.InputStream;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;

/** Recognises the formats that carry their own types, and takes the columns from the first file. */
final class TypedFileGuess {
    private static final int MAGIC = 4;

    private TypedFileGuess() {}

    static Optional<Map<String, Object>> of(Sample sample) throws IOException {
        Sample.File first = sample.files().get(0);
        String start;
        try (InputStream raw = first.opener().open();
                InputStream in = sample.decoders().decode(raw)) {
            start = new String(in.readNBytes(MAGIC + 1), ISO_8859_1);
        }
        // A CSV header may begin with PAR1 too, but is not followed by a control character.
        boolean isParquet = start.matches("PAR1[\\x00-\\x08\\x0e-\\x1f]");
        if (!isParquet && !start.startsWith("Obj\1")) {
            return Optional.empty();
        }
        try (InputStream raw = first.opener().open();
                InputStream in = sample.decoders().decode(raw)) {
            return Optional.of(
                    isParquet
                            ? parser("parquet", ParquetParser.schemaOf(in, first.name()))
                            : parser("avro", AvroParser.schemaOf(in, first.name())));
        }
    }

    private static Map<String, Object> parser(String type, Schema schema) {
        Map<String, Object> parser = new LinkedHashMap<>();
        parser.put(Settings.TYPE.key(), type);
        parser.put(
                TextColumn.COLUMNS.key(),
                schema.fields().stream()
                        .map(field -> ColumnProfile.entry(field.name(), field.type(), ""))
                        .toList());
        return parser;
    }
}
