package dev.millrace.sinks.files;

import dev.millrace.api.sink.SinkContext;
import dev.millrace.storage.StagingStore;
import dev.millrace.storage.Store;
import java.io.IOException;
import java.util.HashSet;
import java.util.List;
import java.util.OptionalInt;
import java.util.Set;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Tells a folder that one event's header wrongly names from a destination that is misconfigured as a whole. The event
 * becomes a dead letter, whereas the destination is retried for ever.
 *
 * <p>A folder is forbidden if a header helps to name it, the file system denies permission to write there, and another
 * value of the header would work: the sink may write in the folder above the first header, or in one of its subfolders.
 * No other failure counts.
 */
final class ForbiddenFolders {
    private static final Logger LOG = LoggerFactory.getLogger(ForbiddenFolders.class);

    /** Bounds the calls that each retry makes to a destination where nothing is writable. */
    private static final int MAX_SUBFOLDERS = 100;

    private final SinkContext context;
    private final StagingStore store;
    private final String base;
    private final OptionalInt headerDepth;
    private final Set<String> known = new HashSet<>();
    private boolean logged;

    ForbiddenFolders(SinkContext context, StagingStore store, Layout layout) {
        this.context = context;
        this.store = store;
        this.base = layout.baseFolder();
        this.headerDepth = layout.headerDepth();
    }

    /** Asks the file system, unless the folder is {@linkplain #isKnown known} or the path has no header. */
    boolean isForbidden(String folder) throws IOException {
        if (isKnown(folder)) {
            return true;
        }
        if (headerDepth.isEmpty() || store.mayWriteIn(folder) || !hasWritablePlace(aboveHeaders(folder))) {
            return false;
        }
        if (!logged) {
            logged = true;
            LOG.warn(
                    "Sink {} may not write in {}{}; events whose headers name such a folder become dead letters",
                    context.name(),
                    store.root(),
                    folder);
        }
        known.add(folder);
        return true;
    }

    /** Whether the folder was found to be forbidden since the last {@link #forget}. */
    boolean isKnown(String folder) {
        return known.contains(folder);
    }

    /** Clears the cache of forbidden folders, so that a change of permissions takes effect. */
    void forget() {
        known.clear();
    }

    /** The part of a folder's path above the first level that a header names. */
    private String aboveHeaders(String folder) {
        int end = base.length();
        for (int depth = 0; depth < headerDepth.getAsInt() && end < folder.length(); depth++) {
            end = (folder + "/").indexOf('/', end + 1);
        }
        return folder.substring(0, end) + "/";
    }

    private boolean hasWritablePlace(String folder) throws IOException {
        if (store.mayWriteIn(folder)) {
            return true;
        }
        List<Store.Child> subfolders = store.children(folder).stream()
                .filter(Store.Child::isFolder)
                .limit(MAX_SUBFOLDERS)
                .toList();
        for (Store.Child subfolder : subfolders) {
            if (store.mayWriteIn(folder + subfolder.name())) {
                return true;
            }
        }
        return false;
    }
}
