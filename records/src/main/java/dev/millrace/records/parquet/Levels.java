package dev.millrace.records.parquet;

import dev.millrace.api.page.Bytes;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** The definition or repetition levels of a page that is being filled. It keeps none while all are the highest. */
final class Levels {
    private final int max;
    private int[] levels = {};
    private int count;
    private boolean isUniform = true;

    Levels(int max) {
        this.max = max;
    }

    /** Adds some levels. Null stands for that many of the highest. */
    void add(int @Nullable [] more, int size) {
        if (more != null || !isUniform) {
            if (count + size > levels.length) {
                levels = Arrays.copyOf(levels, Math.max(levels.length * 2, count + size));
            }
            Arrays.fill(levels, isUniform ? 0 : count, more == null ? count + size : count, max);
            isUniform = false;
        }
        if (more != null) {
            System.arraycopy(more, 0, levels, count, size);
        }
        count += size;
    }

    /** Returns about how many bytes of heap it takes. */
    long weight() {
        return (long) levels.length * Integer.BYTES;
    }

    /** Appends the levels with their length before them, and begins the next page. */
    void endPage(Bytes out) {
        int start = out.extend(Integer.BYTES);
        if (isUniform) {
            RleEncoder.writeRun(max, count, RleEncoder.bitWidth(max), out);
        } else {
            RleEncoder.write(levels, count, RleEncoder.bitWidth(max), out);
        }
        LittleEndian.putInt(out.data(), start, out.size() - start - Integer.BYTES);
        count = 0;
        isUniform = true;
    }
}
