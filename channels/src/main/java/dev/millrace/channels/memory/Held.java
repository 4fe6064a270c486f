package dev.millrace.channels.memory;

import dev.millrace.api.Batch;

/**
 * A batch in a memory channel.
 *
 * @param savedAt the number of its first event in the saved backlog, or -1 if it does not come from there
 */
record Held(String source, Batch batch, long weight, long savedAt) {
    Held(String source, Batch batch, long savedAt) {
        this(source, batch, batch.weight(), savedAt);
    }

    int size() {
        return batch.size();
    }

    /** The weights of adjacent slices add up to that of the whole. */
    Held slice(int from, int to) {
        long share = weight * to / size() - weight * from / size();
        return new Held(source, batch.slice(from, to), share, savedAt < 0 ? -1 : savedAt + from);
    }
}
