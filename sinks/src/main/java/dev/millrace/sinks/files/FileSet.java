package dev.millrace.sinks.files;

import static java.util.Objects.requireNonNull;

import dev.millrace.api.Failures;
import dev.millrace.api.Metric;
import dev.millrace.api.sink.Progress;
import dev.millrace.api.sink.SinkContext;
import dev.millrace.api.takeover.FencedException;
import dev.millrace.storage.Store;
import dev.millrace.storage.TruncatingStore;
import dev.millrace.storage.commit.FileCommitter;
import dev.millrace.storage.commit.GrowingFile;
import dev.millrace.storage.commit.TruncatingCommitter;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A sink's unpublished files. It drives the {@link FileCommitter} from the sink's commits, and keeps the stored progress
 * ahead of the file system: a folder is announced before a file is staged in it, and a name before a file gets it.
 *
 * <p>A file gets its in-use name at its first commit, and its final name at the first commit after it is closed. It leaves
 * the progress as soon as it is published, so a listed file that {@link FileRecovery} cannot find has been lost.
 */
public final class FileSet implements SinkFiles {

    private static final Logger LOG = LoggerFactory.getLogger(FileSet.class);

    /** The names that are announced for a file, or will be by the next commit. */
    private record Naming(Layout.Bucket bucket, FileName name, String inUse) {}

    private final SinkContext context;
    private final TruncatingStore store;
    private final Layout layout;
    private final Markers markers;
    private final ForbiddenFolders forbidden;
    private final String hiddenPrefix;
    private final TruncatingCommitter committer;

    /** Null if the sink keeps no commit records. */
    private final @Nullable CommitLog log;

    /** The open files, and the closed ones that wait for a commit, oldest first. */
    private final Map<GrowingFile, Naming> unpublished = new LinkedHashMap<>();

    private FileProgress stored;

    /** Whether the stored progress lists folders or markers that are no longer needed. */
    private boolean outdated;

    FileSet(
            SinkContext context,
            TruncatingStore store,
            Layout layout,
            Markers.State recovered,
            @Nullable CommitLog log) {
        this.log = log;
        this.context = context;
        this.store = store;
        this.layout = layout;
        this.markers = new Markers(layout.partitions().orElse(null), recovered, context);
        this.forbidden = new ForbiddenFolders(context, store, layout);
        this.hiddenPrefix = log == null ? Store.HIDDEN + context.owner() + "-" : log.session.hiddenPrefix();
        this.committer = new TruncatingCommitter(store, hiddenPrefix);
        this.stored = describe();
    }

    /** Replaces the recovered progress with this run's, and writes the markers that were due at the crash. */
    void start() throws IOException {
        record(describe());
        publish();
    }

    @Override
    public SinkContext context() {
        return context;
    }

    @Override
    public Layout layout() {
        return layout;
    }

    @Override
    public boolean canGrow() {
        return true;
    }

    @Override
    public Markers markers() {
        return markers;
    }

    @Override
    public void announce(Collection<Layout.Bucket> buckets) throws IOException {
        List<String> folders = buckets.stream().map(Layout.Bucket::folder).toList();
        if (!stored.folders().containsAll(folders)) {
            record(stored.withFolders(folders));
        }
    }

    @Override
    public boolean isForbidden(String folder) throws IOException {
        return forbidden.isForbidden(folder);
    }

    /** Permissions are looked up only after a failure. */
    @Override
    public Optional<OpenFile> beginIfPermitted(Layout.Bucket bucket) throws IOException {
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

    @Override
    public OpenFile begin(Layout.Bucket bucket) throws IOException {
        announce(List.of(bucket));
        if (log != null) {
            log.checkBeforeStaging();
        }
        GrowingFile file;
        try {
            file = committer.stageGrowing(bucket.folder());
        } catch (IOException e) {
            return begin(new Layout.Bucket(avoidFileInPath(bucket.folder()).orElseThrow(() -> e), bucket.stem()));
        }
        unpublished.put(file, nextNaming(bucket, file));
        NewFiles.report(context, store.root(), layout);
        return new OpenFile(file.asStream(), Optional.of(file));
    }

    /** Picks a file's next final name. A file that has left its hidden name keeps the in-use name that it has. */
    private Naming nextNaming(Layout.Bucket bucket, GrowingFile file) {
        FileName name = layout.nextName(bucket);
        boolean isHidden = file.path().equals(file.hidden());
        return new Naming(bucket, name, isHidden ? bucket.folder() + "/" + layout.inUseName(name) : file.path());
    }

    /**
     * A header may give a folder the name of an existing file. This returns the path with an underscore after that name, so
     * that the flow goes on, or nothing if no file is in the way.
     */
    private Optional<String> avoidFileInPath(String folder) {
        try {
            for (int slash = layout.baseFolder().length(); slash < folder.length(); ) {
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

    @Override
    public Progress prepare() throws IOException {
        store.syncNames();
        for (GrowingFile file : unpublished.keySet()) {
            file.verifyIfChanged();
        }
        forbidden.forget();
        markers.advance();
        outdated = false;
        stored = describe();
        return log == null ? ProgressFormat.encode(stored) : ProgressFormat.encode(stored, log.prepare(stored));
    }

    /** Open files get their in-use names, and closed ones their final names. */
    @Override
    public void publish() throws IOException {
        for (GrowingFile file : unpublished.keySet()) {
            file.committed(taken -> announcedPath(file, taken > 0));
        }
        int before = unpublished.size();
        boolean published = unpublished.keySet().removeIf(GrowingFile::isClosed);
        context.counter(Metric.CONNECTIONS_CLOSED).inc(before - unpublished.size());
        if (published) {
            // Readers may now take the published files away, and recovery must not report that as a loss.
            store.syncNames();
            record(stored.withFiles(describe().files()));
        }
        outdated = markers.mark(
                        store,
                        unpublished.keySet().stream().map(GrowingFile::hidden).toList(),
                        path -> store.create(path).close())
                || published;
    }

    /** The in-use path of an open file, or the final path of a closed one. If the last was taken, it announces another. */
    private String announcedPath(GrowingFile file, boolean lastWasTaken) throws IOException {
        Naming naming = requireNonNull(unpublished.get(file));
        if (lastWasTaken) {
            naming = nextNaming(naming.bucket(), file);
            unpublished.replace(file, naming);
            record(describe());
        }
        return file.isClosed() ? naming.bucket().folder() + "/" + naming.name() : naming.inUse();
    }

    /** Takes on the markers that a retired session has not written. The next commit stores them. */
    void inheritMarkers(StoredLog retired) throws IOException {
        for (Map.Entry<String, Long> marker :
                retired.progress().markers().unmarked().entrySet()) {
            if (retired.session().covers(marker.getKey())) {
                outdated |= markers.inherit(store, marker.getKey(), marker.getValue());
            }
        }
    }

    /** Stores the inherited markers now. The sink must have no uncommitted events. */
    void recordMarkers() throws IOException {
        record(stored.withMarkers(markers.state()));
    }

    @Override
    public boolean wantsCommit() {
        return outdated || markers.wantsCommit();
    }

    @Override
    public void close() throws IOException {
        try (store) {
            if (unpublished.keySet().stream().anyMatch(GrowingFile::isDisturbed)) {
                unpublished.keySet().forEach(this::rollBackIfMoved);
            }
            for (GrowingFile file : unpublished.keySet()) {
                file.abandon();
            }
        }
    }

    private void rollBackIfMoved(GrowingFile file) {
        try {
            if (file.isMoved()) {
                // An heir moves a file only after it has fenced the log, so this order rules out that it was an heir.
                if (log != null) {
                    log.checkUnfenced();
                }
                file.rollBack();
            }
            context.alive();
        } catch (IOException e) {
            if (log != null && log.explain(e) instanceof FencedException) {
                return;
            }
            LOG.warn(
                    "If {} was moved, it may end in events that are also written to another file: {}",
                    store.root() + file.path(),
                    Failures.describe(e));
        }
    }

    private void record(FileProgress progress) throws IOException {
        stored = progress;
        if (log == null) {
            context.record(ProgressFormat.encode(progress));
        } else {
            log.announce(progress);
            context.record(ProgressFormat.encode(progress, log.position()));
        }
    }

    private FileProgress describe() {
        List<FileProgress.Entry> files = new ArrayList<>();
        unpublished.forEach((file, naming) -> files.add(
                new FileProgress.Entry(naming.bucket().folder(), file.describe(naming.inUse()), naming.name())));
        Set<String> folders = files.stream().map(FileProgress.Entry::folder).collect(Collectors.toSet());
        return new FileProgress(store.root(), store.login(), hiddenPrefix, folders, files, markers.state());
    }
}
