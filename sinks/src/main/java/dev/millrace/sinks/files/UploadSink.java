package dev.millrace.sinks.files;

import dev.millrace.api.Batch;
import dev.millrace.api.Context;
import dev.millrace.api.Probe;
import dev.millrace.api.Scheduler;
import dev.millrace.api.sink.Sink;
import dev.millrace.api.sink.SinkContext;
import dev.millrace.api.sink.SinkWriter;
import dev.millrace.api.takeover.Delivery;
import dev.millrace.api.takeover.Predecessor;
import dev.millrace.api.takeover.RecordScope;
import dev.millrace.storage.ObjectStore;
import dev.millrace.storage.StoreOptions;
import dev.millrace.storage.Stores;
import dev.millrace.storage.TruncatingStore;
import dev.millrace.storage.UploadStore;
import dev.millrace.storage.ledger.LedgerSession;
import java.io.IOException;
import java.time.Clock;
import java.util.List;
import java.util.Optional;
import java.util.function.UnaryOperator;

/** A configured sink that writes rolled files exactly once to a store that takes only whole ones, such as S3. */
public record UploadSink(
        String root,
        StoreOptions options,
        Layout.Factory layouts,
        Content content,
        RollPolicy policy,
        int batchSize,
        List<String> advice)
        implements Sink {
    @Override
    public boolean isExactlyOnce() {
        return true;
    }

    @Override
    public boolean defersCommits() {
        return true;
    }

    /** Flume runs such configs, with the same risk. */
    @Override
    public boolean acceptsVolatileEvents() {
        return content.isTruncatable();
    }

    /** Like Hadoop, it takes several slashes for one. */
    private Layout layout(UnaryOperator<String> absolute, Clock clock) {
        return layouts.create(path -> absolute.apply(path).replaceAll("/+", "/"), false, clock);
    }

    private Layout offlineLayout(Clock clock) {
        return layout(path -> "/" + path, clock);
    }

    @Override
    public Optional<String> probe() throws IOException {
        try (UploadStore store = Stores.open(root, options.withTimeout(Probe.TIMEOUT), UploadStore.class)) {
            String base = layout(store::absolute, Clock.systemUTC()).baseFolder();
            store.checkWritable(base);
            return Optional.of("can write in " + store.root() + base);
        }
    }

    @Override
    public List<String> preview(Batch events, Context context) throws IOException {
        Layout layout = offlineLayout(context.clock());
        String tag = UploadProgress.tagOf(context.agentId());
        return content.preview(
                events,
                context,
                values -> layout.partition(values).keySet().stream()
                        .map(bucket -> root + bucket.folder() + "/"
                                + UploadProgress.fileName(layout.nextName(bucket), tag, tag + tag))
                        .toList());
    }

    @Override
    public SinkWriter open(SinkContext context) throws IOException {
        Markers.State markers = Markers.State.NONE;
        if (context.progress().format().equals(UploadProgress.FORMAT)) {
            markers = new UploadFinisher(options).recover(context);
        } else {
            FileFinisher.recover(context, at -> Stores.open(at, options, TruncatingStore.class));
        }
        UploadStore store = Stores.open(root, options, UploadStore.class);
        try {
            Layout layout = layout(store::absolute, context.clock());
            Optional<String> folder = LogFolders.of(layout.baseFolder(), context.scope());
            if (folder.isPresent()
                    && store instanceof ObjectStore objects
                    && mayRecord(context, objects, folder.get())) {
                LedgerSession session =
                        new LedgerSession(UploadRecovery.ledgerIn(objects, folder.get(), context.scheduler()), context);
                UploadSet files = new UploadSet(context, store, options.login(), layout, markers, session);
                return new LedgerWriter(content.writer(files, policy), files, objects, session, policy);
            }
            return content.writer(new UploadSet(context, store, options.login(), layout, markers, null), policy);
        } catch (IOException | RuntimeException e) {
            store.close();
            throw e;
        }
    }

    private boolean mayRecord(SinkContext context, ObjectStore store, String folder) throws IOException {
        boolean checks = store.checksConditions(folder);
        context.degraded(checks ? "" : withoutRecords());
        return checks;
    }

    private String withoutRecords() {
        return "it keeps no commit records, because the server of " + root
                + " ignores If-Match. If an agent's machine is lost,"
                + " events may be repeated and its uploads stay unfinished. Upgrade that server";
    }

    private Optional<String> ledgerFolder(RecordScope scope) {
        return LogFolders.of(offlineLayout(Clock.systemUTC()).baseFolder(), scope)
                .filter(any -> Stores.has(root, ObjectStore.class));
    }

    @Override
    public Optional<String> recordLocation(RecordScope scope) {
        return ledgerFolder(scope).map(folder -> LogFolders.location(root, folder));
    }

    @Override
    public Optional<Degradation> probeRecords(RecordScope scope) throws IOException {
        try (ObjectStore store = Stores.open(root, options.withTimeout(Probe.TIMEOUT), ObjectStore.class)) {
            return store.checksConditions(ledgerFolder(scope).orElseThrow())
                    ? Optional.empty()
                    : Optional.of(new Degradation(withoutRecords(), true));
        }
    }

    @Override
    public List<Delivery> audit(RecordScope scope, List<Predecessor> predecessors) throws IOException {
        Optional<String> folder = ledgerFolder(scope);
        if (folder.isEmpty()) {
            return List.of();
        }
        try (ObjectStore store = Stores.open(root, options, ObjectStore.class)) {
            return LedgerSession.audit(
                    UploadRecovery.ledgerIn(store, folder.get(), Scheduler.system()),
                    scope.channel(),
                    predecessors,
                    location -> UploadRecovery.ledgerAt(store, location, Scheduler.system()));
        }
    }
}
