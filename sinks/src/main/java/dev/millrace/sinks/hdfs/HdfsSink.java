package dev.millrace.sinks.hdfs;

import dev.millrace.api.Batch;
import dev.millrace.api.Context;
import dev.millrace.api.config.ComponentType;
import dev.millrace.api.config.Setting;
import dev.millrace.api.config.Settings;
import dev.millrace.api.config.ValueType;
import dev.millrace.api.path.PathTemplate;
import dev.millrace.api.path.TimeRule;
import dev.millrace.api.sink.Serializer;
import dev.millrace.api.sink.Sink;
import dev.millrace.api.sink.SinkContext;
import dev.millrace.api.sink.SinkWriter;
import dev.millrace.sinks.files.Content;
import dev.millrace.sinks.files.FileName;
import dev.millrace.sinks.files.FileSet;
import dev.millrace.sinks.files.Layout;
import dev.millrace.sinks.files.RollPolicy;
import dev.millrace.sinks.serializer.TextSerializers;
import dev.millrace.sinks.table.TableContent;
import dev.millrace.storage.Location;
import dev.millrace.storage.Store;
import dev.millrace.storage.StoreOptions;
import dev.millrace.storage.Stores;
import dev.millrace.storage.TruncatingStore;
import dev.millrace.storage.codec.Codec;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.time.ZoneId;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.stream.IntStream;

/** The settings of an hdfs sink. */
public final class HdfsSink implements Sink {
    private enum FileType {
        SEQUENCE_FILE("SequenceFile"),
        DATA_STREAM("DataStream"),
        COMPRESSED_STREAM("CompressedStream"),
        PARQUET("Parquet"),
        AVRO("Avro");

        private final String spelling;

        FileType(String spelling) {
            this.spelling = spelling;
        }

        @Override
        public String toString() {
            return spelling;
        }
    }

    private enum RoundUnit {
        SECOND(ChronoUnit.SECONDS, 60),
        MINUTE(ChronoUnit.MINUTES, 60),
        HOUR(ChronoUnit.HOURS, 24);

        private final ChronoUnit unit;
        private final int max;

        RoundUnit(ChronoUnit unit, int max) {
            this.unit = unit;
            this.max = max;
        }

        @Override
        public String toString() {
            return name().toLowerCase(Locale.ROOT);
        }
    }

    private static final ValueType<String> TEMPLATE = ValueType.TEXT.map(PathTemplate::check);

    private static final Setting<Location> PATH = Setting.of(
                    "hdfs.path",
                    TEMPLATE.map(Location::parse).named("path"),
                    "The folder, with [escapes](../configuration.md#escapes): `hdfs://`, `file://`, or a bare path on Hadoop's default file system.")
            .required();
    private static final Setting<String> PREFIX = Setting.of(
                    "hdfs.filePrefix", TEMPLATE, "The start of each file's name, with escapes.")
            .byDefault("FlumeData");
    private static final Setting<String> SUFFIX = Setting.of(
            "hdfs.fileSuffix",
            FileName.PART,
            "The end of each file's name, with its dot. By default, the codec's extension.");
    private static final Setting<String> IN_USE_PREFIX =
            Setting.of("hdfs.inUsePrefix", FileName.PART, "Put before the name of an open file.");
    private static final Setting<String> IN_USE_SUFFIX = Setting.of(
                    "hdfs.inUseSuffix", FileName.PART, "Put after the name of an open file.")
            .byDefault(".tmp");
    private static final Setting<Boolean> EMPTY_IN_USE_SUFFIX =
            Setting.flag("hdfs.emptyInUseSuffix", false, "Whether open files go without the in-use suffix.");
    private static final Setting<Duration> ROLL_INTERVAL = Setting.of(
                    "hdfs.rollInterval",
                    orNever(ValueType.SECONDS),
                    "Finish a file this long after its first event; 0 is never.")
            .byDefault(30);
    private static final Setting<Long> ROLL_SIZE = Setting.of(
                    "hdfs.rollSize",
                    orNever(ValueType.BYTES),
                    "Finish a file when its bodies add up to this, before compression; 0 is never.")
            .byDefault(1024);
    private static final Setting<Long> ROLL_COUNT = Setting.of(
                    "hdfs.rollCount", orNever(ValueType.COUNT), "Finish a file at this many events; 0 is never.")
            .byDefault(10);
    private static final Setting<Duration> IDLE_TIMEOUT = Setting.of(
                    "hdfs.idleTimeout",
                    orNever(ValueType.SECONDS),
                    "Finish a file that got no event for this long; 0 is never.")
            .byDefault(0);
    private static final Setting<Integer> MAX_OPEN_FILES = Setting.of(
                    "hdfs.maxOpenFiles",
                    ValueType.POSITIVE,
                    "Beyond this many open files, the least recently used one is finished.")
            .byDefault(5000);
    private static final Setting<FileType> FILE_TYPE = Setting.of(
                    "hdfs.fileType",
                    ValueType.oneOf(FileType.class),
                    "The kind of file. [Parquet and Avro](../parquet.md) need `records`, and roll by default after 300 seconds or 256 MiB.")
            .byDefault(FileType.SEQUENCE_FILE);
    private static final Setting<String> WRITE_FORMAT = Setting.text(
                    "hdfs.writeFormat", "The values of a SequenceFile: `Writable` or `Text`.")
            .byDefault("Writable");
    private static final Setting<Codec> CODEC = Setting.of(
            "hdfs.codeC",
            new ValueType<>(Codec.names(), Codec::named),
            "The compression of a CompressedStream or a SequenceFile.");
    private static final Setting<String> SERIALIZER = TextSerializers.setting("serializer");
    private static final Setting<ZoneId> TIME_ZONE =
            Setting.of("hdfs.timeZone", ValueType.ZONE, "The zone of time escapes. By default, that of the process.");
    private static final Setting<Boolean> USE_CLOCK = Setting.flag(
            "hdfs.useLocalTimeStamp", false, "Whether time escapes use the clock instead of the `timestamp` header.");
    private static final Setting<Boolean> ROUND =
            Setting.flag("hdfs.round", false, "Whether the time is rounded down for all time escapes but `%t`.");
    private static final Setting<String> ROUND_UNIT = Setting.text(
                    "hdfs.roundUnit", "The unit of rounding: `second`, `minute` or `hour`.")
            .byDefault("second");
    private static final Setting<String> ROUND_VALUE = Setting.of(
                    "hdfs.roundValue",
                    ValueType.TEXT.named("number"),
                    "Round to a multiple of this, within the minute, hour or day.")
            .byDefault(1);
    private static final Setting<Duration> SUCCESS_DELAY = Setting.of(
            "hdfs.successDelay",
            ValueType.SECONDS,
            "Write a [`_SUCCESS` marker](../parquet.md#markers) into a time partition once event time is this far past its end.");
    private static final Setting<Integer> BATCH_SIZE =
            Setting.batchSize("hdfs.batchSize", 100, "This sink's turn in a balancing group. It forces no sync.");
    private static final Setting<Duration> CALL_TIMEOUT = Setting.of(
                    "hdfs.callTimeout",
                    ValueType.MILLISECONDS,
                    "An HDFS call that takes longer is given up, and the sink recovers and retries; 0 is never.")
            .byDefault(30_000);

    private static final Setting<String> PRINCIPAL =
            Setting.text("hdfs.kerberosPrincipal", "The Kerberos principal; `_HOST` is this host's name.");
    private static final Setting<Path> KEYTAB =
            Setting.of("hdfs.kerberosKeytab", ValueType.PATH, "Its keytab, from which tickets are renewed.");
    private static final Setting<String> PROXY_USER =
            Setting.text("hdfs.proxyUser", "The user on whose behalf files are written.");

    public static final ComponentType<Sink> TYPE = new ComponentType<>(
            Sink.class,
            List.of("hdfs", "org.apache.flume.sink.hdfs.HDFSEventSink"),
            "Writes rolled files to HDFS or the local disk, exactly once.",
            List.of(
                    PATH,
                    PREFIX,
                    SUFFIX,
                    IN_USE_PREFIX,
                    IN_USE_SUFFIX,
                    EMPTY_IN_USE_SUFFIX,
                    ROLL_INTERVAL,
                    ROLL_SIZE,
                    ROLL_COUNT,
                    IDLE_TIMEOUT,
                    MAX_OPEN_FILES,
                    FILE_TYPE,
                    WRITE_FORMAT,
                    CODEC,
                    SERIALIZER,
                    TableContent.FILE,
                    TableContent.TIME_COLUMN,
                    SUCCESS_DELAY,
                    TIME_ZONE,
                    USE_CLOCK,
                    ROUND,
                    ROUND_UNIT,
                    ROUND_VALUE,
                    BATCH_SIZE,
                    CALL_TIMEOUT,
                    PRINCIPAL,
                    KEYTAB,
                    PROXY_USER,
                    Setting.ignored("hdfs.minBlockReplicas", "Files are not rolled for under-replication."),
                    Setting.ignored("hdfs.threadsPoolSize", "A sink has one thread."),
                    Setting.ignored("hdfs.rollTimerPoolSize", "A sink has one thread."),
                    Setting.ignored("hdfs.closeTries", "A file is retried until it is finished."),
                    Setting.ignored("hdfs.retryInterval", "Retries back off by themselves."),
                    Setting.ignored("hdfs.useRawLocalFileSystem", "Local files never get `.crc` files.")),
            HdfsSink::new);

    private static final long MANY_EVENTS = 100_000;
    private static final long MANY_BYTES = 16 << 20;

    private final String root;
    private final BucketLayout.Names names;
    private final Content content;
    private final RollPolicy policy;
    private final StoreOptions hadoop;
    private final int batchSize;

    private HdfsSink(Settings settings) {
        Location location = settings.get(PATH);
        root = location.root();
        String template = location.path() + "/" + settings.get(PREFIX);
        content = content(settings, template);
        if (settings.isSet(SUCCESS_DELAY) && PathTemplate.timeLength(location.path()) == 0) {
            throw settings.invalid(SUCCESS_DELAY, "needs a time escape such as %Y-%m-%d in " + PATH.key());
        }
        names = new BucketLayout.Names(
                template,
                timeRule(settings),
                settings.find(SUFFIX).orElse(content.extension()),
                settings.find(IN_USE_PREFIX).orElse(""),
                settings.get(EMPTY_IN_USE_SUFFIX) ? "" : settings.get(IN_USE_SUFFIX),
                settings.find(SUCCESS_DELAY));
        boolean table = !content.canBeCut();
        policy = new RollPolicy(
                settings.get(table ? ROLL_INTERVAL.byDefault(300) : ROLL_INTERVAL),
                settings.get(IDLE_TIMEOUT),
                settings.get(table ? ROLL_SIZE.byDefault(256 << 20) : ROLL_SIZE),
                settings.get(table ? ROLL_COUNT.byDefault(0) : ROLL_COUNT),
                settings.get(MAX_OPEN_FILES));
        hadoop = new StoreOptions(settings.get(CALL_TIMEOUT), login(settings));
        batchSize = settings.get(BATCH_SIZE);
    }

    /** Flume reads a negative limit as none. */
    private static <T> ValueType<T> orNever(ValueType<T> type) {
        return new ValueType<>(type.name(), text -> type.parser().apply(text.matches("-\\d+") ? "0" : text));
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

    private static TimeRule timeRule(Settings settings) {
        boolean round = settings.get(ROUND);
        // Flume looks at these only if it rounds.
        RoundUnit unit = round ? settings.as(ROUND_UNIT, ValueType.oneOf(RoundUnit.class)) : RoundUnit.SECOND;
        int value = round ? settings.as(ROUND_VALUE, ValueType.POSITIVE) : 1;
        if (value > unit.max) {
            throw settings.invalid(ROUND_VALUE, "write at most " + unit.max + " for the unit " + unit);
        }
        return new TimeRule(
                settings.find(TIME_ZONE).orElse(ZoneId.systemDefault()), settings.get(USE_CLOCK), unit.unit, value);
    }

    private static Content content(Settings settings, String template) {
        Optional<Codec> codec = settings.find(CODEC);
        String extension = codec.map(Codec::extension).orElse("");
        FileType type = settings.get(FILE_TYPE);
        if (settings.isSet(TableContent.FILE) && type != FileType.PARQUET && type != FileType.AVRO) {
            throw settings.invalid(TableContent.FILE, "needs hdfs.fileType = Parquet or Avro");
        }
        return switch (type) {
            case PARQUET, AVRO -> TableContent.of(settings, type.name().toLowerCase(Locale.ROOT), CODEC, template);
            case SEQUENCE_FILE -> {
                // Only here is it checked: configs in use set it to anything beside a DataStream.
                SequenceFileEncoder.Values values =
                        settings.as(WRITE_FORMAT, ValueType.oneOf(SequenceFileEncoder.Values.class));
                if (codec.equals(Optional.of(Codec.LZOP))) {
                    throw settings.invalid(
                            CODEC, "lzop is a format of whole files; set hdfs.fileType = CompressedStream");
                }
                yield new Content.Serialized(
                        (out, context) -> new SequenceFileEncoder(out, values, codec.orElse(null)), extension);
            }
            case DATA_STREAM -> {
                if (codec.isPresent()) {
                    throw settings.invalid(
                            CODEC, "a DataStream is not compressed; set hdfs.fileType = CompressedStream");
                }
                yield new Content.Serialized(settings.nested(Serializer.class, SERIALIZER), extension);
            }
            case COMPRESSED_STREAM ->
                new Content.Serialized(
                        new CompressedSerializer(
                                codec.orElseThrow(() -> settings.invalid(FILE_TYPE, "needs hdfs.codeC")),
                                settings.nested(Serializer.class, SERIALIZER)),
                        extension);
        };
    }

    @Override
    public int batchSize() {
        return batchSize;
    }

    @Override
    public boolean isExactlyOnce() {
        return true;
    }

    @Override
    public boolean defersCommits() {
        return !content.canBeCut();
    }

    @Override
    public List<String> advice() {
        List<String> advice = new ArrayList<>();
        if (policy.count() > 0 && policy.count() < MANY_EVENTS) {
            advice.add(ROLL_COUNT.key() + " = " + policy.count() + " makes tiny files; set it to 0");
        }
        if (policy.size() > 0 && policy.size() < MANY_BYTES) {
            advice.add(ROLL_SIZE.key() + " = " + policy.size()
                    + " makes tiny files; set it to a block's size, such as 134217728");
        }
        if (!policy.interval().isZero() && policy.interval().toMinutes() == 0) {
            advice.add(ROLL_INTERVAL.key() + " = " + policy.interval().toSeconds() + " makes "
                    + Duration.ofDays(1).dividedBy(policy.interval())
                    + " files a day in each folder; raise it"
                    + (content.canBeCut() ? ", since files in use can be read already" : ""));
        }
        if (names.template().matches(".*%[tc].*")
                || (names.template().matches(".*%[sS].*") && names.time().roundUnit() == ChronoUnit.SECONDS)) {
            advice.add("an escape for seconds in the path begins a file every second; drop it, or set " + ROUND.key());
        }
        return advice;
    }

    @Override
    public Optional<String> probe() throws IOException {
        return Stores.probe(root, hadoop, offlineLayout(Clock.systemUTC()).top() + "/", content.canBeCut());
    }

    @Override
    public List<String> preview(Batch events, Context context) throws IOException {
        return content.preview(
                events, context, filed -> offlineLayout(context.clock()).places(root, filed));
    }

    private Layout offlineLayout(Clock clock) {
        return new BucketLayout(names, path -> path.isEmpty() ? "." : path, root.equals(Location.LOCAL), clock);
    }

    @Override
    public SinkWriter open(SinkContext context) throws IOException {
        return open(context, at -> Stores.open(at, hadoop, TruncatingStore.class));
    }

    SinkWriter open(SinkContext context, Store.Opener<TruncatingStore> stores) throws IOException {
        return content.writer(
                FileSet.open(
                        context,
                        root,
                        stores,
                        store -> new BucketLayout(names, store::absolute, store.allowsColon(), context.clock()),
                        headerDepth()),
                policy);
    }

    /** The number of folders between the fixed part of the path and the first folder that a header names. */
    private OptionalInt headerDepth() {
        String template = names.template();
        String[] levels =
                template.substring(PathTemplate.literalLength(template)).split("/", -1);
        return IntStream.range(0, levels.length - 1) // The last level is the file's name.
                .filter(level -> !PathTemplate.headersIn(levels[level]).isEmpty())
                .findFirst();
    }
}
