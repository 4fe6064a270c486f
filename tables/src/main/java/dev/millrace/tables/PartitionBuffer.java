package dev.millrace.tables;

import dev.millrace.api.page.Page;
import dev.millrace.api.page.PageWriter;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntPredicate;

/**
 * Holds pages, and the rows of each partition, until they are written. An open partition thus costs a list of row
 * numbers, and not the buffers of a Parquet writer and of an HDFS stream. Not thread-safe.
 *
 * @param <K> identifies a partition
 */
public final class PartitionBuffer<K> {
    /** About how many bytes a page takes for each column, besides its values. */
    private static final int COLUMN_WEIGHT = 160;

    private final List<Page> pages = new ArrayList<>();
    private final Map<K, Rows> partitions = new LinkedHashMap<>();
    private long weight;

    /** Makes this the current page. Its rows belong to no partition until they are assigned. */
    public void add(Page page) {
        pages.add(page);
        weight += page.weight() + (long) COLUMN_WEIGHT * page.columns().size();
    }

    /** Adds the rows {@code [from, to)} of the current page to a partition, and returns all rows of that partition. */
    public Rows assign(K partition, int from, int to) {
        Rows rows = partitions.computeIfAbsent(partition, any -> new Rows());
        for (int row = from; row < to; row++) {
            rows.add(row);
        }
        return rows;
    }

    /** Takes rows of the current page out of their partitions again. */
    public void unassign(IntPredicate unwanted) {
        partitions.values().forEach(rows -> rows.removeIf(unwanted));
        partitions.values().removeIf(rows -> rows.size == 0);
    }

    /** The partitions that have rows, in the order of their first ones. */
    public Map<K, Rows> partitions() {
        return partitions;
    }

    public boolean hasPages() {
        return !pages.isEmpty();
    }

    /** About how many bytes of heap the pages take. */
    public long weight() {
        return weight;
    }

    public void clear() {
        partitions.clear();
        pages.clear();
        weight = 0;
    }

    /** The rows of one partition, each as the index of its page and its index there. */
    public final class Rows {
        private int[] pageIndexes = new int[16];
        private int[] rowIndexes = new int[16];
        private int size;
        private long inputBytes;

        public int size() {
            return size;
        }

        /** How many bytes the rows had before they were parsed. */
        public long inputBytes() {
            return inputBytes;
        }

        /** Writes the rows {@code [from, to)} as one whole file. */
        public void write(int from, int to, PageWriter file) throws IOException {
            for (int first = from, end = from; first < to; first = end) {
                while (end < to && pageIndexes[end] == pageIndexes[first]) {
                    end++;
                }
                Page page = pages.get(pageIndexes[first]);
                file.encode(page.pick(Arrays.copyOfRange(rowIndexes, first, end)))
                        .write();
            }
            file.finish();
        }

        private void add(int row) {
            if (size == rowIndexes.length) {
                pageIndexes = Arrays.copyOf(pageIndexes, size * 2);
                rowIndexes = Arrays.copyOf(rowIndexes, size * 2);
            }
            int current = pages.size() - 1;
            pageIndexes[size] = current;
            rowIndexes[size++] = row;
            inputBytes += pages.get(current).length(row);
        }

        private void removeIf(IntPredicate unwanted) {
            int kept = size;
            while (kept > 0 && pageIndexes[kept - 1] == pages.size() - 1) {
                kept--;
            }
            for (int i = kept; i < size; i++) {
                if (!unwanted.test(rowIndexes[i])) {
                    rowIndexes[kept++] = rowIndexes[i];
                }
            }
            size = kept;
        }
    }
}
