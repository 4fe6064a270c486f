package dev.millrace.storage.hadoop;

import dev.millrace.api.Deadline;
import dev.millrace.api.Scheduler;
import dev.millrace.api.TimedCalls;
import dev.millrace.storage.Store;
import dev.millrace.storage.TruncatableFile;
import java.io.IOException;
import java.time.Duration;
import org.apache.hadoop.fs.FSDataOutputStream;

/** A file that is being written on HDFS. */
final class HadoopFile extends TruncatableFile {
    private static final Duration POLL = Duration.ofMillis(100);

    private final HadoopStore store;
    private final TimedCalls calls;
    private final String identity;
    private final FSDataOutputStream out;
    private long length;

    HadoopFile(HadoopStore store, TimedCalls calls, String identity, FSDataOutputStream out) {
        this.store = store;
        this.calls = calls;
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

    /** The NameNode's length of an open file lags behind, but the lease keeps other writers out. */
    @Override
    public boolean matches(Store.Entry entry) {
        return entry.identity().equals(identity);
    }

    @Override
    public void rollBack(long committed, byte[] trailer) throws IOException {
        String path = store.pathByIdentity(identity, "");
        if (store.find(path).isEmpty()) {
            return;
        }
        close(); // This succeeds only while the lease is ours, so the id cannot lead to another's file.
        Deadline deadline = Deadline.in(HadoopStore.RECOVERY_TIMEOUT);
        while (!store.truncate(path, committed) && trailer.length > 0) {
            if (deadline.hasPassed()) {
                throw new IOException("the DataNodes did not truncate the file in time");
            }
            Scheduler.system().sleep(POLL);
        }
        if (trailer.length > 0) {
            store.append(path, trailer);
        }
    }

    /** There is nothing to do, because closing the store aborts the stream. */
    @Override
    public void abandon() {}

    /** Closing ends the last block, which makes the DataNodes sync it. */
    @Override
    public void close() throws IOException {
        calls.run(out::close);
    }
}
