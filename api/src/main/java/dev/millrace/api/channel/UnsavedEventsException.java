package dev.millrace.api.channel;

import dev.millrace.api.Batch;
import dev.millrace.api.Numbers;
import java.io.IOException;
import java.util.List;

/** A closing channel could not store events that exist nowhere else. The caller has the last chance to keep them. */
public final class UnsavedEventsException extends IOException {
    private final transient List<Batch> batches;

    public UnsavedEventsException(List<Batch> batches, IOException cause) {
        super(Numbers.count(batches.stream().mapToLong(Batch::size).sum(), "event") + " could not be saved", cause);
        this.batches = List.copyOf(batches);
    }

    public List<Batch> batches() {
        return batches;
    }
}
