package dev.millrace.plugins.embulk;

import dev.millrace.api.page.ColumnType;
import dev.millrace.api.page.Field;
import dev.millrace.api.page.Schema;
import java.util.Locale;
import java.util.Optional;
import org.embulk.spi.Column;
import org.embulk.spi.type.TimestampType;
import org.embulk.spi.type.Type;
import org.embulk.spi.type.Types;

/** Converts between Millrace's schemas and Embulk's, which have only six types. */
@SuppressWarnings("deprecation") // The format of a timestamp column is deprecated, but the stdout output reads it.
public final class Schemas {
    private Schemas() {}

    static org.embulk.spi.Schema toEmbulk(Schema schema) {
        org.embulk.spi.Schema.Builder columns = org.embulk.spi.Schema.builder();
        schema.fields().forEach(field -> columns.add(field.name(), typeOf(field)));
        return columns.build();
    }

    private static Type typeOf(Field field) {
        return switch (field.type()) {
            case BOOLEAN -> Types.BOOLEAN;
            case LONG -> Types.LONG;
            case DOUBLE -> Types.DOUBLE;
            case STRING -> Types.STRING;
            case JSON -> Types.JSON;
            case TIMESTAMP -> field.format().map(Types.TIMESTAMP::withFormat).orElse(Types.TIMESTAMP);
        };
    }

    public static Schema fromEmbulk(org.embulk.spi.Schema schema) {
        return new Schema(schema.getColumns().stream().map(Schemas::fieldOf).toList());
    }

    private static Field fieldOf(Column column) {
        return new Field(
                column.getName(),
                ColumnType.valueOf(column.getType().getName().toUpperCase(Locale.ROOT)),
                column.getType() instanceof TimestampType time
                        ? Optional.ofNullable(time.getFormat())
                        : Optional.empty());
    }
}
