package dev.millrace.sinks.hdfs;

import dev.millrace.api.config.Setting;
import dev.millrace.api.config.Settings;
import dev.millrace.api.config.ValueType;
import dev.millrace.api.sink.Serializer;
import dev.millrace.sinks.files.Content;
import dev.millrace.sinks.serializer.TextSerializers;
import dev.millrace.sinks.table.TableContent;
import dev.millrace.storage.codec.Codec;
import java.util.List;
import java.util.Locale;
import java.util.Optional;

/** The settings of an hdfs sink that decide what its files hold. */
final class FormatSettings {
    /** The constants are spelt as in a config. */
    private enum FileType {
        SequenceFile,
        DataStream,
        CompressedStream,
        Parquet,
        Avro
    }

    private static final Setting<FileType> FILE_TYPE = Setting.of(
                    "hdfs.fileType",
                    ValueType.oneOf(FileType.class),
                    "The kind of file. [Parquet and Avro](../parquet.md) need `records`, and roll by default after 300 seconds or 256 MiB.")
            .byDefault(FileType.SequenceFile);
    private static final Setting<String> WRITE_FORMAT = Setting.text(
                    "hdfs.writeFormat", "The values of a SequenceFile: `Writable` or `Text`.")
            .byDefault("Writable");
    private static final Setting<Codec> CODEC = Setting.of(
            "hdfs.codeC",
            new ValueType<>(Codec.names(), Codec::named),
            "The compression of a CompressedStream or a SequenceFile.");
    private static final Setting<String> SERIALIZER = TextSerializers.setting("serializer");

    static final List<Setting<?>> ALL =
            List.of(FILE_TYPE, WRITE_FORMAT, CODEC, SERIALIZER, TableContent.FILE, TableContent.TIME_COLUMN);

    private FormatSettings() {}

    /** The template is the path of the files, whose escapes may name columns of a table. */
    static Content content(Settings settings, String template) {
        Optional<Codec> codec = settings.find(CODEC);
        String extension = codec.map(Codec::extension).orElse("");
        FileType type = settings.get(FILE_TYPE);
        if (settings.isSet(TableContent.FILE) && type != FileType.Parquet && type != FileType.Avro) {
            throw settings.invalid(TableContent.FILE, "needs hdfs.fileType = Parquet or Avro");
        }
        return switch (type) {
            case Parquet, Avro ->
                TableContent.of(
                        settings, type.name().toLowerCase(Locale.ROOT), CODEC, template, PathSettings.zone(settings));
            case SequenceFile -> {
                // Flume ignores hdfs.writeFormat for other file types, so working configs may hold an invalid one.
                SequenceFileEncoder.Values values =
                        settings.as(WRITE_FORMAT, ValueType.oneOf(SequenceFileEncoder.Values.class));
                if (codec.equals(Optional.of(Codec.LZOP))) {
                    throw settings.invalid(
                            CODEC, "lzop is a format of whole files; set hdfs.fileType = CompressedStream");
                }
                yield new Content.Serialized(
                        (out, context) -> new SequenceFileEncoder(out, values, codec.orElse(null)), extension);
            }
            case DataStream -> {
                if (codec.isPresent()) {
                    throw settings.invalid(
                            CODEC, "a DataStream is not compressed; set hdfs.fileType = CompressedStream");
                }
                yield new Content.Serialized(settings.nested(Serializer.class, SERIALIZER), extension);
            }
            case CompressedStream ->
                new Content.Serialized(
                        new CompressedSerializer(
                                codec.orElseThrow(() -> settings.invalid(FILE_TYPE, "needs hdfs.codeC")),
                                settings.nested(Serializer.class, SERIALIZER)),
                        extension);
        };
    }
}
