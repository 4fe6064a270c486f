package dev.millrace.sources.taildir;

import dev.millrace.api.HeaderValues;
import dev.millrace.api.Numbers;
import dev.millrace.api.config.ComponentType;
import dev.millrace.api.config.Setting;
import dev.millrace.api.config.Settings;
import dev.millrace.api.config.ValueType;
import dev.millrace.api.source.Polling;
import dev.millrace.api.source.Source;
import dev.millrace.api.source.SourceContext;
import dev.millrace.api.source.SourceReader;
import dev.millrace.sources.files.FileStat;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The settings of a taildir source.
 *
 * @param maxTurn how many events one file may give before the next has its turn
 * @param hasContainerLogs whether the files hold the records of a container runtime
 * @param rotatedFolders more folders with rotated files; a relative one starts from each log's folder
 */
public record TaildirSource(
        List<FileGroup> groups,
        Path positionFile,
        Duration positionInterval,
        boolean skipToEnd,
        Duration idleTimeout,
        long maxTurn,
        Optional<String> fileHeader,
        boolean offsetHeader,
        Optional<Multiline> multiline,
        boolean hasContainerLogs,
        List<Path> rotatedFolders)
        implements Source {
    private enum Format {
        TEXT,
        CONTAINER
    }

    private static final Setting<List<String>> GROUPS = Setting.of(
                    "filegroups", ValueType.NAMES, "The names of the file groups.")
            .required();
    private static final Setting<String> GROUP = Setting.text(
                    "filegroups", "A group's files: a folder, then a regex for the whole file name.")
            .with(Setting.Trait.FAMILY);
    private static final Setting<String> HEADERS = Setting.text(
                    "headers", "`headers.GROUP.NAME` sets a header on a group's events.")
            .with(Setting.Trait.FAMILY);
    private static final Setting<Path> POSITION_FILE = Setting.of(
            "positionFile",
            ValueType.PATH,
            "Flume's position file. It is read for groups that the agent's state does not know, or once Flume has advanced it. It lists what the sinks have delivered. By default `~/.flume/taildir_position.json`.");
    private static final Setting<Duration> POSITION_INTERVAL = Setting.of(
                    "writePosInterval", ValueType.MILLISECONDS, "How often the position file is written.")
            .byDefault(3000);
    private static final Setting<Boolean> SKIP_TO_END = Setting.flag(
            "skipToEnd",
            false,
            "Whether the first start of a group skips the lines already in files that the position file does not list.");
    private static final Setting<Duration> IDLE_TIMEOUT = Setting.of(
                    "idleTimeout",
                    ValueType.MILLISECONDS,
                    "A file that has not grown for this long is closed, and its unfinished line is sent.")
            .byDefault(120_000);
    private static final Setting<Integer> BATCH_SIZE =
            Setting.batchSize("batchSize", 100, "The unit of `maxBatchCount`; batches size themselves.");
    private static final Setting<Long> MAX_BATCHES = Setting.of(
            "maxBatchCount",
            ValueType.COUNT,
            "After about this many batches from one file, the next has its turn. By default a file is read as far as it went when its turn began.");
    private static final Setting<Boolean> FILE_HEADER =
            Setting.flag("fileHeader", false, "Whether events get their file's path as a header.");
    private static final Setting<String> FILE_HEADER_KEY =
            Setting.text("fileHeaderKey", "The name of that header.").byDefault("file");
    private static final Setting<Boolean> OFFSET_HEADER =
            Setting.flag("byteOffsetHeader", false, "Whether events get the header `byteoffset`.");

    private static final Setting<Boolean> RECURSIVE =
            Setting.flag("recursive", false, "Whether a group also has the matching files of all its subfolders.");
    private static final Setting<List<String>> ROTATED_FOLDERS = Setting.of(
            "rotatedFolders",
            ValueType.NAMES,
            "Folders that rotation moves files to, such as logrotate's `olddir`. A log's own folder and those directly inside it are always searched.");
    private static final Setting<Pattern> EVENT_START = Setting.of(
            "multiline.start",
            ValueType.REGEX,
            "Matches at the beginning of an event's first line. Other lines join the event before them.");
    private static final Setting<Duration> EVENT_TIMEOUT = Setting.of(
                    "multiline.timeout",
                    ValueType.MILLISECONDS,
                    "How long the last such event of a quiet file waits for more lines.")
            .byDefault(1000);

    private static final Setting<Encoding> CHARSET = Setting.of(
                    "charset",
                    Encoding.TYPE,
                    "The charset of the files, such as `UTF-16` or `windows-1252`. Bodies are converted to UTF-8.")
            .byDefault("UTF-8");
    private static final Setting<Format> FORMAT = Setting.of(
                    "format",
                    ValueType.oneOf(Format.class),
                    "With `container`, the files are logs of CRI or Docker. Split lines are joined, and the pod, container, stream and time become headers.")
            .byDefault(Format.TEXT);

    public static final ComponentType<Source> TYPE = new ComponentType<>(
            Source.class,
            List.of("taildir", "org.apache.flume.source.taildir.TaildirSource"),
            "Follows growing files through rotation and compression. It can replay.",
            List.of(
                    GROUPS,
                    GROUP,
                    HEADERS,
                    POSITION_FILE,
                    POSITION_INTERVAL,
                    SKIP_TO_END,
                    IDLE_TIMEOUT,
                    BATCH_SIZE,
                    MAX_BATCHES,
                    FILE_HEADER,
                    FILE_HEADER_KEY,
                    OFFSET_HEADER,
                    RECURSIVE,
                    ROTATED_FOLDERS,
                    EVENT_START,
                    EVENT_TIMEOUT,
                    CHARSET,
                    FORMAT,
                    Setting.ignored("cachePatternMatching", "A folder is listed again whenever it changes."),
                    Polling.SLEEP_INCREMENT,
                    Polling.MAX_SLEEP),
            TaildirSource::create);

    private static Source create(Settings settings) {
        boolean hasContainerLogs = settings.get(FORMAT) == Format.CONTAINER;
        if (hasContainerLogs && !settings.get(CHARSET).isUtf8()) {
            throw settings.invalid(CHARSET, "container runtimes write their logs in UTF-8; remove the charset");
        }
        long batches = Math.min(
                Integer.MAX_VALUE,
                settings.find(MAX_BATCHES).filter(count -> count > 0).orElse(Long.MAX_VALUE));
        return new TaildirSource(
                settings.get(GROUPS).stream().map(name -> group(settings, name)).toList(),
                settings.find(POSITION_FILE)
                        .orElse(Path.of(System.getProperty("user.home"), ".flume", "taildir_position.json")),
                settings.get(POSITION_INTERVAL),
                settings.get(SKIP_TO_END),
                settings.get(IDLE_TIMEOUT),
                batches * settings.get(BATCH_SIZE),
                Optional.of(settings.get(FILE_HEADER_KEY)).filter(key -> settings.get(FILE_HEADER)),
                settings.get(OFFSET_HEADER),
                settings.find(EVENT_START).map(start -> new Multiline(start, settings.get(EVENT_TIMEOUT))),
                hasContainerLogs,
                settings.find(ROTATED_FOLDERS).orElse(List.of()).stream()
                        .map(Path::of)
                        .toList());
    }

    private static FileGroup group(Settings settings, String name) {
        String key = GROUP.key() + "." + name;
        String files = settings.family(GROUP).get(name);
        if (files == null) {
            throw settings.invalid(GROUPS, key + " is not set");
        }
        Map<String, HeaderValues> headers = new LinkedHashMap<>();
        settings.family(HEADERS).forEach((header, value) -> {
            if (header.startsWith(name + ".")) {
                headers.put(header.substring(name.length() + 1), HeaderValues.of(value));
            }
        });
        int split = files.lastIndexOf('/') + 1;
        try {
            return new FileGroup(
                    name,
                    ValueType.PATH.parser().apply(files.substring(0, split)),
                    settings.get(RECURSIVE),
                    ValueType.REGEX.parser().apply(files.substring(split)),
                    settings.get(CHARSET),
                    headers);
        } catch (IllegalArgumentException e) {
            throw settings.invalid(GROUP, key, "after the last slash, " + e.getMessage() + ", such as .*[.]log");
        }
    }

    /** The first group that matches a path, or null. */
    @Nullable
    FileGroup groupOf(Path file) {
        return groups.stream().filter(group -> group.matches(file)).findFirst().orElse(null);
    }

    @Override
    public SourceReader open(SourceContext context) throws IOException {
        return new TaildirReader(this, context);
    }

    @Override
    public boolean canReplay() {
        return true;
    }

    /** The first lines of the file that was written last. */
    @Override
    public Optional<SourceReader> openToSample(SourceContext context, int wanted) throws IOException {
        Tracker tracker = new Tracker(this, context, true);
        return Optional.of(new SourceReader() {
            @Override
            public boolean poll() throws IOException {
                tracker.scan();
                List<EventReader> unread = tracker.unread();
                return !unread.isEmpty() && unread.get(unread.size() - 1).read() == EventReader.Result.MORE;
            }

            @Override
            public void close() throws IOException {
                tracker.close();
            }
        });
    }

    @Override
    public Optional<String> probe() throws IOException {
        Scan scan = new Scan(this, Map.of());
        List<Path> unreadable = new ArrayList<>(scan.unreadable().keySet());
        List<FileStat> files = scan.allMatching();
        files.stream()
                .map(FileStat::path)
                .filter(file -> !Files.isReadable(file))
                .forEach(unreadable::add);
        if (!unreadable.isEmpty()) {
            throw new IOException(unreadable.get(0) + " is missing, or this user cannot read it");
        }
        List<String> findings = new ArrayList<>(NoMatch.explain(groups, scan.listings()));
        if (!files.isEmpty()) {
            findings.add(0, Numbers.count(files.size(), "file", "matches", "match") + ", and can be read");
        }
        return Optional.of(String.join("; ", findings));
    }
}
