package dev.millrace.sinks.hdfs;

import dev.millrace.api.config.ComponentType;
import dev.millrace.api.config.Setting;
import dev.millrace.api.config.Settings;
import dev.millrace.api.config.ValueType;
import dev.millrace.api.sink.Sink;
import dev.millrace.sinks.files.Content;
import dev.millrace.sinks.files.FileSink;
import dev.millrace.sinks.files.Layout;
import dev.millrace.sinks.files.RollPolicy;
import dev.millrace.sinks.files.UploadSink;
import dev.millrace.storage.StoreOptions;
import dev.millrace.storage.Stores;
import dev.millrace.storage.UploadStore;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;

/** The hdfs sink: a {@link FileSink} or an {@link UploadSink}, made from Flume's settings. The settings of its connection are declared here. */
public final class HdfsSink {
    private static final Setting<Integer> BATCH_SIZE =
            Setting.batchSize("hdfs.batchSize", 100, "This sink's turn in a balancing group. It forces no sync.");
    private static final Setting<Duration> CALL_TIMEOUT = Setting.of(
                    "hdfs.callTimeout",
                    ValueType.MILLISECONDS,
                    "A call to HDFS or S3 that takes longer is given up, and the sink recovers and retries; 0 is never.")
            .byDefault(30_000);

    private static final Setting<String> PRINCIPAL =
            Setting.text("hdfs.kerberosPrincipal", "The Kerberos principal; `_HOST` is this host's name.");
    private static final Setting<Path> KEYTAB = Setting.of(
                    "hdfs.kerberosKeytab", ValueType.PATH, "Its keytab, from which tickets are renewed.")
            .namingFile();
    private static final Setting<String> PROXY_USER =
            Setting.text("hdfs.proxyUser", "The user on whose behalf files are written.");

    private static final List<Setting<?>> OWN = List.of(BATCH_SIZE, CALL_TIMEOUT, PRINCIPAL, KEYTAB, PROXY_USER);
    private static final List<Setting<?>> IGNORED = List.of(
            Setting.ignored("hdfs.minBlockReplicas", "Files are not rolled for under-replication."),
            Setting.ignored("hdfs.threadsPoolSize", "A sink has one thread."),
            Setting.ignored("hdfs.rollTimerPoolSize", "A sink has one thread."),
            Setting.ignored("hdfs.closeTries", "A file is retried until it is finished."),
            Setting.ignored("hdfs.retryInterval", "Retries back off by themselves."),
            Setting.ignored("hdfs.useRawLocalFileSystem", "Local files never get `.crc` files."));

    public static final ComponentType<Sink> TYPE = new ComponentType<>(
            Sink.class,
            List.of("hdfs", "org.apache.flume.sink.hdfs.HDFSEventSink"),
            "Writes rolled files to HDFS, [S3](../s3.md) or the local disk, exactly once.",
            Stream.of(PathSettings.NAMES, RollSettings.ALL, FormatSettings.ALL, PathSettings.TIMES, OWN, IGNORED)
                    .flatMap(List::stream)
                    .toList(),
            HdfsSink::create);

    private HdfsSink() {}

    private static Sink create(Settings settings) {
        Content content = FormatSettings.content(settings, PathSettings.template(settings));
        PathSettings paths = PathSettings.of(settings, content.extension());
        RollPolicy policy = RollSettings.policy(settings, content);
        StoreOptions options = new StoreOptions(settings.get(CALL_TIMEOUT), login(settings));
        Layout.Factory layouts =
                (absolute, allowsColon, clock) -> new BucketLayout(paths, absolute, allowsColon, clock);
        boolean uploads = Stores.has(paths.root(), UploadStore.class);
        List<String> advice = Stream.concat(RollSettings.advice(policy).stream(), paths.advice().stream())
                .toList();
        return uploads
                ? new UploadSink(paths.root(), options, layouts, content, policy, settings.get(BATCH_SIZE), advice)
                : new FileSink(paths.root(), options, layouts, content, policy, settings.get(BATCH_SIZE), advice);
    }

    private static StoreOptions.Login login(Settings settings) {
        String principal = settings.find(PRINCIPAL).orElse("");
        if (settings.isSet(KEYTAB) && !settings.isSet(PRINCIPAL)) {
            throw settings.invalid(KEYTAB, "needs " + PRINCIPAL.key());
        }
        if (!principal.isEmpty() && !Files.isReadable(settings.get(KEYTAB))) {
            throw settings.invalid(KEYTAB, "this file cannot be read");
        }
        return new StoreOptions.Login(
                principal,
                settings.find(KEYTAB).map(Path::toString).orElse(""),
                settings.find(PROXY_USER).orElse(""));
    }
}
