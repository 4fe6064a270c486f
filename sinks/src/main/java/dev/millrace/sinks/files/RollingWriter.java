package dev.millrace.sinks.files;

import static java.util.Objects.requireNonNull;

import dev.millrace.api.Batch;
import dev.millrace.api.Column;
import dev.millrace.api.sink.Progress;
import dev.millrace.api.sink.Serializer;
import dev.millrace.api.sink.SinkContext;
import dev.millrace.api.sink.SinkWriter;
import dev.millrace.storage.Location;
import dev.millrace.storage.Store;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Writes events into rolled files so that {@link FileRecovery} can always return to the last commit.
 *
 * <p>The rule: nothing is done that the stored progress does not announce. A file begins under a hidden name in a
 * listed folder, and is only ever renamed to a listed name.
 */
public final class RollingWriter implements SinkWriter {
    private static final Logger LOG = LoggerFactory.getLogger(RollingWriter.class);

    /** The events that share an open file. */
    private record Key(Layout.Bucket bucket, @Nullable String kind) {}

    private final SinkContext context;
    private final Store store;
    private final Layout layout;
    private final Serializer serializer;
    private final RollPolicy policy;
    private final String hiddenPrefix;

    /** Least recently used first. */
    private final Map<Key, OutputFile> open = new LinkedHashMap<>(16, 0.75f, true);

    /** Open files and closed ones that wait for a commit, oldest first. */
    private final List<OutputFile> unpublished = new ArrayList<>();

    private FileProgress stored;
    private boolean begun;
    private long nextHidden = ThreadLocalRandom.current().nextLong();
    private long nextDue = Long.MAX_VALUE;

    private RollingWriter(SinkContext context, Store store, Layout layout, Serializer serializer, RollPolicy policy) {
        this.context = context;
        this.store = store;
        this.layout = layout;
        this.serializer = serializer;
        this.policy = policy;
        this.hiddenPrefix = Store.HIDDEN + context.owner() + "-";
        this.stored = describe();
    }

    /** Recovers from the context's progress, and starts writing to the file system of a {@link Location#root()}. */
    public static SinkWriter open(
            SinkContext context,
            String root,
            Store.Opener stores,
            Function<Store, Layout> layout,
            Serializer serializer,
            RollPolicy policy)
            throws IOException {
        FileRecovery.recover(context.progress(), stores);
        context.record(Progress.NONE);
        Store store = stores.open(root);
        try {
            return new RollingWriter(context, store, layout.apply(store), serializer, policy);
        } catch (RuntimeException e) {
            store.close();
            throw e;
        }
    }

    @Override
    public void write(Batch events) throws IOException {
        long now = context.clock().millis();
        Batch batch = serializer.screen(events, context);
        Column kinds = serializer.kinds(batch);
        for (int from = 0; from < batch.size(); ) {
            int to = layout.run(batch, from);
            while (from < to) {
                Key key = new Key(layout.bucket(), kinds.text(from));
                OutputFile file = open.get(key);
                if (file == null) {
                    file = begin(key);
                }
                from = file.write(batch, from, endOfKind(kinds, from, to), policy, now);
                nextDue = Math.min(nextDue, file.dueAt(policy));
                if (file.isFull(policy)) {
                    roll(key);
                }
            }
        }
    }

    private static int endOfKind(Column kinds, int from, int to) {
        int end = kinds.isShared() ? to : from + 1;
        while (end < to && Objects.equals(kinds.text(end), kinds.text(from))) {
            end++;
        }
        return end;
    }

    private OutputFile begin(Key key) throws IOException {
        Layout.Bucket bucket = key.bucket();
        if (open.size() >= policy.maxOpenFiles()) {
            roll(open.keySet().iterator().next());
        }
        if (!stored.folders().contains(bucket.folder())) {
            stored = stored.withFolder(bucket.folder());
            context.record(stored.encode());
        }
        String hidden = hiddenPrefix + Long.toHexString(nextHidden++);
        OutputFile file = new OutputFile(
                bucket, hidden, store.create(bucket.folder() + "/" + hidden), serializer, layout, context);
        open.put(key, file);
        unpublished.add(file);
        if (!begun) {
            begun = true;
            LOG.info("Sink {} writes its files under {}{}/", context.name(), store.root(), layout.top());
        }
        context.counter("ConnectionCreatedCount").inc();
        return file;
    }

    private void roll(Key key) throws IOException {
        requireNonNull(open.remove(key)).close();
        context.counter("ConnectionClosedCount").inc();
        nextDue = 0;
    }

    @Override
    public Progress prepare() throws IOException {
        long now = context.clock().millis();
        rollIf(file -> file.dueAt(policy) <= now);
        nextDue = Long.MAX_VALUE;
        for (OutputFile file : open.values()) {
            file.sync();
            nextDue = Math.min(nextDue, file.dueAt(policy));
        }
        context.level("OpenFileCount", open.size());
        store.syncNames();
        stored = describe();
        return stored.encode();
    }

    @Override
    public void publish() throws IOException {
        for (OutputFile file : unpublished) {
            while (!file.reveal(store)) {
                file.pickAnotherName(layout);
                stored = describe();
                context.record(stored.encode());
            }
        }
        if (unpublished.removeIf(OutputFile::isClosed)) {
            // One more commit drops the published files from the progress.
            nextDue = 0;
        }
    }

    @Override
    public boolean wantsCommit() {
        return nextDue <= context.clock().millis();
    }

    @Override
    public void finish() throws IOException {
        rollIf(file -> true);
    }

    @Override
    public void close() throws IOException {
        try (store) {
            for (OutputFile file : unpublished) {
                file.abandon();
            }
        }
    }

    private void rollIf(Predicate<OutputFile> due) throws IOException {
        for (Key key : open.entrySet().stream()
                .filter(entry -> due.test(entry.getValue()))
                .map(Map.Entry::getKey)
                .toList()) {
            roll(key);
        }
    }

    private FileProgress describe() {
        List<FileProgress.Committed> files =
                unpublished.stream().map(OutputFile::describe).toList();
        Set<String> folders = files.stream().map(FileProgress.Committed::folder).collect(Collectors.toSet());
        return new FileProgress(store.root(), store.login(), hiddenPrefix, folders, files);
    }
}
