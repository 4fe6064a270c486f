package dev.millrace.bulk.output;

import dev.millrace.api.config.ComponentType;
import dev.millrace.api.config.Setting;
import dev.millrace.api.config.Settings;
import dev.millrace.api.load.Output;
import dev.millrace.bulk.S3Keys;
import dev.millrace.records.Compressions;
import dev.millrace.storage.StoreOptions;
import dev.millrace.storage.Stores;
import java.util.List;
import java.util.Map;

/** Embulk's s3 output: the file output, with the bucket and the connection in keys of their own. */
public final class S3Output {
    private static final Setting<String> PREFIX =
            Setting.text("path_prefix", "The start of each part's key.").required();
    private static final Setting<String> SEQUENCE = FileOutput.SEQUENCE.byDefault(".%03d.%02d");
    private static final Setting<String> ACL =
            Setting.text("canned_acl", "The access rights of each part, such as `BucketOwnerFullControl`.");

    public static final ComponentType<Output> TYPE = new ComponentType<>(
            Output.class,
            List.of("s3"),
            "Writes parts to [S3](../../s3.md#the-loader), all or nothing.",
            S3Keys.and(
                    PREFIX,
                    FileOutput.EXTENSION,
                    SEQUENCE,
                    ACL,
                    Partitioner.SETTING,
                    FileOutput.MAX_SIZE,
                    Encoding.FORMATTER,
                    Compressions.ENCODERS,
                    Setting.ignored("tmp_path", "Parts pass through Java's temporary folder in pieces."),
                    Setting.ignored("tmp_path_prefix", "The temporary files have no names.")),
            S3Output::create);

    private S3Output() {}

    private static Output create(Settings options) {
        StoreOptions store = S3Keys.storeOptions(
                options,
                options.find(ACL).map(acl -> Map.of("acl.default", acl)).orElse(Map.of()));
        return new FileOutput(
                options.withValues(Map.of(
                        PREFIX.key(), S3Keys.uri(options, options.get(PREFIX)), SEQUENCE.key(), options.get(SEQUENCE))),
                Encoding.of(options),
                root -> Stores.open(root, store),
                true);
    }
}
