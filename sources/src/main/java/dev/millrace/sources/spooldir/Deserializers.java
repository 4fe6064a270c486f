package dev.millrace.sources.spooldir;

import dev.millrace.api.config.Setting;
import dev.millrace.api.config.Settings;
import dev.millrace.api.config.Spelling;
import dev.millrace.api.config.ValueType;
import dev.millrace.api.source.FileDeserializer;
import java.nio.charset.Charset;
import java.nio.charset.CodingErrorAction;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;

/** The settings of a spooldir source that say how a file becomes events. */
final class Deserializers {
    private enum SchemaType {
        HASH,
        LITERAL
    }

    private enum OnError {
        FAIL,
        REPLACE,
        IGNORE;

        CodingErrorAction action() {
            return switch (this) {
                case FAIL -> CodingErrorAction.REPORT;
                case REPLACE -> CodingErrorAction.REPLACE;
                case IGNORE -> CodingErrorAction.IGNORE;
            };
        }
    }

    private static final Map<String, String> FLUME_CLASSES = Map.of(
            "org.apache.flume.serialization.LineDeserializer$Builder", "LINE",
            "org.apache.flume.serialization.AvroEventDeserializer$Builder", "AVRO",
            "org.apache.flume.sink.solr.morphline.BlobDeserializer$Builder", "BLOB");

    private static final Setting<Charset> INPUT = Setting.of(
                    "inputCharset", ValueType.CHARSET, "The charset of the files.")
            .byDefault("UTF-8");
    private static final Setting<OnError> ON_ERROR = Setting.of(
            "decodeErrorPolicy",
            ValueType.oneOf(OnError.class),
            "What to do about bytes that are not in that charset. FAIL sets the file aside. By default they pass through UTF-8, are replaced in other charsets, and fail in a plugin.");
    private static final Setting<String> KIND = Setting.of(
                    "deserializer",
                    ValueType.TEXT.named("LINE, AVRO, BLOB, a class"),
                    "Whether events are lines, the datums of Avro containers, whole files, or what a plugin finds.")
            .byDefault("LINE")
            .with(Setting.Trait.NESTED);
    private static final Setting<Integer> MAX_LINE = Setting.of(
                    "deserializer.maxLineLength",
                    ValueType.POSITIVE,
                    "A line of more characters is split. By default none is.")
            .formerly("bufferMaxLineLength");
    private static final Setting<Charset> OUTPUT = Setting.of(
                    "deserializer.outputCharset", ValueType.CHARSET, "The charset of the bodies.")
            .byDefault("UTF-8");
    private static final Setting<SchemaType> SCHEMA_TYPE = Setting.of(
                    "deserializer.schemaType",
                    ValueType.oneOf(SchemaType.class),
                    "Whether Avro events get `flume.avro.schema.hash` or `flume.avro.schema.literal`.")
            .byDefault(SchemaType.HASH);
    private static final Setting<Integer> MAX_BLOB = Setting.of(
                    "deserializer.maxBlobLength", ValueType.POSITIVE.named("bytes"), "BLOB sets a larger file aside.")
            .byDefault(100_000_000);

    static final List<Setting<?>> SETTINGS = List.of(INPUT, ON_ERROR, KIND, MAX_LINE, OUTPUT, SCHEMA_TYPE, MAX_BLOB);

    private Deserializers() {}

    static Deserializer create(Settings settings, int batchSize) {
        String name = settings.get(KIND);
        Optional<CodingErrorAction> onError = settings.find(ON_ERROR).map(OnError::action);
        Deserializer builtIn = switch (FLUME_CLASSES.getOrDefault(name, name).toUpperCase(Locale.ROOT)) {
            case "LINE" ->
                new LineDeserializer(settings.get(INPUT), settings.get(OUTPUT), onError, settings.find(MAX_LINE));
            case "AVRO" -> new AvroDeserializer(settings.get(SCHEMA_TYPE) == SchemaType.LITERAL);
            case "BLOB" -> new BlobDeserializer(settings.get(MAX_BLOB));
            default -> null;
        };
        if (builtIn != null) {
            warnOfUnknownKeys(settings);
            return builtIn;
        }
        if (settings.registry().find(FileDeserializer.class, name).isEmpty()) {
            throw settings.invalid(
                    KIND,
                    "write one of LINE, AVRO, BLOB. If it is a plugin, put its jar into plugins.d or --plugins-path");
        }
        return new PluginDeserializer(
                settings.nested(FileDeserializer.class, KIND),
                settings.get(INPUT),
                onError.orElse(CodingErrorAction.REPORT),
                batchSize);
    }

    /** The source's own check lets every key under {@code deserializer} pass, since a plugin may know it. */
    private static void warnOfUnknownKeys(Settings settings) {
        List<String> known = SETTINGS.stream().map(Setting::key).toList();
        for (String key : settings.keys()) {
            if (KIND.matches(key) && !known.contains(key)) {
                settings.warn(key, "is not a known key and has no effect" + Spelling.hint(key, known));
            }
        }
    }
}
