package dev.millrace.agent.state;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.millrace.api.Failures;
import dev.millrace.storage.Binary;
import dev.millrace.storage.FolderLock;
import dev.millrace.storage.Ownership;
import dev.millrace.storage.StateFile;
import java.io.Closeable;
import java.io.DataInput;
import java.io.IOException;
import java.net.URLEncoder;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.SecureRandom;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.random.RandomGenerator;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The locked folder of one agent: its id, the list of its channels, their commit records, and its dead letters. */
public final class StateFolder implements Closeable {
    private static final Logger LOG = LoggerFactory.getLogger(StateFolder.class);

    /** A channel that has been opened, and so may hold events or progress. */
    public record KnownChannel(String name, String type, Path folder) {}

    private record Content(String agentId, List<KnownChannel> channels) {}

    private final Path path;
    private final FolderLock lock;
    private Content content;
    private Set<String> lostChannels;
    private @Nullable AgentIdLock idLock;

    private StateFolder(Path path, FolderLock lock, RandomGenerator random) throws IOException {
        this.path = path;
        this.lock = lock;
        content = read(path).orElseGet(() -> new Content(HexFormat.of().toHexDigits(random.nextLong()), List.of()));
        lostChannels = Set.copyOf(lostChannelsFile()
                .read(in -> Binary.readList(in, Binary::readText))
                .orElse(List.of()));
    }

    private static StateFile agentFile(Path folder) {
        return new StateFile(folder.resolve("agent"), "MAGT");
    }

    private StateFile lostChannelsFile() {
        return new StateFile(path.resolve("lost-channels"), "MLST");
    }

    private static Optional<Content> read(Path folder) throws IOException {
        return agentFile(folder)
                .read(in -> new Content(Binary.readText(in), Binary.readList(in, item -> readChannel(item, folder))));
    }

    private static KnownChannel readChannel(DataInput in, Path folder) throws IOException {
        return new KnownChannel(Binary.readText(in), Binary.readText(in), folder.resolve(Binary.readText(in)));
    }

    /** Opens a folder for an agent to run on. It fails if an agent is seen to run on the folder or on a copy of it. */
    public static StateFolder open(Path path, RandomGenerator random) throws IOException {
        StateFolder state = lock(path, random);
        try {
            state.claimAgentId();
            return state;
        } catch (IOException | RuntimeException e) {
            try (state) {
                throw e;
            }
        }
    }

    /** Opens a folder without acting as its agent, which is safe while a copy of it is in use. */
    public static StateFolder openToInspect(Path path) throws IOException {
        return lock(path, new SecureRandom());
    }

    private static StateFolder lock(Path path, RandomGenerator random) throws IOException {
        FolderLock lock;
        try {
            lock = FolderLock.acquire(path);
        } catch (FileSystemException e) {
            throw new IOException("cannot use the state folder " + path + " (" + Failures.describe(e)
                    + "); let this user write there, or choose another with --state-dir");
        }
        try {
            return new StateFolder(path, lock, random);
        } catch (IOException e) {
            lock.close();
            throw e;
        }
    }

    private void claimAgentId() throws IOException {
        idLock = AgentIdLock.acquire(agentId(), path);
        LastRun here = LastRun.here(path);
        Optional<LastRun> last = LastRun.read(path);
        if (last.equals(Optional.of(here))) {
            return;
        }
        // The lock on the id does not reach into other containers or machines, but a shared disk may.
        if (last.isPresent() && isCopyInUse(last.get().folder())) {
            throw new CopyInUseException(path, last.get().folder().toString());
        }
        last.filter(run -> !run.host().equals(here.host()))
                .ifPresent(run -> LOG.warn(
                        "The state in {} was last used on the host {}. If its agent still runs there, stop one of the two, or events are written twice",
                        path,
                        run.host()));
        try {
            here.write();
        } catch (IOException e) {
            // An agent must start on a full disk, to drain it.
            LOG.warn("Cannot record where the agent runs: {}", Failures.describe(e));
        }
    }

    private boolean isCopyInUse(Path other) {
        try {
            return !Files.isSameFile(other, path)
                    && read(other).map(Content::agentId).equals(Optional.of(agentId()))
                    && FolderLock.isHeldElsewhere(other);
        } catch (IOException goneOrUnreadable) {
            return false;
        }
    }

    /** Returns the default place of an agent's state. It depends on the config's path, since many agents are named a1. */
    public static Path defaultPath(String agent, Path config) {
        String systemd = System.getenv("STATE_DIRECTORY");
        if (systemd != null && !systemd.isEmpty()) {
            return Path.of(systemd.split(":", 2)[0]);
        }
        String hash = digest(config.toAbsolutePath().normalize().toString());
        return Path.of(System.getProperty("user.home"), ".millrace", fileName(agent) + "-" + hash);
    }

    /** Returns a short hash of a text, for use in a file name. */
    public static String digest(String text) {
        CRC32C checksum = new CRC32C();
        checksum.update(text.getBytes(UTF_8));
        return HexFormat.of().toHexDigits((int) checksum.getValue());
    }

    private static String fileName(String name) {
        return URLEncoder.encode(name, UTF_8).replace(".", "%2E");
    }

    public Path path() {
        return path;
    }

    public String agentId() {
        return content.agentId();
    }

    public Path channelFolder(String channel) {
        return channelFolder(path, channel);
    }

    /** Returns the folder that is offered to a channel, without opening the state folder. */
    public static Path channelFolder(Path state, String channel) {
        return state.resolve("channels").resolve(fileName(channel));
    }

    public synchronized List<KnownChannel> channels() {
        return content.channels();
    }

    /** Stores the list of channels, and with it the agent id. */
    public synchronized void remember(List<KnownChannel> channels) throws IOException {
        if (channels.equals(content.channels())) {
            return;
        }
        agentFile(path).write(out -> {
            Binary.writeText(out, content.agentId());
            Binary.writeList(out, channels, (to, channel) -> {
                Binary.writeText(to, channel.name());
                Binary.writeText(to, channel.type());
                // A path inside the state folder is stored as relative, so that the folder can be moved.
                Path folder = channel.folder();
                Binary.writeText(to, (folder.startsWith(path) ? path.relativize(folder) : folder).toString());
            });
        });
        content = new Content(content.agentId(), List.copyOf(channels));
    }

    /** Returns the channels that have lost their files, and with which the sources have not registered again yet. */
    public synchronized Set<String> lostChannels() {
        return lostChannels;
    }

    /** Stores those channels. Opening a channel creates new files, so a later start could not see the loss by itself. */
    public synchronized void setLostChannels(Set<String> channels) throws IOException {
        if (channels.equals(lostChannels)) {
            return;
        }
        if (channels.isEmpty()) {
            lostChannelsFile().delete();
        } else {
            lostChannelsFile().write(out -> Binary.writeList(out, List.copyOf(channels), Binary::writeText));
        }
        lostChannels = Set.copyOf(channels);
    }

    @Override
    public void close() throws IOException {
        try (lock;
                AgentIdLock id = idLock) {
            // Libraries make files here too. If this process is root's, the folder's owner must get those as well.
            Ownership.inheritBelow(path);
            channels().forEach(channel -> Ownership.inheritBelow(channel.folder()));
        }
    }
}
