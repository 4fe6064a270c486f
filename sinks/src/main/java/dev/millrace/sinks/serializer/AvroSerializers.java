package dev.millrace.sinks.serializer;

import dev.millrace.api.config.ComponentType;
import dev.millrace.api.config.Setting;
import dev.millrace.api.sink.Serializer;
import java.util.List;

/** Flume's two Avro serializers. */
public final class AvroSerializers {
    private static final Setting<String> SCHEMA_URL = Setting.text(
                    "schemaURL",
                    "The schema of events without a schema header: a path, or a `file`, `hdfs`, `http` or `https` URL.")
            .namingFile()
            .with(Setting.Trait.SECRET);
    private static final Setting<String> URL_PREFIX = Setting.text(
            "schemaURLPrefix",
            "A URL in a header is fetched from another host only if it begins with this. Local paths and `hdfs` URLs of the default file system need no prefix.");

    public static final ComponentType<Serializer> EVENTS = new ComponentType<>(
            Serializer.class,
            List.of("avro_event", "org.apache.flume.serialization.FlumeEventAvroEventSerializer$Builder"),
            "Writes an Avro container of the record `Event`, with `headers` and `body`.",
            List.of(AvroContainers.CODEC, AvroContainers.BLOCK_SIZE),
            settings -> new AvroEvents(AvroContainers.of(settings)));

    public static final ComponentType<Serializer> BODIES = new ComponentType<>(
            Serializer.class,
            List.of("avro", "org.apache.flume.sink.hdfs.AvroEventSerializer$Builder"),
            "Writes an Avro container of the bodies, which are Avro datums. The schema is in the header `flume.avro.schema.literal` or `flume.avro.schema.url`. Each schema gets its own files, and a body that does not fit its schema is a dead letter.",
            List.of(AvroContainers.CODEC, AvroContainers.BLOCK_SIZE, SCHEMA_URL, URL_PREFIX),
            settings -> new AvroBodies(
                    AvroContainers.of(settings), new Schemas(settings.find(SCHEMA_URL), settings.find(URL_PREFIX))));

    private AvroSerializers() {}
}
