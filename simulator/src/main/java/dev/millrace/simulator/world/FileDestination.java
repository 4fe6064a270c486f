package dev.millrace.simulator.world;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.millrace.simulator.machine.Disk;
import dev.millrace.simulator.machine.Machine;
import dev.millrace.simulator.plan.Dice;
import dev.millrace.storage.LocalFiles;
import dev.millrace.storage.Location;
import dev.millrace.storage.Store;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Consumer;

/** A folder on a simulated disk, into which hdfs and file_roll sinks write. Each channel has a subfolder. */
public final class FileDestination implements Destination {
    /** The files of file_roll have no in-use name, so they count as published only at the end. */
    private static final String ROLLED = "roll-";

    private final Disk disk;
    private final String root;
    private final String folder;

    /** The content that each file had when it got its final name. */
    private final Map<String, byte[]> published = new TreeMap<>();

    private final Map<ByteBuffer, List<String>> decoded = new HashMap<>();
    private final List<String> flaws = new ArrayList<>();

    public FileDestination(Machine machine, String root, String folder) throws IOException {
        this.root = root;
        this.folder = folder;
        disk = machine.disk(folder);
        disk.watch(this::notePublished);
        LocalFiles.replace(Path.of(FileFormat.RECORDS_FILE), out -> out.write(FileFormat.RECORDS.getBytes(UTF_8)));
    }

    @Override
    public Map<String, String> drawSink(Dice dice, String channel, boolean mayDeferCommits) {
        Map<String, String> settings = new TreeMap<>(Map.of("channel", channel));
        if (root.equals(Location.LOCAL) && dice.oneIn(5)) {
            settings.put("type", "file_roll");
            settings.put("sink.directory", folder + "/" + channel);
            settings.put("sink.batchSize", dice.pick("1", "10"));
            settings.put("sink.rollInterval", dice.pick("0", "1"));
            settings.put("sink.pathManager", dice.pick("default", "rolltime"));
            settings.put("sink.pathManager.prefix", ROLLED);
            return settings;
        }
        FileFormat format = dice.oneIn(15)
                ? FileFormat.BZIP2 // It is slow.
                : dice.pick(List.of(
                        FileFormat.TEXT,
                        FileFormat.TEXT,
                        FileFormat.GZIP,
                        mayDeferCommits ? FileFormat.AVRO : FileFormat.TEXT));
        settings.putAll(format.settings);
        settings.put("type", "hdfs");
        settings.put(
                "hdfs.path",
                root + folder + "/" + channel + dice.pick("", "", "/spare")
                        + dice.pick("", "/%{key}", "/%{key}/%M/%S"));
        settings.put("hdfs.fileSuffix", format.suffix);
        settings.put("hdfs.batchSize", dice.pick("1", "10"));
        settings.put("hdfs.rollInterval", format.isReadableInUse() ? dice.pick("0", "1", "30") : "1");
        settings.put("hdfs.rollSize", dice.pick("0", "0", "3000"));
        settings.put("hdfs.rollCount", dice.pick("0", "4", "25"));
        settings.put("hdfs.idleTimeout", dice.pick("0", "0", "1"));
        settings.put("hdfs.maxOpenFiles", dice.pick("2", "100", "100"));
        return settings;
    }

    @Override
    public List<Delivery> read() {
        List<Delivery> deliveries = new ArrayList<>();
        disk.files(folder).forEach((path, content) -> {
            if (!isHidden(path)) {
                int from = folder.length() + 1;
                String channel = path.substring(from, path.indexOf('/', from));
                decode(path, content, any -> {}).forEach(body -> deliveries.add(new Delivery(channel, body, path)));
            }
        });
        return deliveries;
    }

    /** A power cut may undo a rename, so a published file may be missing until the agent has recovered. */
    @Override
    public Optional<String> findFlawAfterCrash() {
        disk.files(folder).forEach(this::checkUnchanged);
        return flaws.stream().findFirst();
    }

    @Override
    public Optional<String> findFlawAtEnd() {
        Map<String, byte[]> files = disk.files(folder);
        files.keySet().removeIf(FileDestination::isRecord);
        files.forEach((path, content) -> {
            if (isUnfinished(path)) {
                flaws.add(path + " is left unfinished");
            }
            checkUnchanged(path, content);
            decode(path, content, torn -> flaws.add(path + " cannot be read: " + torn));
        });
        published.keySet().stream()
                .filter(path -> !files.containsKey(path))
                .forEach(path -> flaws.add(path + " was published and is gone"));
        return flaws.stream().findFirst();
    }

    private void notePublished(String path, byte[] content) {
        if (path.startsWith(folder) && !isHidden(path) && !isInUse(path) && !path.contains(ROLLED)) {
            published.putIfAbsent(path, content);
            checkUnchanged(path, content);
        }
    }

    private void checkUnchanged(String path, byte[] content) {
        if (!Arrays.equals(published.getOrDefault(path, content), content)) {
            flaws.add(path + " has changed since it was published");
        }
    }

    private List<String> decode(String path, byte[] content, Consumer<Exception> ifTorn) {
        List<String> bodies = decoded.get(ByteBuffer.wrap(content));
        if (bodies == null) {
            bodies = new ArrayList<>();
            try {
                FileFormat.of(path).read(content, bodies);
                decoded.put(ByteBuffer.wrap(content), bodies);
            } catch (IOException | RuntimeException e) {
                ifTorn.accept(e);
            }
        }
        return bodies;
    }

    private static boolean isHidden(String path) {
        return path.contains("/.") || path.contains("/_");
    }

    /** Whether a file holds commit records. */
    public static boolean isRecord(String path) {
        return path.contains("/" + Store.RECORDS + "/");
    }

    /** Whether a file holds events, and has not been published. */
    public static boolean isUnfinished(String path) {
        return !isRecord(path) && (isHidden(path) || isInUse(path));
    }

    private static boolean isInUse(String path) {
        return path.endsWith(".tmp");
    }
}
