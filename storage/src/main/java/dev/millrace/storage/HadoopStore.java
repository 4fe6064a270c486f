package dev.millrace.storage;

import dev.millrace.api.Deadline;
import dev.millrace.api.TimedCalls;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FSDataOutputStream;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.hdfs.DFSOutputStream;
import org.apache.hadoop.hdfs.DistributedFileSystem;
import org.apache.hadoop.hdfs.HdfsConfiguration;
import org.apache.hadoop.hdfs.protocol.HdfsFileStatus;
import org.apache.hadoop.security.AccessControlException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** HDFS, through a client of its own, with a time limit on every call. */
final class HadoopStore implements Store {
    private static final Logger LOG = LoggerFactory.getLogger(HadoopStore.class);

    /**
     * Several DataNode heartbeats. Asking for a lease recovery while one is pending makes the NameNode drop other
     * files' recoveries too.
     */
    private static final Duration RECOVERY_PATIENCE = Duration.ofSeconds(12);

    private static final int MAX_PATIENCE_DOUBLINGS = 4;

    private record Recovery(int attempts, Deadline retryAt) {}

    private final DistributedFileSystem hdfs;
    private final TimedCalls calls;
    private final HadoopUser user;
    private final HadoopOptions.Login login;
    private final Map<String, Recovery> recoveries = new HashMap<>();

    private HadoopStore(DistributedFileSystem hdfs, TimedCalls calls, HadoopUser user, HadoopOptions.Login login) {
        this.user = user;
        this.login = login;
        this.hdfs = hdfs;
        this.calls = calls;
    }

    static String defaultRoot() throws IOException {
        String uri = new Configuration().getTrimmed("fs.defaultFS", "file:///");
        try {
            return Location.parse(uri).root();
        } catch (IllegalArgumentException e) {
            throw new IOException("fs.defaultFS in core-site.xml cannot be used", e);
        }
    }

    static Store open(String root, HadoopOptions options) throws IOException {
        Configuration conf = new HdfsConfiguration();
        // Hadoop's shutdown hook would close the client while the agent is still draining.
        conf.setBoolean("fs.automatic.close", false);
        // A close waits for the last block's report, which takes a few milliseconds and not the default 400.
        prefer(conf, "dfs.client.block.write.locateFollowingBlock.initial.delay.ms", "10");
        prefer(conf, "dfs.client.block.write.locateFollowingBlock.retries", "10");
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

    /** Sets a key unless the site's files do. */
    private static void prefer(Configuration conf, String key, String value) {
        String[] sources = conf.getPropertySources(key);
        if (sources == null || sources[0].endsWith("-default.xml")) {
            conf.set(key, value);
        }
    }

    @Override
    public HadoopOptions.Login login() {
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
    public NewFile create(String path) throws IOException {
        return calls.get(() -> {
            // Replicated even in an erasure-coded folder, whose files can be neither synced nor cut.
            FSDataOutputStream out = hdfs.createFile(new Path(path))
                    .overwrite(false)
                    .replicate()
                    .recursive()
                    .build();
            long id = out.getWrappedStream() instanceof DFSOutputStream plain
                    ? plain.getFileId()
                    : fileId(hdfs.getFileStatus(new Path(path)));
            return new HadoopFile(Long.toString(id), out);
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
    public List<String> list(String folder) throws IOException {
        return children(folder).stream().map(Child::name).toList();
    }

    @Override
    public List<Child> children(String folder) throws IOException {
        try {
            return Stream.of(calls.get(() -> hdfs.listStatus(new Path(folder))))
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
            // This is how the name node says that a file is on the way.
            if (String.valueOf(e.getMessage()).contains("is not a directory")) {
                return List.of();
            }
            throw e;
        }
    }

    @Override
    public InputStream openToRead(String path) throws IOException {
        return calls.get(() -> hdfs.open(new Path(path)));
    }

    @Override
    public void checkWritable(String folder) throws IOException {
        calls.run(() -> hdfs.access(new Path(folder), org.apache.hadoop.fs.permission.FsAction.WRITE_EXECUTE));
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
            try (FSDataOutputStream out = hdfs.append(new Path(path))) {
                out.write(bytes);
                out.hsync();
            }
        });
    }

    @Override
    public boolean cut(String path, long length) throws IOException {
        Path file = new Path(path);
        if (!calls.get(() -> hdfs.isFileClosed(file)) && !recoverLease(path)) {
            return false;
        }
        if (calls.get(() -> hdfs.getFileStatus(file).getLen() <= length || hdfs.truncate(file, length))) {
            recoveries.remove(path);
            return true;
        }
        recoveries.put(path, new Recovery(1, Deadline.in(RECOVERY_PATIENCE)));
        return false;
    }

    private boolean recoverLease(String path) throws IOException {
        Recovery last = recoveries.get(path);
        if (last != null && !last.retryAt().hasPassed()) {
            return false;
        }
        int attempts = last == null ? 0 : last.attempts();
        Duration patience = RECOVERY_PATIENCE.multipliedBy(1L << Math.min(attempts, MAX_PATIENCE_DOUBLINGS));
        recoveries.put(path, new Recovery(attempts + 1, Deadline.in(patience)));
        return calls.get(() -> hdfs.recoverLease(new Path(path)));
    }

    /** The NameNode logs each change before it answers. */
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

    private static long fileId(FileStatus status) {
        return ((HdfsFileStatus) status).getFileId();
    }

    private final class HadoopFile extends NewFile {
        private final String identity;
        private final FSDataOutputStream out;
        private long length;

        HadoopFile(String identity, FSDataOutputStream out) {
            this.identity = identity;
            this.out = out;
        }

        @Override
        public String identity() {
            return identity;
        }

        @Override
        public long length() {
            return length;
        }

        @Override
        public void write(byte[] bytes, int from, int count) throws IOException {
            calls.run(() -> out.write(bytes, from, count));
            length += count;
        }

        @Override
        public void sync() throws IOException {
            calls.run(out::hsync);
        }

        /** Closing the store aborts the stream. */
        @Override
        public void abandon() {}

        @Override
        public void close() throws IOException {
            sync();
            calls.run(out::close);
        }
    }
}
