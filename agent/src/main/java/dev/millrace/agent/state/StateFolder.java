package dev.millrace.agent.state;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.millrace.storage.Binary;
import dev.millrace.storage.FolderLock;
import dev.millrace.storage.StateFile;
import java.io.Closeable;
import java.io.IOException;
import java.net.URLEncoder;
import java.nio.file.Path;
import java.security.SecureRandom;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.zip.CRC32C;

/** The locked folder of one agent: its id, the list of its channels, their commit records, and its dead letters. */
public final class StateFolder implements Closeable {
    /** A channel that has been opened, and so may hold events or progress. */
    public record KnownChannel(String name, String type, Path folder) {}

    private record Content(String agentId, List<KnownChannel> channels) {}

    private final Path path;
    private final FolderLock lock;
    private final StateFile file;
    private Content content;

    private StateFolder(Path path, FolderLock lock) throws IOException {
        this.path = path;
        this.lock = lock;
        file = new StateFile(path.resolve("agent"), "MAGT");
        Optional<Content> stored = file.read(in -> new Content(
                Binary.readText(in),
                Binary.readList(
                        in,
                        from -> new KnownChannel(
                                Binary.readText(from), Binary.readText(from), path.resolve(Binary.readText(from))))));
        content = stored.orElseGet(
                () -> new Content(HexFormat.of().toHexDigits(new SecureRandom().nextLong()), List.of()));
    }

    public static StateFolder open(Path path) throws IOException {
        FolderLock lock = FolderLock.acquire(path);
        try {
            return new StateFolder(path, lock);
        } catch (IOException e) {
            lock.close();
            throw e;
        }
    }

    /** Where an agent's state lives unless the user says. Many files call their agent a1, so the file's path counts too. */
    public static Path defaultPath(String agent, Path config, Map<String, String> environment) {
        String systemd = environment.get("STATE_DIRECTORY");
        if (systemd != null && !systemd.isEmpty()) {
            return Path.of(systemd.split(":", 2)[0]);
        }
        return Path.of(
                System.getProperty("user.home"),
                ".millrace",
                fileName(agent) + "-"
                        + digest(config.toAbsolutePath().normalize().toString()));
    }

    /** A short name for a text that is safe in a file name. */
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
        return path.resolve("channels").resolve(fileName(channel));
    }

    public synchronized List<KnownChannel> channels() {
        return content.channels();
    }

    /** Stores the list of channels, and with it the agent id. */
    public synchronized void remember(List<KnownChannel> channels) throws IOException {
        if (channels.equals(content.channels())) {
            return;
        }
        file.write(out -> {
            Binary.writeText(out, content.agentId());
            Binary.writeList(out, channels, (to, channel) -> {
                Binary.writeText(to, channel.name());
                Binary.writeText(to, channel.type());
                // Relative where it can be, so that the state folder can be moved.
                Binary.writeText(
                        to,
                        (channel.folder().startsWith(path) ? path.relativize(channel.folder()) : channel.folder())
                                .toString());
            });
        });
        content = new Content(content.agentId(), List.copyOf(channels));
    }

    @Override
    public void close() throws IOException {
        lock.close();
    }
}
