package dev.millrace.records.guess;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.millrace.api.config.Settings;
import dev.millrace.api.page.Schema;
import dev.millrace.records.text.TextColumn;
import dev.millrace.records.typed.AvroParser;
import dev.millrace.records.typed.ParquetParser;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;

/** Recognises the formats that carry their own types, and takes the columns from the first file. */
final class TypedFileGuess {
    private static final int MAGIC = 4;

    private TypedFileGuess() {}

    static Optional<Map<String, Object>> of(Sample sample) throws IOException {
        Sample.File first = sample.files().get(0);
        String start = sample.open(first, in -> new String(in.readNBytes(MAGIC + 1), ISO_8859_1));
        // A CSV header may begin with PAR1 too, but is not followed by a control character.
        boolean isParquet = start.matches("PAR1[\\x00-\\x08\\x0e-\\x1f]");
        if (!isParquet && !start.startsWith("Obj\1")) {
            return Optional.empty();
        }
        Schema schema = sample.open(
                first,
                in -> isParquet ? ParquetParser.schemaOf(in, first.name()) : AvroParser.schemaOf(in, first.name()));
        Map<String, Object> parser = new LinkedHashMap<>();
        parser.put(Settings.TYPE.key(), isParquet ? "parquet" : "avro");
        parser.put(
                TextColumn.COLUMNS.key(),
                schema.fields().stream()
                        .map(field -> ColumnProfile.entry(field.name(), field.type(), ""))
                        .toList());
        return Optional.of(parser);
    }
}
