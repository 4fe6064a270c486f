package dev.millrace.bulk.run;

import dev.millrace.api.load.Data;
import dev.millrace.api.page.Schema;
import dev.millrace.bulk.SchemaData;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;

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
                SchemaData.decode(stored.list("columns")));
    }

    Data toData() {
        return Data.NONE
                .with("owner", load.owner())
                .with("destination", load.destination())
                .with("input", load.inputDigest())
                .with("config", configDigest)
                .with("started", started)
                .with("columns", SchemaData.encode(schema.fields()));
    }

    String owner() {
        return load.owner();
    }
}
