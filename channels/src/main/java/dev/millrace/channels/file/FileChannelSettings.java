package dev.millrace.channels.file;

import dev.millrace.api.Batch;
import dev.millrace.api.Position;
import dev.millrace.api.channel.Channel;
import dev.millrace.api.channel.ChannelContext;
import dev.millrace.api.channel.ChannelReport;
import dev.millrace.api.channel.EventQueue;
import dev.millrace.api.config.ComponentType;
import dev.millrace.api.config.Setting;
import dev.millrace.api.config.Settings;
import dev.millrace.api.config.ValueType;
import dev.millrace.channels.Limits;
import dev.millrace.storage.FolderLock;
import dev.millrace.storage.Stores;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Stream;

/**
 * The settings of a file channel.
 *
 * @param dataDirs empty if the channel lives in the agent's state folder
 * @param segmentSize the bytes after which a new segment begins
 * @param minimumSpace the free bytes on the disk below which the channel takes no new events
 * @param flume where Flume may have left a backlog for this channel
 */
public record FileChannelSettings(
        Limits limits,
        List<Path> dataDirs,
        long segmentSize,
        long minimumSpace,
        SegmentFraming framing,
        FlumeFolders flume)
        implements Channel {
    private static final long SEGMENT_SIZE = 16 << 20;
    private static final long MIN_SEGMENT_SIZE = 16 << 10;
    private static final long MIN_SPACE = 1 << 20;

    private static final Setting<List<Path>> DATA_DIRS = Setting.of(
            "dataDirs",
            ValueType.COMMA_LIST.map(
                    names -> names.stream().map(ValueType.PATH.parser()).toList()),
            "The channel lives in the folder `millrace` under the first of these, and spreads its events over all. By default it lives in the agent's state folder.");
    private static final Setting<Integer> CAPACITY = Limits.capacity(1_000_000);
    private static final Setting<Integer> TRANSACTION_CAPACITY = Limits.transactionCapacity(10_000);
    private static final Setting<Long> MAX_FILE_SIZE = Setting.of(
                    "maxFileSize",
                    ValueType.BYTES,
                    "A new segment begins after this many bytes, or after the default if that is less.")
            .byDefault(SEGMENT_SIZE);
    private static final Setting<Long> MINIMUM_SPACE = Setting.of(
                    "minimumRequiredSpace",
                    ValueType.BYTES,
                    "With less free disk space the channel takes no new events, and keeps draining.")
            .byDefault(524_288_000);
    private static final Setting<Long> MEMORY_CAPACITY = Setting.of(
                    "memoryCapacity",
                    ValueType.COUNT,
                    "With `overflowCapacity`, the most events that may wait for a sink.")
            .byDefault(10_000);
    private static final Setting<Long> OVERFLOW_CAPACITY = Setting.of(
                    "overflowCapacity", ValueType.COUNT, "See `memoryCapacity`.")
            .byDefault(100_000_000);
    private static final Setting<String> ENCRYPTION = Setting.refused(
                    "encryption",
                    "Millrace does not encrypt a channel. Let Flume drain it, put dataDirs on an encrypted volume, and remove the encryption keys")
            .with(Setting.Trait.FAMILY);

    private static final Setting<Path> CHECKPOINT_DIR = Setting.of(
            "checkpointDir",
            ValueType.PATH,
            "Where Flume has left its checkpoint. It is only read, to take over Flume's backlog. By default it is `~/.flume/file-channel/checkpoint`.");
    private static final Setting<Path> BACKUP_CHECKPOINT_DIR = Setting.of(
            "backupCheckpointDir",
            ValueType.PATH,
            "Where Flume has left the backup of its checkpoint, which is read if the checkpoint is not whole.");
    private static final List<String> CHECKPOINT_KEYS = List.of(
            "checkpointInterval",
            "checkpointOnClose",
            "useDualCheckpoints",
            "compressBackupCheckpoint",
            "use-fast-replay",
            "use-log-replay-v1");

    /** The type {@code file}. */
    public static ComponentType<Channel> file(SegmentFraming framing) {
        return new ComponentType<>(
                Channel.class,
                List.of("file", "org.apache.flume.channel.file.FileChannel"),
                "Holds events on disk. They survive a crash and a power cut.",
                declared(Stream.of(CAPACITY)),
                settings -> create(settings, framing, settings.get(CAPACITY)));
    }

    /** The type {@code spillablememory}. */
    public static ComponentType<Channel> spillable(SegmentFraming framing) {
        return new ComponentType<>(
                Channel.class,
                List.of("spillablememory", "org.apache.flume.channel.SpillableMemoryChannel"),
                "The file channel under another name: every event goes to disk, and sinks that keep up get it from memory.",
                declared(Stream.concat(
                        Stream.of(MEMORY_CAPACITY, OVERFLOW_CAPACITY),
                        Setting.ignored(
                                "Every event goes to disk.",
                                List.of(
                                        "capacity",
                                        "overflowTimeout",
                                        "overflowDeactivationThreshold",
                                        "avgEventSize",
                                        "byteCapacity",
                                        "byteCapacityBufferPercentage")))),
                settings -> create(settings, framing, spillableCapacity(settings)));
    }

    private static long spillableCapacity(Settings settings) {
        long memory = Math.min(Integer.MAX_VALUE, settings.get(MEMORY_CAPACITY));
        return Math.max(1, memory + Math.min(Integer.MAX_VALUE, settings.get(OVERFLOW_CAPACITY)));
    }

    /** Lists a type's own settings, followed by those that both types have. */
    private static List<Setting<?>> declared(Stream<Setting<?>> own) {
        List<Setting<?>> all = new ArrayList<>(own.toList());
        all.addAll(List.of(
                TRANSACTION_CAPACITY,
                Limits.KEEP_ALIVE,
                DATA_DIRS,
                MAX_FILE_SIZE,
                MINIMUM_SPACE,
                CHECKPOINT_DIR,
                BACKUP_CHECKPOINT_DIR,
                ENCRYPTION));
        Setting.ignored("Checkpoints are part of the log.", CHECKPOINT_KEYS).forEach(all::add);
        Setting.ignored("Every write is synced, in groups.", List.of("fsyncPerTransaction", "fsyncInterval"))
                .forEach(all::add);
        return List.copyOf(all);
    }

    private static Channel create(Settings settings, SegmentFraming framing, long capacity) {
        List<Path> dataDirs = settings.find(DATA_DIRS).orElse(List.of());
        return new FileChannelSettings(
                new Limits(capacity, settings.get(TRANSACTION_CAPACITY), settings.get(Limits.KEEP_ALIVE)),
                dataDirs,
                Math.max(MIN_SEGMENT_SIZE, Math.min(SEGMENT_SIZE, settings.get(MAX_FILE_SIZE))),
                Math.max(MIN_SPACE, settings.get(MINIMUM_SPACE)),
                framing,
                FlumeFolders.of(dataDirs, settings.find(CHECKPOINT_DIR), settings.find(BACKUP_CHECKPOINT_DIR)));
    }

    @Override
    public boolean isDurable() {
        return true;
    }

    @Override
    public Optional<String> probe() throws IOException {
        List<String> found = new ArrayList<>();
        for (Path dataDir : dataDirs) {
            Stores.probe(dataDir).ifPresent(found::add);
        }
        return found.isEmpty() ? Optional.empty() : Optional.of(String.join("; ", found));
    }

    @Override
    public int transactionCapacity() {
        return limits.transactionCapacity();
    }

    @Override
    public Path folder(Path offered) {
        return dataDirs.isEmpty() ? offered.resolve("log") : dataDirs.get(0).resolve("millrace");
    }

    @Override
    public EventQueue open(ChannelContext context) throws IOException {
        return ImportingQueue.open(context, this);
    }

    @Override
    public List<String> describeFlumeBacklog(Path folder) throws IOException {
        return FlumeLogs.find(flume, folder).describe();
    }

    @Override
    public ChannelReport inspect(Path folder, Consumer<Batch> backlog) throws IOException {
        List<String> damage = new ArrayList<>();
        try (FolderLock lock = FolderLock.acquire(folder)) {
            Recovery recovery = Recovery.of(new DataDirs(folder, dataDirs, framing).find(), damage::add);
            LogState state = recovery.state();
            try (BacklogReader reader = new BacklogReader(recovery.segments(), state.delivered())) {
                for (long next = state.delivered().low(); next < state.nextEvent(); ) {
                    BacklogReader.Chunk chunk = reader.read(next, state.nextEvent());
                    if (chunk.loss() != null) {
                        damage.add(chunk.loss().describe());
                    }
                    chunk.batches().forEach(part -> backlog.accept(part.batch()));
                    next = chunk.next();
                }
            }
            Map<String, List<Position>> positions = state.positions().bySource();
            FlumeLogs.find(
                            flume,
                            folder,
                            !Checkpoint.exists(folder),
                            Optional.ofNullable(positions.remove(FlumeFolders.SOURCE)))
                    .read(backlog, damage::add);
            return new ChannelReport(positions, state.progress(), state.preparedProgress(), damage);
        }
    }
}
