package dev.millrace.sinks.fileroll;

import dev.millrace.api.Batch;
import dev.millrace.api.Context;
import dev.millrace.api.config.ComponentType;
import dev.millrace.api.config.Setting;
import dev.millrace.api.config.Settings;
import dev.millrace.api.config.ValueType;
import dev.millrace.api.path.TemplateValues;
import dev.millrace.api.sink.Serializer;
import dev.millrace.api.sink.Sink;
import dev.millrace.api.sink.SinkContext;
import dev.millrace.api.sink.SinkWriter;
import dev.millrace.sinks.files.FileName;
import dev.millrace.sinks.files.FileSet;
import dev.millrace.sinks.files.Layout;
import dev.millrace.sinks.files.RollPolicy;
import dev.millrace.sinks.files.RollingWriter;
import dev.millrace.sinks.serializer.TextSerializers;
import dev.millrace.storage.Location;
import dev.millrace.storage.StoreOptions;
import dev.millrace.storage.Stores;
import dev.millrace.storage.TruncatingStore;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.time.LocalDateTime;
import java.time.format.DateTimeFormatter;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.OptionalInt;

/** The settings and the file names of a file_roll sink. */
public final class FileRollSink implements Sink {
    private enum PathManager {
        DEFAULT,
        ROLLTIME;

        @Override
        public String toString() {
            return name().toLowerCase(Locale.ROOT);
        }
    }

    private static final Setting<Path> DIRECTORY = Setting.of(
                    "sink.directory", ValueType.PATH, "The folder, which is made if it is missing.")
            .required();
    private static final Setting<Duration> ROLL_INTERVAL = Setting.of(
                    "sink.rollInterval",
                    ValueType.SECONDS,
                    "Finish a file this long after its first event; 0 is never.")
            .byDefault(30);
    private static final Setting<Integer> BATCH_SIZE =
            Setting.batchSize("sink.batchSize", 100, "This sink's turn in a balancing group. It forces no sync.");
    private static final Setting<String> SERIALIZER = TextSerializers.setting("sink.serializer");
    private static final Setting<PathManager> PATH_MANAGER = Setting.of(
                    "sink.pathManager",
                    ValueType.oneOf(PathManager.class),
                    "Names files by the sink's start in epoch milliseconds, or by each file's as `yyyyMMddHHmmss`.")
            .byDefault(PathManager.DEFAULT);
    private static final Setting<String> PREFIX =
            Setting.of("sink.pathManager.prefix", FileName.PART, "The start of each file's name.");
    private static final Setting<String> EXTENSION =
            Setting.of("sink.pathManager.extension", FileName.PART, "The end of each file's name, without its dot.");

    public static final ComponentType<Sink> TYPE = new ComponentType<>(
            Sink.class,
            List.of("file_roll", "org.apache.flume.sink.RollingFileSink"),
            "Writes rolled files to one local folder, exactly once. Files have no in-use name, so after a crash the newest may be cut back.",
            List.of(DIRECTORY, ROLL_INTERVAL, BATCH_SIZE, SERIALIZER, PATH_MANAGER, PREFIX, EXTENSION),
            FileRollSink::new);

    private final Layout.Bucket bucket;
    private final String suffix;
    private final PathManager pathManager;
    private final RollPolicy policy;
    private final Serializer serializer;
    private final int batchSize;

    private FileRollSink(Settings settings) {
        bucket = new Layout.Bucket(
                settings.get(DIRECTORY).toString(), settings.find(PREFIX).orElse(""));
        suffix = settings.find(EXTENSION).map(extension -> "." + extension).orElse("");
        pathManager = settings.get(PATH_MANAGER);
        policy = new RollPolicy(settings.get(ROLL_INTERVAL), Duration.ZERO, 0, 0, 1);
        serializer = settings.nested(Serializer.class, SERIALIZER);
        batchSize = settings.get(BATCH_SIZE);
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
    public Optional<String> probe() throws IOException {
        return Stores.probe(Path.of(bucket.folder()));
    }

    @Override
    public List<String> preview(Batch events, Context context) {
        return new Series(context.clock()).places(Location.LOCAL, events);
    }

    @Override
    public SinkWriter open(SinkContext context) throws IOException {
        return new RollingWriter(
                FileSet.open(
                        context,
                        Location.LOCAL,
                        root -> Stores.open(root, StoreOptions.DEFAULT, TruncatingStore.class),
                        store -> new Series(context.clock()),
                        OptionalInt.empty()),
                serializer,
                policy);
    }

    /** {@code PREFIX TIME-INDEX.EXTENSION}. */
    private final class Series implements Layout {
        private final Clock clock;
        private final long started;
        private long index;

        Series(Clock clock) {
            this.clock = clock;
            this.started = clock.millis();
        }

        @Override
        public int run(TemplateValues events, int from) {
            return events.size();
        }

        @Override
        public Bucket bucket() {
            return bucket;
        }

        @Override
        public String top() {
            return bucket.folder();
        }

        @Override
        public FileName nextName(Bucket only) {
            String time = pathManager == PathManager.DEFAULT
                    ? Long.toString(started)
                    : DateTimeFormatter.ofPattern("yyyyMMddHHmmss").format(LocalDateTime.now(clock));
            return new FileName(only.stem() + time + "-", ++index, suffix);
        }

        @Override
        public String inUseName(FileName name) {
            return name.toString();
        }
    }
}
