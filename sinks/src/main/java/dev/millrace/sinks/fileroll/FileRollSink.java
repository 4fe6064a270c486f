package dev.millrace.sinks.fileroll;

import dev.millrace.api.config.ComponentType;
import dev.millrace.api.config.Setting;
import dev.millrace.api.config.Settings;
import dev.millrace.api.config.ValueType;
import dev.millrace.api.path.TemplateValues;
import dev.millrace.api.sink.Serializer;
import dev.millrace.api.sink.Sink;
import dev.millrace.sinks.files.Content;
import dev.millrace.sinks.files.FileName;
import dev.millrace.sinks.files.FileSink;
import dev.millrace.sinks.files.Layout;
import dev.millrace.sinks.files.RollPolicy;
import dev.millrace.sinks.serializer.TextSerializers;
import dev.millrace.storage.Location;
import dev.millrace.storage.StoreOptions;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.time.LocalDateTime;
import java.time.format.DateTimeFormatter;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.atomic.AtomicLong;

/** The file_roll sink: a {@link FileSink} that writes one file at a time into a local folder. */
public final class FileRollSink {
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
            FileRollSink::create);

    private FileRollSink() {}

    private static Sink create(Settings settings) {
        Layout.Bucket bucket = new Layout.Bucket(
                settings.get(DIRECTORY).toString(), settings.find(PREFIX).orElse(""));
        String suffix =
                settings.find(EXTENSION).map(extension -> "." + extension).orElse("");
        PathManager pathManager = settings.get(PATH_MANAGER);
        return new FileSink(
                Location.LOCAL,
                StoreOptions.DEFAULT,
                (absolute, allowsColon, clock) ->
                        new SeriesLayout(bucket, suffix, pathManager, clock, clock.millis(), new AtomicLong()),
                new Content.Serialized(settings.nested(Serializer.class, SERIALIZER), suffix),
                new RollPolicy(settings.get(ROLL_INTERVAL), Duration.ZERO, 0, 0, 1),
                settings.get(BATCH_SIZE),
                List.of());
    }

    /** Puts all events into one bucket, whose files are named {@code PREFIXTIME-INDEX.EXTENSION} from their first commit. */
    private record SeriesLayout(
            Bucket bucket, String suffix, PathManager pathManager, Clock clock, long started, AtomicLong index)
            implements Layout {
        @Override
        public Bucket select(TemplateValues events, int event) {
            return bucket;
        }

        @Override
        public String baseFolder() {
            return bucket.folder();
        }

        @Override
        public FileName nextName(Bucket only) {
            String time = pathManager == PathManager.DEFAULT
                    ? Long.toString(started)
                    : DateTimeFormatter.ofPattern("yyyyMMddHHmmss").format(LocalDateTime.now(clock));
            return new FileName(only.stem() + time + "-", index.incrementAndGet(), suffix);
        }

        @Override
        public String inUseName(FileName name) {
            return name.toString();
        }
    }
}
