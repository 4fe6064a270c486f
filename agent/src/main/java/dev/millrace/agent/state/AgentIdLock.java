package dev.millrace.agent.state;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.millrace.api.Failures;
import dev.millrace.storage.LocalFiles;
import dev.millrace.storage.Ownership;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.net.URLEncoder;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Lets an agent id run only once on a machine, whichever copy of the state folder it comes from. The lock is a file
 * that names the folder in use. The operating system releases it when the process ends.
 */
final class AgentIdLock implements Closeable {
    private static final Logger LOG = LoggerFactory.getLogger(AgentIdLock.class);
    /** All services share this folder, whereas systemd gives each its own /tmp. */
    private static final String FOLDER = "/dev/shm";

    private static final int MAX_PATH = 4096;
    /** Closing any descriptor of a file drops the process's lock on it, so a file that is held must not be opened. */
    private static final Map<Path, Path> HELD = new ConcurrentHashMap<>();

    private final Path file;
    private final Path stateFolder;
    private @Nullable FileChannel locked;

    private AgentIdLock(Path file, Path stateFolder) {
        this.file = file;
        this.stateFolder = stateFolder;
    }

    static AgentIdLock acquire(String agentId, Path stateFolder) throws CopyInUseException {
        Path file = stateFolder.resolve(FOLDER + "/millrace-" + URLEncoder.encode(agentId, UTF_8) + ".lock");
        Path holder = HELD.putIfAbsent(file, stateFolder);
        if (holder != null) {
            throw new CopyInUseException(stateFolder, holder.toString());
        }
        AgentIdLock lock = new AgentIdLock(file, stateFolder);
        try {
            lock.lock();
        } catch (CopyInUseException e) {
            HELD.remove(file);
            throw e;
        } catch (IOException e) {
            String reason = Failures.describe(e);
            LOG.warn("Cannot tell whether a copy of {} is in use on this machine: {}", stateFolder, reason);
        }
        return lock;
    }

    private void lock() throws IOException {
        FileChannel channel = LocalFiles.openPrivate(file, LinkOption.NOFOLLOW_LINKS);
        try {
            // If root is killed, the folder's owner must still be able to take the lock.
            Ownership.copy(stateFolder, file);
            if (channel.tryLock() == null) {
                try (InputStream in = Files.newInputStream(file, LinkOption.NOFOLLOW_LINKS)) {
                    throw new CopyInUseException(stateFolder, new String(in.readNBytes(MAX_PATH), UTF_8));
                }
            }
            channel.truncate(0).write(UTF_8.encode(stateFolder.toString()));
            locked = channel;
        } finally {
            if (locked == null) {
                channel.close();
            }
        }
    }

    @Override
    public void close() throws IOException {
        try (FileChannel channel = locked) {
            if (channel != null) {
                Files.deleteIfExists(file);
            }
        } finally {
            locked = null;
            HELD.remove(file, stateFolder);
        }
    }
}
