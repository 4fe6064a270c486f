package dev.millrace.sinks.files;

import dev.millrace.api.Failures;
import dev.millrace.api.Metric;
import dev.millrace.api.sink.Progress;
import dev.millrace.api.sink.SinkContext;
import dev.millrace.storage.Location;
import dev.millrace.storage.Store;
import dev.millrace.storage.TruncatingStore;
import java.io.Closeable;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A sink's unpublished files, kept so that {@link FileRecovery} can always return to the last commit.
 *
 * <p>The rule: nothing is done that the stored progress does not announce. A file begins under a hidden name in a listed
 * folder, and is only ever renamed to a listed name. A commit counts a file's new bytes as delivered only after the file
 * was seen under that name. A file leaves the progress as soon as it is published, so a listed file that recovery cannot
 * find has been lost.
 */
public final class FileSet implements Closeable {
    /** The reason for the dead letter of an event whose folder {@link #isForbidden}. */
    public static final String FORBIDDEN = "the sink may not write in the folder that the event's headers name";

    private static final Logger LOG = LoggerFactory.getLogger(FileSet.class);

    private final SinkContext context;
    private final TruncatingStore store;
    private final Layout layout;
    private final Markers markers;
    private final ForbiddenFolders forbidden;
    private final String hiddenPrefix;

    /** Open files and closed ones that wait for a commit, oldest first. */
    private final List<StagedFile> unpublished = new ArrayList<>();

    private FileProgress stored;
    private boolean begun;
    private boolean outdated;
    private long nextHidden = ThreadLocalRandom.current().nextLong();

    private FileSet(SinkContext context, TruncatingStore store, Layout layout, OptionalInt headerDepth) {
        this.context = context;
        this.store = store;
        this.layout = layout;
        this.markers = new Markers(layout.partitions(), FileProgress.markersOf(context.progress()), context);
        this.forbidden = new ForbiddenFolders(context, store, layout.top(), headerDepth);
        this.hiddenPrefix = Store.HIDDEN + context.owner() + "-";
        this.stored = describe();
    }

    /**
     * Recovers from the context's progress, and opens the file system of a {@link Location#root()}.
     *
     * @param headerDepth the number of folders between the layout's top and the first one that a header names, if any
     */
    public static FileSet open(
            SinkContext context,
            String root,
            Store.Opener<TruncatingStore> stores,
            Function<TruncatingStore, Layout> layout,
            OptionalInt headerDepth)
            throws IOException {
        FileRecovery.recover(context, stores);
        TruncatingStore store = stores.open(root);
        try {
            FileSet files = new FileSet(context, store, layout.apply(store), headerDepth);
            context.record(files.stored.encode());
            files.publish();
            return files;
        } catch (IOException | RuntimeException e) {
            store.close();
            throw e;
        }
    }

    public SinkContext context() {
        return context;
    }

    public Layout layout() {
        return layout;
    }

    public Markers markers() {
        return markers;
    }

    /** Announces folders ahead of their files, which then need no record each. */
    public void announce(Collection<String> folders) throws IOException {
        if (!stored.folders().containsAll(folders)) {
            stored = stored.withFolders(folders);
            context.record(stored.encode());
        }
    }

    boolean isAnnounced(String folder) {
        return stored.folders().contains(folder);
    }

    /** Whether events for this folder must become dead letters, by the rule of {@link ForbiddenFolders}. */
    public boolean isForbidden(String folder) throws IOException {
        return forbidden.isForbidden(folder);
    }

    /** Begins a file unless its folder is forbidden. Permissions are looked up only after a failure. */
    Optional<StagedFile> beginIfPermitted(Layout.Bucket bucket) throws IOException {
        try {
            return forbidden.isKnown(bucket.folder()) ? Optional.empty() : Optional.of(begin(bucket));
        } catch (IOException e) {
            try {
                if (isForbidden(bucket.folder())) {
                    return Optional.empty();
                }
            } catch (IOException unknown) {
                e.addSuppressed(unknown);
            }
            throw e;
        }
    }

    public StagedFile begin(Layout.Bucket bucket) throws IOException {
        announce(List.of(bucket.folder()));
        String hidden = hiddenPrefix + Long.toHexString(nextHidden++);
        StagedFile file;
        try {
            file = new StagedFile(store, bucket, hidden, store.create(bucket.folder() + "/" + hidden), layout);
        } catch (IOException e) {
            return begin(new Layout.Bucket(detour(bucket.folder()).orElseThrow(() -> e), bucket.stem()));
        }
        unpublished.add(file);
        if (!begun) {
            begun = true;
            LOG.info("Sink {} writes its files under {}{}/", context.name(), store.root(), layout.top());
        }
        context.counter(Metric.CONNECTIONS_CREATED).inc();
        return file;
    }

    /** A header may give a folder the name of a file that is there. That folder gets an underscore, so that the flow goes on. */
    private Optional<String> detour(String folder) {
        try {
            for (int slash = layout.top().length(); slash < folder.length(); ) {
                int end = (folder + "/").indexOf('/', slash + 1);
                String name = folder.substring(slash + 1, end);
                if (store.children(folder.substring(0, slash + 1)).stream()
                        .anyMatch(child -> child.name().equals(name) && !child.isFolder())) {
                    return Optional.of(folder.substring(0, end) + "_" + folder.substring(end));
                }
                slash = end;
            }
        } catch (IOException e) {
            LOG.debug("Cannot look for a file in the way of {}", folder, e);
        }
        return Optional.empty();
    }

    /** The progress to commit, once every file is synced or closed. */
    public Progress prepare() throws IOException {
        store.syncNames();
        for (StagedFile file : unpublished) {
            if (file.hasChanged()) {
                file.verify();
            }
        }
        forbidden.forget();
        markers.advance();
        outdated = false;
        stored = describe();
        return stored.encode();
    }

    /** Follows the commit. */
    public void publish() throws IOException {
        for (StagedFile file : unpublished) {
            file.markCommitted();
            while (!file.reveal()) {
                file.pickAnotherName(layout);
                stored = describe();
                context.record(stored.encode());
            }
        }
        int before = unpublished.size();
        unpublished.removeIf(StagedFile::isClosed);
        context.counter(Metric.CONNECTIONS_CLOSED).inc(before - unpublished.size());
        if (unpublished.size() < before) {
            // Readers may now take the published files away, and recovery must not report that as a loss.
            store.syncNames();
            stored = stored.withFiles(describe().files());
            context.record(stored.encode());
        }
        boolean marked = markers.mark(store, unpublished);
        outdated = marked || unpublished.size() < before;
    }

    /** Whether a commit would shorten the progress, or let a marker be written. */
    public boolean wantsCommit() {
        return outdated || markers.wantsCommit();
    }

    @Override
    public void close() throws IOException {
        try (store) {
            if (unpublished.stream().anyMatch(StagedFile::isDisturbed)) {
                unpublished.forEach(this::rollBackIfMoved);
            }
            for (StagedFile file : unpublished) {
                file.abandon();
            }
        }
    }

    private void rollBackIfMoved(StagedFile file) {
        try {
            file.rollBackIfMoved();
            context.alive();
        } catch (IOException e) {
            LOG.warn(
                    "If {} was moved, it may end in events that are also written to another file: {}",
                    file.location(),
                    Failures.describe(e));
        }
    }

    private FileProgress describe() {
        List<FileProgress.Committed> files =
                unpublished.stream().map(StagedFile::describe).toList();
        Set<String> folders = files.stream().map(FileProgress.Committed::folder).collect(Collectors.toSet());
        return new FileProgress(store.root(), store.login(), hiddenPrefix, folders, files, markers.state());
    }
}
