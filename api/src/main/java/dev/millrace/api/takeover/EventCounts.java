package dev.millrace.api.takeover;

import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * How many events of a lineage were written, and how many became dead letters. Each sink of each owner has a share that
 * only it raises, so copies can be merged any number of times without counting an event twice.
 *
 * @param folded the sum of the shares of all epochs up to its own, which keeps the value small
 */
public record EventCounts(Share folded, List<Share> shares) {
    /** The events that one sink committed in one epoch. */
    public record Share(long epoch, String sink, long written, long deadLetters) {}

    public static final EventCounts NONE = new EventCounts(new Share(-1, "", 0, 0), List.of());

    /** A former owner may still deliver what retention has removed. That is counted for this many epochs. */
    private static final int OPEN_EPOCHS = 8;

    public long written() {
        return folded.written + shares.stream().mapToLong(Share::written).sum();
    }

    public long deadLetters() {
        return folded.deadLetters
                + shares.stream().mapToLong(Share::deadLetters).sum();
    }

    /** Adds to the share that has the same epoch and sink. */
    public EventCounts plus(Share more) {
        Share raised = shares.stream()
                .filter(share -> share.epoch == more.epoch && share.sink.equals(more.sink))
                .reduce(more, EventCounts::sum);
        return merge(new EventCounts(folded, List.of(raised)));
    }

    public EventCounts merge(EventCounts other) {
        Comparator<Share> size = Comparator.comparingLong(share -> share.written + share.deadLetters);
        Share base = Comparator.comparingLong(Share::epoch).thenComparing(size).compare(folded, other.folded) >= 0
                ? folded
                : other.folded;
        Map<Share, Share> largest =
                new TreeMap<>(Comparator.comparingLong(Share::epoch).thenComparing(Share::sink));
        Stream.concat(shares.stream(), other.shares.stream())
                .filter(share -> share.epoch > base.epoch)
                .forEach(share -> largest.merge(share, share, (a, b) -> size.compare(a, b) >= 0 ? a : b));
        List<Share> open = new ArrayList<>(largest.values());
        Share sum = base;
        while (!open.isEmpty() && open.get(0).epoch <= open.get(open.size() - 1).epoch - OPEN_EPOCHS) {
            sum = sum(sum, open.remove(0));
        }
        return new EventCounts(sum, List.copyOf(open));
    }

    private static Share sum(Share first, Share second) {
        return new Share(
                second.epoch, first.sink, first.written + second.written, first.deadLetters + second.deadLetters);
    }

    void write(DataOutput out) throws IOException {
        out.writeInt(shares.size());
        for (Share share : Stream.concat(Stream.of(folded), shares.stream()).toList()) {
            out.writeLong(share.epoch);
            out.writeUTF(share.sink);
            out.writeLong(share.written);
            out.writeLong(share.deadLetters);
        }
    }

    static EventCounts read(DataInput in) throws IOException {
        List<Share> all = new ArrayList<>();
        for (int left = in.readInt(); left >= 0; left--) {
            all.add(new Share(in.readLong(), in.readUTF(), in.readLong(), in.readLong()));
        }
        return new EventCounts(all.remove(0), List.copyOf(all));
    }
}
