package dev.millrace.channels;

import static org.assertj.core.api.Assertions.assertThat;

import dev.millrace.api.OffsetRanges;
import java.util.BitSet;
import java.util.List;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import net.jqwik.api.constraints.Size;

class OffsetRangesTest {
    @Property(seed = "5477", tries = 300)
    void agreesWithABitSet(@ForAll @Size(max = 25) List<@IntRange(max = 999) Integer> additions) {
        OffsetRanges ranges = new OffsetRanges(5);
        BitSet model = new BitSet();
        model.set(0, 5);
        for (int addition : additions) {
            ranges.add(addition / 10, addition / 10 + addition % 10);
            model.set(addition / 10, addition / 10 + addition % 10);
        }

        assertThat(ranges.low()).isEqualTo(model.nextClearBit(0));
        assertThat(ranges.end()).isEqualTo(model.length());
        for (int offset = 0; offset < 120; offset++) {
            int missing = model.nextClearBit(offset);
            assertThat(ranges.countMissing(offset, offset + 20))
                    .isEqualTo(20 - model.get(offset, offset + 20).cardinality());
            assertThat(ranges.nextMissing(offset)).isEqualTo(missing);
            assertThat(ranges.nextPresent(missing))
                    .isEqualTo(model.nextSetBit(missing) < 0 ? Long.MAX_VALUE : model.nextSetBit(missing));
        }
    }
}
