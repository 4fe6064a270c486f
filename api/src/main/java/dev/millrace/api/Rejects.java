package dev.millrace.api;

import java.io.IOException;
import java.util.BitSet;
import java.util.LinkedHashMap;
import java.util.Map;

/** Groups the bad events of a batch by reason, so that writing their dead letters costs one sync for each reason. */
public final class Rejects {
    private final Batch batch;
    private final Map<String, BitSet> byReason = new LinkedHashMap<>();

    public Rejects(Batch batch) {
        this.batch = batch;
    }

    /** The reason is one sentence, without event data. */
    public void add(int event, String reason) {
        byReason.computeIfAbsent(reason, any -> new BitSet()).set(event);
    }

    /** Returns the indexes of the events that are to become dead letters. */
    public BitSet events() {
        BitSet all = new BitSet();
        byReason.values().forEach(all::or);
        return all;
    }

    public void deadLetter(Context context) throws IOException {
        for (Map.Entry<String, BitSet> group : byReason.entrySet()) {
            context.deadLetter(batch.filter(group.getValue()::get), group.getKey());
        }
        byReason.clear();
    }
}
