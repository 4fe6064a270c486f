package dev.millrace.records.guess;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.millrace.api.config.Settings;
import dev.millrace.api.load.Parser;
import dev.millrace.api.page.LogicalType;
import dev.millrace.api.page.Schema;
import dev.millrace.records.text.ColumnTypes;
import dev.millrace.records.text.TextColumn;
import dev.millrace.records.typed.TypedParser;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Recognises the formats that carry their own types, and takes the columns from the first file. */
final class TypedFileGuess {
    private static final int MAGIC = 4;

    private TypedFileGuess() {}

    static Optional<Map<String, Object>> of(Settings seed, Sample sample, byte[] head, List<String> notes)
            throws IOException {
        String start = new String(head, 0, Math.min(head.length, MAGIC + 1), ISO_8859_1);
        // A CSV header may begin with PAR1 too, but is not followed by a control character.
        boolean isParquet = start.matches("PAR1[\\x00-\\x08\\x0e-\\x1f]");
        if (!isParquet && !start.startsWith("Obj\1")) {
            return Optional.empty();
        }
        String type = isParquet ? "parquet" : "avro";
        TypedParser reader = (TypedParser) seed.ofType(type).create(Parser.class);
        Schema schema = sample.first((in, name) -> Optional.of(reader.schemaOf(in, name)));
        schema.fields().stream()
                .filter(field -> field.logicalType() instanceof LogicalType.Binary)
                .forEach(field -> notes.add("Column " + field.name()
                        + " is binary. Older writers store text that way; if it is text, write type: string"));
        Map<String, Object> parser = new LinkedHashMap<>();
        parser.put(Settings.TYPE.key(), type);
        parser.put(
                TextColumn.COLUMNS.key(),
                schema.fields().stream().map(ColumnTypes::entry).toList());
        return Optional.of(parser);
    }
}
