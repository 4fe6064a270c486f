package dev.millrace.sources.spooldir;

import dev.millrace.api.Batch;
import dev.millrace.api.HeaderValues;
import dev.millrace.api.Numbers;
import dev.millrace.api.config.ComponentType;
import dev.millrace.api.config.Setting;
import dev.millrace.api.config.Settings;
import dev.millrace.api.config.ValueType;
import dev.millrace.api.source.Source;
import dev.millrace.api.source.SourceContext;
import dev.millrace.api.source.SourceReader;
import dev.millrace.sources.files.FileStat;
import dev.millrace.storage.Stores;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The settings of a spooldir source. */
public record SpoolSource(
        Spool spool,
        Deserializer deserializer,
        Duration pollDelay,
        Optional<Duration> quietPeriod,
        Optional<String> fileHeader,
        Optional<String> nameHeader)
        implements Source {
    private enum Delete {
        NEVER,
        IMMEDIATE
    }

    private enum Tracking {
        RENAME,
        TRACKER_DIR
    }

    private static final Setting<Path> FOLDER = Setting.of(
                    "spoolDir", ValueType.PATH, "The folder. Move whole files into it.")
            .required();
    private static final Setting<String> SUFFIX = Setting.text(
                    "fileSuffix", "Added to the name of a file that is done.")
            .byDefault(".COMPLETED");
    private static final Setting<Delete> DELETE = Setting.of(
                    "deletePolicy", ValueType.oneOf(Delete.class), "Whether a file that is done is deleted.")
            .byDefault(Delete.NEVER);
    private static final Setting<Tracking> TRACKING = Setting.of(
                    "trackingPolicy",
                    ValueType.oneOf(Tracking.class),
                    "Whether a file that is done is renamed, or is noted in `trackerDir`.")
            .byDefault(Tracking.RENAME);
    private static final Setting<String> TRACKER = Setting.text(
                    "trackerDir", "The folder of those notes, relative to `spoolDir`.")
            .byDefault(".flumespool");
    private static final Setting<Pattern> INCLUDE = Setting.of(
                    "includePattern", ValueType.REGEX, "The names to read. Hidden files are never read.")
            .byDefault("^.*$");
    private static final Setting<Pattern> IGNORE = Setting.of(
                    "ignorePattern", ValueType.REGEX, "The names to leave alone.")
            .byDefault("^$");
    private static final Setting<Spool.Order> ORDER = Setting.of(
                    "consumeOrder", ValueType.oneOf(Spool.Order.class), "Which file is read next.")
            .byDefault(Spool.Order.OLDEST);
    private static final Setting<Boolean> RECURSIVE =
            Setting.flag("recursiveDirectorySearch", false, "Whether subfolders are read too.");
    private static final Setting<Duration> POLL_DELAY = Setting.of(
                    "pollDelay", ValueType.MILLISECONDS, "How often the folder is listed.")
            .byDefault(500);
    private static final Setting<Duration> QUIET_PERIOD = Setting.of(
            "quietPeriod",
            ValueType.SECONDS,
            "How long a file must be unchanged before it is done, and before a last line without a line feed is read. By default 5, or 20 for a file of another user or on a network file system. A file that is seen to be open for writing is never done.");
    private static final Setting<Boolean> FILE_HEADER =
            Setting.flag("fileHeader", false, "Whether events get their file's path as a header.");
    private static final Setting<String> FILE_HEADER_KEY =
            Setting.text("fileHeaderKey", "The name of that header.").byDefault("file");
    private static final Setting<Boolean> NAME_HEADER =
            Setting.flag("basenameHeader", false, "Whether events get their file's name as a header.");
    private static final Setting<String> NAME_HEADER_KEY =
            Setting.text("basenameHeaderKey", "The name of that header.").byDefault("basename");

    private static final Setting<Integer> BATCH_SIZE = Setting.batchSize(
            "batchSize",
            100,
            "How many events a plugin's deserializer is asked for at a time. Other batches size themselves.");

    public static final ComponentType<Source> TYPE = new ComponentType<>(
            Source.class,
            List.of("spooldir", "org.apache.flume.source.SpoolDirectorySource"),
            "Reads each file that is put into a folder, once. It can replay. A file that cannot be parsed gets the suffix `.FAILED`, and one that the agent may not open is tried again. The rest go on.",
            Stream.of(
                            List.of(
                                    FOLDER,
                                    SUFFIX,
                                    DELETE,
                                    TRACKING,
                                    TRACKER,
                                    INCLUDE,
                                    IGNORE,
                                    ORDER,
                                    RECURSIVE,
                                    POLL_DELAY,
                                    QUIET_PERIOD),
                            Deserializers.SETTINGS,
                            List.of(
                                    FILE_HEADER,
                                    FILE_HEADER_KEY,
                                    NAME_HEADER,
                                    NAME_HEADER_KEY,
                                    BATCH_SIZE,
                                    Setting.ignored("maxBackoff", "A full channel makes the source wait."),
                                    Setting.ignored("bufferMaxLines", "Batches size themselves.")))
                    .<Setting<?>>flatMap(List::stream)
                    .toList(),
            SpoolSource::create);

    private static Source create(Settings settings) {
        Spool.Completion kept =
                settings.get(TRACKING) == Tracking.RENAME ? Spool.Completion.RENAME : Spool.Completion.MARK_IN_TRACKER;
        Spool spool = new Spool(
                settings.get(FOLDER),
                settings.get(RECURSIVE),
                settings.get(INCLUDE),
                settings.get(IGNORE),
                settings.get(ORDER),
                settings.get(SUFFIX),
                settings.get(DELETE) == Delete.IMMEDIATE ? Spool.Completion.DELETE : kept,
                settings.get(FOLDER).resolve(settings.get(TRACKER)).normalize());
        return new SpoolSource(
                spool,
                Deserializers.create(settings, settings.get(BATCH_SIZE)),
                settings.get(POLL_DELAY),
                settings.find(QUIET_PERIOD),
                Optional.of(settings.get(FILE_HEADER_KEY)).filter(key -> settings.get(FILE_HEADER)),
                Optional.of(settings.get(NAME_HEADER_KEY)).filter(key -> settings.get(NAME_HEADER)));
    }

    Batch withHeaders(Batch events, Path file) {
        Map<String, HeaderValues> headers = new LinkedHashMap<>(events.headers());
        fileHeader.ifPresent(name -> headers.put(name, HeaderValues.of(file.toString())));
        nameHeader.ifPresent(
                name -> headers.put(name, HeaderValues.of(file.getFileName().toString())));
        return events.withHeaders(headers);
    }

    @Override
    public SourceReader open(SourceContext context) throws IOException {
        return new SpoolReader(this, context);
    }

    @Override
    public boolean canReplay() {
        return true;
    }

    /** The first events of the next file. */
    @Override
    public Optional<SourceReader> openToSample(SourceContext context, int wanted) throws IOException {
        Iterator<FileStat> files = spool.list().waiting().iterator();
        return Optional.of(new SourceReader() {
            @Override
            public boolean poll() throws IOException {
                if (!files.hasNext()) {
                    return false;
                }
                Path file = files.next().path();
                try (FileChannel channel = FileChannel.open(file);
                        Deserializer.Events events =
                                deserializer.open(file, new FileContent(channel, channel.size()), 0, context)) {
                    int left = wanted;
                    for (List<Batch> some; left > 0 && (some = events.next()) != null; ) {
                        left -= put(some, file);
                    }
                    if (left > 0 && events.hasTail()) {
                        put(events.tail(), file);
                    }
                }
                return true;
            }

            private int put(List<Batch> batches, Path file) throws IOException {
                for (Batch batch : batches) {
                    context.put(withHeaders(batch, file));
                }
                return batches.stream().mapToInt(Batch::size).sum();
            }

            @Override
            public void close() {}
        });
    }

    @Override
    public Optional<String> probe() throws IOException {
        int waiting = spool.list().waiting().size();
        Path written = spool.completion() == Spool.Completion.MARK_IN_TRACKER ? spool.trackerFolder() : spool.folder();
        return Stores.probe(written).map(found -> Numbers.count(waiting, "file", "waits", "wait") + "; " + found);
    }
}
