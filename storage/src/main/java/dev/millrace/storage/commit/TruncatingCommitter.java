package dev.millrace.storage.commit;

import dev.millrace.api.Deadline;
import dev.millrace.api.Scheduler;
import dev.millrace.storage.Store;
import dev.millrace.storage.TruncatingStore;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.Iterator;
import java.util.List;
import java.util.Map;

/** Adds to the committer what {@link GrowingFile}s need, on a store that can truncate. */
public final class TruncatingCommitter extends FileCommitter {
    private static final Duration TRUNCATE_POLL = Duration.ofMillis(100);
    private static final Duration TRUNCATE_TIMEOUT = Duration.ofMinutes(2);

    private final TruncatingStore store;

    public TruncatingCommitter(TruncatingStore store, String hiddenPrefix) {
        super(store, hiddenPrefix);
        this.store = store;
    }

    /** Works like {@link #stage}, for a file that may be committed while it is open. */
    public GrowingFile stageGrowing(String folder) throws IOException {
        String hidden = nextHiddenPath(folder);
        return new GrowingFile(store, hidden, store.create(hidden));
    }

    /**
     * Truncates staged files to their committed lengths, and appends their trailers. The files are truncated side by side,
     * because HDFS takes a DataNode heartbeat or two for each.
     *
     * @return the length that remains of each file that something else has made shorter than it was at the commit
     */
    public Map<LocatedFile, Long> truncate(List<LocatedFile> staged, Scheduler scheduler) throws IOException {
        Deadline deadline = scheduler.deadline(TRUNCATE_TIMEOUT);
        List<LocatedFile> waiting = new ArrayList<>(staged);
        while (!tryTruncate(waiting)) {
            if (deadline.hasPassed()) {
                throw new IOException(
                        store.root() + waiting.get(0).path() + " is still being recovered; are its DataNodes up?");
            }
            scheduler.sleep(TRUNCATE_POLL);
        }
        Map<LocatedFile, Long> tooShort = new HashMap<>();
        for (LocatedFile each : staged) {
            long length = store.find(each.path()).map(Store.Entry::length).orElse(0L);
            if (length < each.file().length()) {
                tooShort.put(each, length);
            } else if (!each.file().trailer().isEmpty()) {
                store.append(each.path(), HexFormat.of().parseHex(each.file().trailer()));
            }
        }
        return tooShort;
    }

    /** Removes from the list each file whose truncation is complete, and says whether that was all of them. */
    private boolean tryTruncate(List<LocatedFile> waiting) throws IOException {
        for (Iterator<LocatedFile> files = waiting.iterator(); files.hasNext(); ) {
            LocatedFile each = files.next();
            if (store.truncate(each.path(), each.file().length())) {
                files.remove();
            }
        }
        return waiting.isEmpty();
    }
}
