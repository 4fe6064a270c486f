package dev.millrace.bulk.output;

import dev.millrace.api.config.ComponentType;
import dev.millrace.api.config.Setting;
import dev.millrace.api.config.Settings;
import dev.millrace.api.config.ValueType;
import dev.millrace.api.load.Compression;
import dev.millrace.api.load.Formatter;
import dev.millrace.api.load.Output;
import dev.millrace.records.parquet.ParquetFormat;
import dev.millrace.records.typed.FormatOptions;
import dev.millrace.storage.StoreOptions;
import dev.millrace.storage.Stores;
import dev.millrace.storage.codec.Codec;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** Embulk's parquet output: the file output and the parquet formatter, under that plugin's keys. */
public final class ParquetOutput {
    private static final String S3A = "fs.s3a.";
    private static final String DEFAULT_FS = "fs.defaultFS";

    private static final Setting<String> EXTENSION =
            Setting.text("file_ext", FileOutput.EXTENSION.about()).byDefault(".parquet");
    private static final Setting<String> SEQUENCE = FileOutput.SEQUENCE.byDefault(".%03d");
    private static final Setting<Optional<Codec>> FORMATTER_CODEC = FormatOptions.codec(Codec.Family.PARQUET);
    private static final Setting<String> CODEC = Setting.of(
                    "compression_codec",
                    new ValueType<>(FORMATTER_CODEC.type().name(), ParquetOutput::codecName),
                    "The compression inside the files. `UNCOMPRESSED` is the same as `none`.")
            .byDefault("UNCOMPRESSED");
    private static final Setting<Boolean> OVERWRITE = Setting.flag(
            "overwrite", false, "Whether a run without `-c` replaces the parts that it finds. Otherwise it fails.");
    private static final Setting<String> EXTRA = Setting.mapping(
                    "extra_configurations",
                    "Hadoop's settings. `fs.defaultFS` and those that begin with `fs.s3a.` take effect.")
            .with(Setting.Trait.SECRET);
    private static final Setting<String> FILES = Setting.list(
                    "config_files", "These are not read. Set `HADOOP_CONF_DIR` to their folder.")
            .with(Setting.Trait.IGNORED);

    public static final ComponentType<Output> TYPE = new ComponentType<>(
            Output.class,
            List.of("parquet"),
            "Writes [Parquet parts](../../file-output.md#the-parquet-output), all or nothing.",
            Stream.of(
                            List.of(
                                    FileOutput.PREFIX,
                                    EXTENSION,
                                    SEQUENCE,
                                    CODEC,
                                    OVERWRITE,
                                    Partitioner.SETTING,
                                    FileOutput.MAX_SIZE),
                            TimesAsText.SETTINGS,
                            ParquetFormat.TYPE.settings().stream()
                                    .filter(setting -> !setting.key().equals(FORMATTER_CODEC.key()))
                                    .toList(),
                            List.of(
                                    EXTRA,
                                    FILES,
                                    Setting.ignored("block_size", "Row groups are sized to fit the heap."),
                                    Setting.ignored("page_size", "Pages have a fixed size."),
                                    Setting.ignored("addUTF8", "Strings are always marked as UTF-8."),
                                    Setting.ignored("enablesigv4", "Requests are always signed with version 4.")))
                    .<Setting<?>>flatMap(List::stream)
                    .toList(),
            ParquetOutput::create);

    private ParquetOutput() {}

    private static String codecName(String text) {
        String name = text.equalsIgnoreCase("UNCOMPRESSED") ? "none" : text;
        return FORMATTER_CODEC.type().parser().apply(name).map(Codec::toString).orElse(name);
    }

    private static Output create(Settings options) {
        Formatter parquet = ParquetFormat.TYPE
                .factory()
                .apply(options.withValues(Map.of(FORMATTER_CODEC.key(), options.get(CODEC))));
        StoreOptions store = StoreOptions.DEFAULT.withS3(s3Settings(options));
        return new FileOutput(
                options.withValues(Map.of(
                        FileOutput.PREFIX.key(), prefix(options),
                        EXTENSION.key(), options.get(EXTENSION),
                        SEQUENCE.key(), options.get(SEQUENCE))),
                new Encoding(new TimesAsText(options, parquet), Compression.NONE),
                root -> Stores.open(root, store),
                options.get(OVERWRITE));
    }

    private static Map<String, String> s3Settings(Settings options) {
        Map<String, String> s3 = new HashMap<>();
        options.textMap(EXTRA).forEach((key, value) -> {
            if (key.startsWith(S3A)) {
                s3.put(key.substring(S3A.length()), value);
            } else if (!key.equals(DEFAULT_FS)) {
                options.warn(EXTRA, key + " has no effect here; put it into core-site.xml, and set HADOOP_CONF_DIR");
            }
        });
        return s3;
    }

    /** Hadoop's settings can move a bare path to another file system. Such a path must not end up on the local disk instead. */
    private static String prefix(Settings options) {
        String prefix = options.text(FileOutput.PREFIX.key());
        boolean isBare = options.get(FileOutput.PREFIX).root().isEmpty();
        String root = options.textMap(EXTRA).get(DEFAULT_FS);
        if (isBare && root != null && prefix.startsWith("/")) {
            return root.replaceFirst("/$", "") + prefix;
        }
        boolean hasFiles = !options.texts(FILES).isEmpty();
        if (isBare && (root != null || hasFiles)) {
            throw options.invalid(
                    FileOutput.PREFIX,
                    "begin it with hdfs://, s3a:// or file://, since Hadoop's settings may name another file system");
        }
        if (hasFiles) {
            options.warn(FILES, "config_files are not read; set HADOOP_CONF_DIR to their folder");
        }
        return prefix;
    }
}
