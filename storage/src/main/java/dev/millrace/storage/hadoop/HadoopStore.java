package dev.millrace.storage.hadoop;

import dev.millrace.api.Deadline;
import dev.millrace.api.TimedCalls;
import dev.millrace.api.load.SeekableStream;
import dev.millrace.storage.FencingStore;
import dev.millrace.storage.Store;
import dev.millrace.storage.StoreOptions;
import dev.millrace.storage.TruncatableFile;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FSDataOutputStream;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.permission.FsAction;
import org.apache.hadoop.hdfs.DFSOutputStream;
import org.apache.hadoop.hdfs.DistributedFileSystem;
import org.apache.hadoop.hdfs.HdfsConfiguration;
import org.apache.hadoop.hdfs.protocol.AlreadyBeingCreatedException;
import org.apache.hadoop.hdfs.protocol.HdfsFileStatus;
import org.apache.hadoop.ipc.RemoteException;
import org.apache.hadoop.ipc.RpcNoSuchMethodException;
import org.apache.hadoop.security.AccessControlException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** HDFS. Each store has a client of its own, and a time limit on every call. */
public final class HadoopStore implements FencingStore {
    private static final Logger LOG = LoggerFactory.getLogger(HadoopStore.class);

    /**
     * A lease recovery gets this long, which is several DataNode heartbeats. Asking for a lease recovery while one is pending makes the NameNode drop other
     * files' recoveries too.
     */
    static final Duration RECOVERY_TIMEOUT = Duration.ofSeconds(12);

    private static final int MAX_BACKOFF_DOUBLINGS = 4;

    /** A server throws one of these for a call that it does not know, or has turned off. */
    private static final Set<String> NOT_SUPPORTED =
            Set.of(RpcNoSuchMethodException.class.getName(), UnsupportedOperationException.class.getName());

    /** A server throws one of these while another client's truncation or lease recovery of the file is under way. */
    private static final Set<String> BUSY = Set.of(
            AlreadyBeingCreatedException.class.getName(),
            "org.apache.hadoop.hdfs.protocol.RecoveryInProgressException");

    /** This prefix and a file's id form a path that leads to the file, whatever its name is. */
    private static final String BY_FILE_ID = "/.reserved/.inodes/";

    private record LeaseRecovery(int attempts, Deadline retryAt) {}

    private final DistributedFileSystem hdfs;
    private final TimedCalls calls;
    private final HadoopUser user;
    private final StoreOptions.Login login;
    private final Map<String, LeaseRecovery> recoveries = new HashMap<>();

    private HadoopStore(DistributedFileSystem hdfs, TimedCalls calls, HadoopUser user, StoreOptions.Login login) {
        this.user = user;
        this.login = login;
        this.hdfs = hdfs;
        this.calls = calls;
    }

    static Store open(String root, StoreOptions options) throws IOException {
        Configuration conf = new HdfsConfiguration();
        // Hadoop's shutdown hook would close the client while the agent is still draining.
        conf.setBoolean("fs.automatic.close", false);
        // A close polls for the last block's report. That takes a few milliseconds, but the default delay is 400.
        setDefault(conf, "dfs.client.block.write.locateFollowingBlock.initial.delay.ms", "10");
        setDefault(conf, "dfs.client.block.write.locateFollowingBlock.retries", "10");
        // By default, an append or a synced stream that loses a DataNode fails unless there is a spare one. This lets
        // it go on with the remaining nodes, as a new block does. The NameNode restores the replicas later.
        setDefault(conf, "dfs.client.block.write.replace-datanode-on-failure.best-effort", "true");
        TimedCalls calls = new TimedCalls(root, options.callTimeout());
        try {
            HadoopUser user = calls.get(() -> new HadoopUser(options.login(), conf));
            FileSystem hdfs = calls.get(() -> user.connect(() -> FileSystem.newInstance(URI.create(root + "/"), conf)));
            return new HadoopStore((DistributedFileSystem) hdfs, calls, user, options.login());
        } catch (IOException e) {
            calls.closeWith(() -> {});
            throw e;
        }
    }

    /** Sets a key, unless the site's configuration files set it. */
    private static void setDefault(Configuration conf, String key, String value) {
        String[] sources = conf.getPropertySources(key);
        if (sources == null || sources[0].endsWith("-default.xml")) {
            conf.set(key, value);
        }
    }

    @Override
    public StoreOptions.Login login() {
        return login;
    }

    @Override
    public String root() {
        return hdfs.getUri().toString();
    }

    @Override
    public String absolute(String path) {
        return path.isEmpty()
                ? absolute(".")
                : hdfs.makeQualified(new Path(path)).toUri().getPath();
    }

    @Override
    public boolean allowsColon() {
        return false;
    }

    @Override
    public TruncatableFile create(String path) throws IOException {
        return calls.get(() -> {
            // An erasure-coded file can be neither synced nor truncated, so the file is always replicated.
            FSDataOutputStream out = hdfs.createFile(new Path(path))
                    .overwrite(false)
                    .replicate()
                    .syncBlock() // An hsync forces only the current block, so each block is forced when it ends.
                    .recursive()
                    .build();
            long id = out.getWrappedStream() instanceof DFSOutputStream plain
                    ? plain.getFileId()
                    : fileId(hdfs.getFileStatus(new Path(path)));
            return new HadoopFile(this, calls, Long.toString(id), out);
        });
    }

    @Override
    public Optional<Entry> find(String path) throws IOException {
        try {
            FileStatus status = calls.get(() -> hdfs.getFileStatus(new Path(path)));
            return Optional.of(new Entry(Long.toString(fileId(status)), status.getLen()));
        } catch (FileNotFoundException e) {
            return Optional.empty();
        }
    }

    @Override
    public List<Child> children(String folder) throws IOException {
        return calls.get(() -> children(hdfs, folder));
    }

    static List<Child> children(FileSystem files, String folder) throws IOException {
        try {
            return Stream.of(files.listStatus(new Path(folder)))
                    .map(status -> new Child(
                            status.getPath().getName(),
                            status.isDirectory(),
                            false,
                            status.getLen(),
                            status.getModificationTime()))
                    .toList();
        } catch (FileNotFoundException e) {
            return List.of();
        } catch (AccessControlException e) {
            // The NameNode answers this way if a part of the path is a file.
            if (String.valueOf(e.getMessage()).contains("is not a directory")) {
                return List.of();
            }
            throw e;
        }
    }

    @Override
    public SeekableStream openToRead(String path) throws IOException {
        return calls.get(
                () -> new HadoopInput(hdfs, new Path(path), file -> calls.get(() -> hdfs.getFileStatus(file))));
    }

    @Override
    public boolean isOpenForWriting(String path) throws IOException {
        return !calls.get(() -> hdfs.isFileClosed(new Path(path)));
    }

    @Override
    public void checkWritable(String folder) throws IOException {
        calls.run(() -> hdfs.access(new Path(folder), FsAction.WRITE_EXECUTE));
    }

    /** Truncates a file that does not exist. Only a NameNode that knows the call answers that the file is missing. */
    @Override
    public void checkTruncate(String folder) throws IOException {
        try {
            requestTruncate(new Path(folder, HIDDEN + UUID.randomUUID()), 0);
        } catch (FileNotFoundException expected) {
            LOG.debug("{} can truncate files", root());
        }
    }

    @Override
    public boolean mayWriteIn(String folder) throws IOException {
        try {
            checkWritable(folder);
            return true;
        } catch (FileNotFoundException e) {
            return mayWriteIn(new Path(folder).getParent().toString());
        } catch (AccessControlException e) {
            // The same exception reports a failed login, or a part of the path that is a file.
            return !String.valueOf(e.getMessage()).startsWith("Permission denied");
        }
    }

    @Override
    public boolean publish(String staged, String target) throws IOException {
        Path folder = new Path(target).getParent();
        if (!folder.equals(new Path(staged).getParent())) {
            calls.run(() -> hdfs.mkdirs(folder));
        }
        return rename(staged, target);
    }

    @Override
    public boolean rename(String from, String to) throws IOException {
        try {
            // Unlike the plain rename, this one says why it fails, and never moves a file into a folder of that name.
            calls.run(() -> hdfs.rename(new Path(from), new Path(to), org.apache.hadoop.fs.Options.Rename.NONE));
            return true;
        } catch (org.apache.hadoop.fs.FileAlreadyExistsException e) {
            return false;
        }
    }

    @Override
    public void delete(String path) throws IOException {
        calls.run(() -> hdfs.delete(new Path(path), false));
    }

    @Override
    public byte[] read(String path, int limit) throws IOException {
        return calls.get(() -> {
            try (InputStream in = hdfs.open(new Path(path))) {
                return in.readNBytes(limit);
            }
        });
    }

    @Override
    public void append(String path, byte[] bytes) throws IOException {
        calls.run(() -> {
            try (FSDataOutputStream out =
                    hdfs.appendFile(new Path(path)).syncBlock().build()) {
                out.write(bytes);
            }
        });
    }

    @Override
    public boolean belongsToAnotherUser(String path) throws IOException {
        try {
            return !calls.get(() -> hdfs.getFileStatus(new Path(path)))
                    .getOwner()
                    .equals(user.name());
        } catch (FileNotFoundException e) {
            return false;
        }
    }

    @Override
    public String pathByIdentity(String identity, String seenAt) {
        return identity.matches("\\d+") ? BY_FILE_ID + identity : seenAt;
    }

    /**
     * Recovers the lease. The writer can go on syncing until a DataNode has stopped it, so only a closed file is fenced.
     * Safe mode makes this fail.
     */
    @Override
    public boolean fence(String path) throws IOException {
        boolean closed = !isOpenForWriting(path) || recoverLease(path);
        if (closed) {
            recoveries.remove(path);
        }
        return closed;
    }

    @Override
    public boolean truncate(String path, long length) throws IOException {
        if (!fence(path)) {
            return false;
        }
        Path file = new Path(path);
        boolean isShort = calls.get(() -> hdfs.getFileStatus(file).getLen()) <= length;
        // Another client's truncation shows the new length at once, and reopens the file until the DataNodes have
        // followed.
        if (isShort ? !isOpenForWriting(path) : requestTruncate(file, length)) {
            return true;
        }
        recoveries.put(path, new LeaseRecovery(1, Deadline.in(RECOVERY_TIMEOUT)));
        return false;
    }

    /** Returns false if the DataNodes have yet to truncate the last block. */
    private boolean requestTruncate(Path file, long length) throws IOException {
        try {
            return calls.get(() -> hdfs.truncate(file, length));
        } catch (RemoteException e) {
            if (BUSY.contains(e.getClassName())) {
                return false;
            }
            if (NOT_SUPPORTED.contains(e.getClassName())) {
                throw new IOException(root() + " cannot truncate files, which recovery after a crash needs;"
                        + " use HDFS 2.7 or later, or write Parquet or Avro files");
            }
            throw e.unwrapRemoteException(FileNotFoundException.class);
        }
    }

    private boolean recoverLease(String path) throws IOException {
        LeaseRecovery last = recoveries.get(path);
        if (last != null && !last.retryAt().hasPassed()) {
            return false;
        }
        int attempts = last == null ? 0 : last.attempts();
        Duration backoff = RECOVERY_TIMEOUT.multipliedBy(1L << Math.min(attempts, MAX_BACKOFF_DOUBLINGS));
        recoveries.put(path, new LeaseRecovery(attempts + 1, Deadline.in(backoff)));
        return calls.get(() -> hdfs.recoverLease(new Path(path)));
    }

    /** There is nothing to do, because the NameNode logs each change before it answers. */
    @Override
    public void syncNames() {}

    @Override
    public void close() {
        user.close();
        calls.closeWith(() -> {
            try (hdfs) {
                hdfs.getClient().closeAllFilesBeingWritten(true);
            } catch (IOException e) {
                LOG.debug("The HDFS client did not close cleanly", e);
            }
        });
    }

    static long fileId(FileStatus status) {
        return ((HdfsFileStatus) status).getFileId();
    }
}
