package dev.millrace.sinks.files;

import dev.millrace.api.sink.Progress;
import dev.millrace.api.sink.SinkContext;
import dev.millrace.storage.Location;
import dev.millrace.storage.Store;
import java.io.Closeable;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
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
 * folder, and is only ever renamed to a listed name.
 */
public final class FileSet implements Closeable {
    private static final Logger LOG = LoggerFactory.getLogger(FileSet.class);

    private final SinkContext context;
    private final Store store;
    private final Layout layout;
    private final Markers markers;
    private final String hiddenPrefix;

    /** Open files and closed ones that wait for a commit, oldest first. */
    private final List<StagedFile> unpublished = new ArrayList<>();

    private FileProgress stored;
    private boolean begun;
    private boolean outdated;
    private long nextHidden = ThreadLocalRandom.current().nextLong();

    private FileSet(SinkContext context, Store store, Layout layout) {
        this.context = context;
        this.store = store;
        this.layout = layout;
        this.markers = new Markers(layout.partitions(), FileProgress.markersOf(context.progress()), context);
        this.hiddenPrefix = Store.HIDDEN + context.owner() + "-";
        this.stored = describe();
    }

    /** Recovers from the context's progress, and opens the file system of a {@link Location#root()}. */
    public static FileSet open(SinkContext context, String root, Store.Opener stores, Function<Store, Layout> layout)
            throws IOException {
        FileRecovery.recover(context.progress(), stores);
        Store store = stores.open(root);
        try {
            FileSet files = new FileSet(context, store, layout.apply(store));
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

    public StagedFile begin(Layout.Bucket bucket) throws IOException {
        announce(List.of(bucket.folder()));
        String hidden = hiddenPrefix + Long.toHexString(nextHidden++);
        StagedFile file;
        try {
            file = new StagedFile(bucket, hidden, store.create(bucket.folder() + "/" + hidden), layout);
        } catch (IOException e) {
            return begin(new Layout.Bucket(detour(bucket.folder()).orElseThrow(() -> e), bucket.stem()));
        }
        unpublished.add(file);
        if (!begun) {
            begun = true;
            LOG.info("Sink {} writes its files under {}{}/", context.name(), store.root(), layout.top());
        }
        context.counter("ConnectionCreatedCount").inc();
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
        markers.advance();
        outdated = false;
        stored = describe();
        return stored.encode();
    }

    /** Follows the commit. */
    public void publish() throws IOException {
        for (StagedFile file : unpublished) {
            while (!file.reveal(store)) {
                file.pickAnotherName(layout);
                stored = describe();
                context.record(stored.encode());
            }
        }
        int before = unpublished.size();
        unpublished.removeIf(StagedFile::isClosed);
        context.counter("ConnectionClosedCount").inc(before - unpublished.size());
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
            for (StagedFile file : unpublished) {
                file.abandon();
            }
        }
    }

    private FileProgress describe() {
        List<FileProgress.Committed> files =
                unpublished.stream().map(StagedFile::describe).toList();
        Set<String> folders = files.stream().map(FileProgress.Committed::folder).collect(Collectors.toSet());
        return new FileProgress(store.root(), store.login(), hiddenPrefix, folders, files, markers.state());
    }
}
