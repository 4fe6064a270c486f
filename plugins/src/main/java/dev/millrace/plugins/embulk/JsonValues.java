package dev.millrace.plugins.embulk;

import dev.millrace.records.json.Json;
import java.util.List;
import java.util.Map;
import org.embulk.spi.json.JsonArray;
import org.embulk.spi.json.JsonBoolean;
import org.embulk.spi.json.JsonDouble;
import org.embulk.spi.json.JsonLong;
import org.embulk.spi.json.JsonNull;
import org.embulk.spi.json.JsonObject;
import org.embulk.spi.json.JsonString;
import org.embulk.spi.json.JsonValue;
import org.jspecify.annotations.Nullable;

/** Makes Embulk's JSON values from the text of a json cell. */
public final class JsonValues {
    private JsonValues() {}

    public static JsonValue parse(String text) {
        return of(Json.parse(text));
    }

    private static JsonValue of(@Nullable Object plain) {
        if (plain instanceof Map<?, ?> members) {
            JsonObject.Builder object = JsonObject.builder();
            members.forEach((key, value) -> object.put(String.valueOf(key), of(value)));
            return object.build();
        }
        if (plain instanceof List<?> items) {
            return JsonArray.ofList(items.stream().map(JsonValues::of).toList());
        }
        if (plain instanceof Long number) {
            return JsonLong.of(number);
        }
        if (plain instanceof Double number) {
            return JsonDouble.of(number);
        }
        if (plain instanceof Number exact) {
            // The literal keeps the digits that a double would lose.
            return JsonDouble.withLiteral(exact.doubleValue(), exact.toString());
        }
        if (plain instanceof Boolean flag) {
            return JsonBoolean.of(flag);
        }
        return plain == null ? JsonNull.NULL : JsonString.of(plain.toString());
    }
}
