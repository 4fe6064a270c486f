package dev.millrace.sources.taildir;

import dev.millrace.api.Batch;
import dev.millrace.api.HeaderValues;
import dev.millrace.sources.lines.Lines;
import java.util.Arrays;
import java.util.Optional;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The events of a plain log: its lines, which a {@link Multiline} rule may join. */
final class TextEvents implements WholeEvents {
    private final Lines lines;
    private final HeaderValues offsets;

    /** The first line of each event, or null if each line is one. */
    private final int @Nullable [] firstLines;

    /**
     * Leaves out the lines of a last event that may go on.
     *
     * @param base the buffer's offset in the stream
     */
    TextEvents(Lines lines, long base, Optional<Multiline> multiline, Ending ending) {
        this.lines = lines;
        HeaderValues lineOffsets = lines.offsets(base);
        int[] first = multiline.map(rule -> rule.firstLines(lines.toBatch(0))).orElse(null);
        if (first != null && first.length > 0 && ending == Ending.NOTHING) {
            lines.keepFirst(first[first.length - 1]);
            first = Arrays.copyOf(first, first.length - 1);
        }
        firstLines = first;
        offsets = first == null
                ? lineOffsets
                : HeaderValues.ofNumbers(
                        IntStream.of(first).mapToLong(lineOffsets::number).toArray());
    }

    @Override
    public int end() {
        return lines.count() == 0 ? 0 : lines.end();
    }

    @Override
    public HeaderValues offsets() {
        return offsets;
    }

    @Override
    public Batch toBatch(long arrival) {
        lines.dropCarriageReturns();
        return (firstLines == null ? lines : lines.joinedAt(firstLines)).toBatch(arrival);
    }
}
