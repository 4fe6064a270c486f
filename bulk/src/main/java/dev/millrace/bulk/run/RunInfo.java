package dev.millrace.bulk.run;

import dev.millrace.api.config.ValueType;
import dev.millrace.api.load.Data;
import dev.millrace.api.page.ColumnType;
import dev.millrace.api.page.Field;
import dev.millrace.api.page.LogicalType;
import dev.millrace.api.page.Schema;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.Map;
import java.util.Objects;

/**
 * What is known about a run before its first task starts.
 *
 * @param load the identity under which the run stages its rows
 * @param configDigest covers the whole config and the diff. The config itself is never stored, since it may hold passwords.
 * @param started the time in {@link #START_FORMAT}, which names the run's reject file
 * @param schema the columns that reach the output
 */
record RunInfo(LoadIdentity load, String configDigest, String started, Schema schema) {
    static final DateTimeFormatter START_FORMAT =
            DateTimeFormatter.ofPattern("yyyyMMdd-HHmmss-SSS").withZone(ZoneOffset.UTC);

    static RunInfo of(Data stored) {
        return new RunInfo(
                new LoadIdentity(stored.text("owner"), stored.text("destination"), stored.text("input")),
                stored.text("config"),
                stored.text("started"),
                new Schema(stored.list("columns").stream().map(RunInfo::field).toList()));
    }

    Data toData() {
        return Data.NONE
                .with("owner", load.owner())
                .with("destination", load.destination())
                .with("input", load.inputDigest())
                .with("config", configDigest)
                .with("started", started)
                .with("columns", schema.fields().stream().map(RunInfo::column).toList());
    }

    private static Field field(Data column) {
        ColumnType type = ValueType.oneOf(ColumnType.class).parser().apply(column.text("type"));
        return new Field(column.text("name"), type)
                .withLogicalType(
                        column.findText("logical_type").map(LogicalType::parse).orElse(null));
    }

    private static Map<String, ?> column(Field field) {
        return Data.NONE
                .with("logical_type", Objects.toString(field.logicalType(), null))
                .with("name", field.name())
                .with("type", field.type().toString())
                .values();
    }

    String owner() {
        return load.owner();
    }
}
