package dev.millrace.tables;

import static java.util.Objects.requireNonNull;

import dev.millrace.api.Context;
import dev.millrace.api.load.Compression;
import dev.millrace.api.load.Formatter;
import dev.millrace.api.page.PageWriter;
import dev.millrace.storage.Workers;
import java.io.IOException;
import java.io.OutputStream;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Writes rows into one open file for each partition, and begins another when that is full. The partitions are encoded in
 * parallel into memory, and only the calling thread touches the files. A file is created when it has enough bytes, so many small
 * partitions cost neither descriptors nor the buffers of a stream. Not thread-safe.
 *
 * @param <K> identifies a partition
 */
public final class PartitionedWriter<K> {
    /** Encoded bytes are passed on to their file once there are this many. */
    private static final int SPOOL_BYTES = 1 << 20;

    /** About what the buffers of an open file, and of its HDFS stream, take. */
    private static final long STREAM_WEIGHT = 128 << 10;

    /** However large the heap, a sink's open files hold no more than this together, or that much each if they are many. */
    private static final long USEFUL_BYTES = 64 << 20;

    private static final long USEFUL_BYTES_PER_FILE = 4 << 20;

    /** Each task of a load that runs may hold this much in the open files of its partitions. */
    public static final long TASK_BUDGET =
            Math.min(1 << 30, Runtime.getRuntime().maxMemory() / 4 / Workers.CORES);

    /** Creates the files. */
    public interface Destination<K> {
        /** Is told of the partitions that are about to get files. */
        default void announce(Collection<K> partitions) throws IOException {}

        /** Creates the next file of a partition. Closing the stream ends the file. */
        OutputStream create(K partition) throws IOException;
    }

    /** The size at which a file is full. It may exceed that in bytes by one page's rows. Zero turns a limit off. */
    public record Limits(long bytes, long rows) {}

    private final Formatter.Format format;
    private final Compression encoders;
    private final Limits limits;
    private final Destination<K> destination;
    private final Map<K, Partition> partitions = new LinkedHashMap<>();
    private long weight;
    private boolean hasFilledFile;

    public PartitionedWriter(Formatter.Format format, Compression encoders, Limits limits, Destination<K> destination) {
        this.format = format;
        this.encoders = encoders;
        this.limits = limits;
        this.destination = destination;
    }

    /** Returns how many bytes so many open files of a sink may take. */
    public static long sinkBudget(Context context, int openFiles) {
        return Math.min(
                context.memory().available() / 4 * 3, Math.max(USEFUL_BYTES, openFiles * USEFUL_BYTES_PER_FILE));
    }

    /** Returns the partitions that have had rows since the last {@link #finish}. */
    public Set<K> partitions() {
        return Collections.unmodifiableSet(partitions.keySet());
    }

    /** Whether a file has reached a limit since the last {@link #finish}. */
    public boolean hasFilledFile() {
        return hasFilledFile;
    }

    /** Returns about how many bytes of heap the open files take. */
    public long weight() {
        return weight;
    }

    /** Adds rows to their partitions. The pages of each partition must be in order, and are not kept. */
    public void write(Map<K, List<Selection>> rows) throws IOException {
        List<Partition> written = rows.keySet().stream()
                .map(key -> partitions.computeIfAbsent(key, Partition::new))
                .toList();
        Workers.forEach(written.size(), index -> {
            Partition partition = written.get(index);
            for (Selection selection : requireNonNull(rows.get(partition.key))) {
                partition.add(selection);
            }
        });
        drain(written, SPOOL_BYTES);
    }

    /**
     * Frees memory if the open files take more than a budget, by writing out what the largest ones hold.
     *
     * @return false if that leaves too little room, so that the files should be finished
     */
    public boolean fitInto(long budget) throws IOException {
        if (weight <= budget) {
            return true;
        }
        List<Partition> largest = new ArrayList<>();
        long left = weight;
        for (Partition partition : partitions.values().stream()
                .sorted(Comparator.comparingLong((Partition each) -> -each.weight))
                .toList()) {
            if (left > budget / 2 && partition.weight > 2 * STREAM_WEIGHT) {
                largest.add(partition);
                left -= partition.weight;
            }
        }
        Workers.forEach(largest.size(), index -> largest.get(index).flush());
        drain(largest, 1);
        return weight <= budget / 4 * 3;
    }

    /** Ends all files. Later rows begin new ones. */
    public void finish() throws IOException {
        List<Partition> all = List.copyOf(partitions.values());
        Workers.forEach(all.size(), index -> all.get(index).endFile());
        drain(all, 1);
        partitions.clear();
        hasFilledFile = false;
    }

    /** Writes out the files that have ended, and the open ones that hold at least that many bytes. */
    private void drain(List<Partition> changed, int atLeast) throws IOException {
        destination.announce(changed.stream()
                .filter(partition -> partition.hasBytes(atLeast))
                .map(partition -> partition.key)
                .toList());
        for (Partition partition : changed) {
            hasFilledFile |= !partition.ended.isEmpty();
            weight -= partition.weight;
            partition.drain(atLeast);
            weight += partition.weight;
        }
    }

    private final class Partition {
        final K key;
        final Deque<OpenFile> ended = new ArrayDeque<>();

        @Nullable
        OpenFile open;

        long weight;

        Partition(K key) {
            this.key = key;
        }

        void add(Selection selection) throws IOException {
            for (int from = 0, to; from < selection.size(); from = to) {
                OpenFile file = open != null ? open : new OpenFile();
                open = file;
                to = limits.rows() == 0
                        ? selection.size()
                        : (int) Math.min(selection.size(), from + limits.rows() - file.rows);
                file.pages.encode(selection.page(from, to)).write();
                file.rows += to - from;
                if (file.rows == limits.rows()
                        || (limits.bytes() > 0 && file.spool.total() + file.pages.pending() >= limits.bytes())) {
                    endFile();
                }
            }
        }

        void flush() throws IOException {
            if (open != null) {
                open.pages.flush();
            }
        }

        void endFile() throws IOException {
            OpenFile file = open;
            if (file != null) {
                file.pages.finish();
                ended.add(file);
                open = null;
            }
        }

        boolean hasBytes(int atLeast) {
            return !ended.isEmpty() || (open != null && open.spool.size() >= atLeast);
        }

        void drain(int atLeast) throws IOException {
            for (OpenFile file; (file = ended.pollFirst()) != null; ) {
                file.drain(key).close();
            }
            OpenFile file = open;
            if (file != null && file.spool.size() >= atLeast) {
                file.drain(key);
            }
            weight =
                    file == null ? 0 : file.pages.weight() + file.spool.size() + (file.out == null ? 0 : STREAM_WEIGHT);
        }
    }

    private final class OpenFile {
        final Spool spool = new Spool();
        final PageWriter pages;

        @Nullable
        OutputStream out;

        long rows;

        OpenFile() throws IOException {
            pages = format.open(spool, encoders);
        }

        OutputStream drain(K partition) throws IOException {
            OutputStream stream = out != null ? out : destination.create(partition);
            out = stream;
            spool.drainTo(stream);
            return stream;
        }
    }
}
