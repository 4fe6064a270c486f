package dev.millrace.channels.file;

import dev.millrace.api.Position;
import dev.millrace.api.channel.FlumeBacklog;
import dev.millrace.storage.Binary;
import dev.millrace.storage.LocalFiles;
import dev.millrace.storage.StateFile;
import java.io.IOException;
import java.io.InputStream;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.ServiceLoader;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The folders in which Flume would keep a file channel with the same settings.
 *
 * <p>Only one channel may take over a backlog, however the config is edited, and although all channels without {@code dataDirs}
 * look into the same default folder. So that channel first leaves a file beside the logs that names it as their owner. Flume
 * ignores the file.
 *
 * @param checkpointDirs the checkpoint's folder, and that of its backup if there is one
 * @param isDefault whether the config has no {@code dataDirs}
 */
public record FlumeFolders(List<Path> dataDirs, List<Path> checkpointDirs, boolean isDefault) {
    /** The name under which a channel stores its positions in Flume's logs. No source has a space in its name. */
    static final String SOURCE = "Flume's backlog";

    private static final Pattern LOG_NAME = Pattern.compile("log-(\\d{1,9})");

    /** A log begins with a record whose transaction id and write order, which Flume seeds from the clock, lie in these bytes. */
    private static final int IDENTIFYING_BYTES = 29;

    /** Flume extends a log ahead of its writes, and fills the new part with this byte. No record ends in it. */
    private static final byte PADDING = Byte.MIN_VALUE;

    /** Fills in Flume's defaults. */
    static FlumeFolders of(List<Path> dataDirs, Optional<Path> checkpointDir, Optional<Path> backupDir) {
        Path home = Path.of(System.getProperty("user.home"), ".flume", "file-channel");
        return new FlumeFolders(
                dataDirs.isEmpty()
                        ? List.of(home.resolve("data"))
                        : dataDirs.stream().distinct().toList(),
                Stream.concat(Stream.of(checkpointDir.orElse(home.resolve("checkpoint"))), backupDir.stream())
                        .toList(),
                dataDirs.isEmpty());
    }

    /** Lists the logs in the order of their numbers, each from the position that a channel has reached in it. */
    List<FlumeBacklog.Log> logs(List<Position> positions) throws IOException {
        Map<String, Long> offsets = positions.stream().collect(Collectors.toMap(Position::stream, Position::offset));
        Map<Integer, FlumeBacklog.Log> logs = new TreeMap<>();
        for (Path folder : dataDirs) {
            for (Path file : LocalFiles.list(folder)) {
                Matcher name = LOG_NAME.matcher(file.getFileName().toString());
                if (name.matches()) {
                    int number = Integer.parseInt(name.group(1));
                    String stream = streamOf(file);
                    FlumeBacklog.Log other = logs.put(
                            number,
                            new FlumeBacklog.Log(
                                    file, number, stream, offsets.getOrDefault(stream, 0L), writtenLength(file)));
                    if (other != null && !other.stream().equals(stream)) {
                        throw new IOException(
                                other.file() + " and " + file
                                        + " are logs of different Flume channels. Give each channel the dataDirs that it had in Flume");
                    }
                }
            }
        }
        return List.copyOf(logs.values());
    }

    /** Names a log by its content too, since a Flume that starts on empty folders uses the same file names again. */
    private static String streamOf(Path log) throws IOException {
        try (InputStream in = Files.newInputStream(log)) {
            return log.getFileName() + " " + HexFormat.of().formatHex(in.readNBytes(IDENTIFYING_BYTES));
        }
    }

    private static long writtenLength(Path log) throws IOException {
        try (FileChannel file = FileChannel.open(log)) {
            byte[] block = new byte[64 << 10];
            for (long end = file.size(); end > 0; end -= block.length) {
                long start = Math.max(0, end - block.length);
                for (int i = LocalFiles.read(file, block, (int) (end - start), start); i > 0; i--) {
                    if (block[i - 1] != PADDING) {
                        return start + i;
                    }
                }
            }
            return 0;
        }
    }

    /** Says why the logs are not for the channel in a folder, if they are not. */
    Optional<String> whyNotFor(Path channel, boolean isNew) throws IOException {
        String leftAlone = "Flume's logs in " + this + " are left alone, since ";
        boolean needsDataDirs = isDefault && !isNew;
        for (Path folder : dataDirs) {
            Optional<String> owner = ownerFile(folder).read(Binary::readText);
            if (owner.isPresent()) {
                return owner.filter(other -> !other.equals(channel.toString()))
                        .map(other -> leftAlone + "they went to the channel in " + other
                                + ". To take them over here too, delete millrace-owner beside them"
                                + (needsDataDirs ? ", and set dataDirs to that folder" : ""));
            }
        }
        return needsDataDirs
                ? Optional.of(
                        leftAlone + "this channel has run without them. To take them over, set dataDirs to that folder")
                : Optional.empty();
    }

    /** Names the channel in a folder as the owner of the logs. */
    void claim(Path channel) throws IOException {
        String owner = channel.toString();
        for (Path folder : dataDirs) {
            if (Files.isDirectory(folder)
                    && !ownerFile(folder).read(Binary::readText).equals(Optional.of(owner))) {
                try {
                    ownerFile(folder).write(out -> Binary.writeText(out, owner));
                } catch (IOException e) {
                    throw new IOException(
                            "taking over Flume's backlog needs the right to write in " + folder
                                    + ", and about 20 MB there",
                            e);
                }
            }
        }
    }

    private static StateFile ownerFile(Path dataDir) {
        return new StateFile(dataDir.resolve("millrace-owner"), "MOWN");
    }

    /** Fails if Flume is running on these logs, of which there is at least one. */
    void requireStopped(List<FlumeBacklog.Log> logs) throws IOException {
        for (Path folder : dataDirs) {
            if (FlumeLock.isHeld(folder, logs)) {
                throw new IOException(
                        "Flume is running on " + folder
                                + ". Stop it first, and this channel takes over its backlog. To run beside it, give this channel dataDirs of its own");
            }
        }
    }

    /** Works out the backlog of these logs, with Flume's jars. */
    FlumeBacklog open(List<FlumeBacklog.Log> logs, FlumeBacklog.Listener listener) throws IOException {
        return ServiceLoader.load(FlumeBacklog.Opener.class, FlumeFolders.class.getClassLoader())
                .findFirst()
                .orElseThrow(
                        () -> new IOException(
                                this
                                        + " holds the logs of Flume's file channel, and the module that reads them, millrace-plugins, is missing"))
                .open(logs, checkpointDirs, listener);
    }

    /** Says which files are no longer needed once the backlog has been taken over. */
    String whatCanGo() {
        return "You can now delete the log-* files in " + this + ", together with Flume's checkpoint";
    }

    @Override
    public String toString() {
        return dataDirs.stream().map(Path::toString).collect(Collectors.joining(", "));
    }
}
