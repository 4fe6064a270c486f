package dev.millrace.sinks.files;

import dev.millrace.api.Batch;
import dev.millrace.api.Context;
import dev.millrace.api.Probe;
import dev.millrace.api.sink.Progress;
import dev.millrace.api.sink.Sink;
import dev.millrace.api.sink.SinkContext;
import dev.millrace.api.sink.SinkWriter;
import dev.millrace.api.takeover.Delivery;
import dev.millrace.api.takeover.Predecessor;
import dev.millrace.api.takeover.RecordScope;
import dev.millrace.storage.FencingStore;
import dev.millrace.storage.Location;
import dev.millrace.storage.Store;
import dev.millrace.storage.StoreOptions;
import dev.millrace.storage.Stores;
import dev.millrace.storage.TruncatingStore;
import java.io.IOException;
import java.time.Clock;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * A configured sink that writes rolled files exactly once.
 *
 * @param root the file system, as {@link Location#root()} names it
 */
public record FileSink(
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
        return !content.isTruncatable();
    }

    @Override
    public Optional<String> probe() throws IOException {
        return Stores.probe(
                root, options, offlineLayout(Clock.systemUTC()).baseFolder() + "/", content.isTruncatable());
    }

    @Override
    public List<String> preview(Batch events, Context context) throws IOException {
        Layout layout = offlineLayout(context.clock());
        return content.preview(
                events,
                context,
                values -> layout.partition(values).keySet().stream()
                        .map(bucket -> root + bucket.folder() + "/" + layout.nextName(bucket))
                        .toList());
    }

    /** Makes a layout without connecting to the store, so a relative path stays relative. */
    private Layout offlineLayout(Clock clock) {
        return layouts.create(path -> path.isEmpty() ? "." : path, root.equals(Location.LOCAL), clock);
    }

    @Override
    public SinkWriter open(SinkContext context) throws IOException {
        return open(context, at -> Stores.open(at, options, TruncatingStore.class));
    }

    /** Opens the sink on stores that the caller supplies, such as ones that inject faults. */
    public SinkWriter open(SinkContext context, Store.Opener<TruncatingStore> stores) throws IOException {
        if (context.progress().format().equals(UploadProgress.FORMAT)) {
            new UploadFinisher(options).recover(context);
            context.record(Progress.NONE);
        }
        List<StoredLog> recovered = FileFinisher.recover(context, stores);
        Markers.State markers = context.progress().equals(Progress.NONE)
                ? Markers.State.NONE
                : ProgressFormat.decode(context.progress()).markers();
        TruncatingStore store = stores.open(root);
        try {
            Layout layout = layouts.create(store::absolute, store.allowsColon(), context.clock());
            Optional<String> folder = LogFolders.of(layout.baseFolder(), context.scope());
            if (folder.isPresent()
                    && store instanceof FencingStore fencing
                    && mayRecord(context, fencing, folder.get())) {
                return openSession(context, fencing, layout, folder.get(), markers, recovered);
            }
            FileSet files = new FileSet(context, store, layout, markers, null);
            files.start();
            return content.writer(files, policy);
        } catch (IOException | RuntimeException e) {
            store.close();
            throw e;
        }
    }

    private static boolean mayRecord(SinkContext context, FencingStore store, String folder) throws IOException {
        Optional<String> problem = LogFolders.obstacle(store, folder).map(FileSink::withoutRecords);
        context.degraded(problem.orElse(""));
        return problem.isEmpty();
    }

    private static String withoutRecords(String obstacle) {
        return "it keeps no commit records, because " + obstacle
                + ". If an agent's machine is lost, events may be repeated"
                + " and its files stay unfinished. Let the sink's user own that folder";
    }

    /** The new session carries on the deliveries and markers of the earlier ones, also of those in a former folder. */
    private SinkWriter openSession(
            SinkContext context,
            FencingStore store,
            Layout layout,
            String folder,
            Markers.State markers,
            List<StoredLog> recovered)
            throws IOException {
        OwnSessions own = new OwnSessions(store, folder, context.owner(), context.scheduler(), Losses.of(context));
        List<StoredLog> earlier =
                Stream.concat(recovered.stream(), own.logs().stream()).toList();
        long last =
                earlier.stream().mapToLong(log -> log.session().number()).max().orElse(0);
        List<Delivery> carried =
                earlier.stream().flatMap(log -> log.deliveries().stream()).toList();
        CommitLog log = new CommitLog(store, Session.after(last, folder, context, context.owner()), carried, context);
        try {
            FileSet files = new FileSet(context, store, layout, markers, log);
            for (StoredLog each : own.logs()) {
                files.inheritMarkers(each);
            }
            files.start();
            own.delete();
            return new RecordingWriter(content.writer(files, policy), files, store, log);
        } catch (IOException e) {
            throw log.explain(e);
        }
    }

    @Override
    public Optional<String> recordLocation(RecordScope scope) {
        return LogFolders.of(offlineLayout(Clock.systemUTC()).baseFolder(), scope)
                .filter(any -> Stores.has(root, FencingStore.class))
                .map(folder -> LogFolders.location(root, folder));
    }

    @Override
    public Optional<Degradation> probeRecords(RecordScope scope) throws IOException {
        if (recordLocation(scope).isEmpty()) {
            return Optional.empty();
        }
        try (FencingStore store = Stores.open(root, options.withTimeout(Probe.TIMEOUT), FencingStore.class)) {
            return LogFolders.obstacle(store, logFolder(store, scope))
                    .map(obstacle -> new Degradation(withoutRecords(obstacle), true));
        }
    }

    /** Of the predecessors' locations it reads those under the name of the scope's channel. */
    @Override
    public List<Delivery> audit(RecordScope scope, List<Predecessor> predecessors) throws IOException {
        if (recordLocation(scope).isEmpty()) {
            return List.of();
        }
        try (FencingStore store = Stores.open(root, options, FencingStore.class)) {
            Set<String> folders = new LinkedHashSet<>(List.of(logFolder(store, scope)));
            predecessors.stream()
                    .flatMap(agent -> agent.locations().getOrDefault(scope.channel(), List.of()).stream())
                    .forEach(location -> LogFolders.resolve(location, store).ifPresent(folders::add));
            List<StoredLog> logs = new LogReader(store).read(folders, any -> true);
            return Delivery.merged(logs.stream().flatMap(log -> log.deliveries().stream()));
        }
    }

    private String logFolder(FencingStore store, RecordScope scope) {
        Layout layout = layouts.create(store::absolute, store.allowsColon(), Clock.systemUTC());
        return LogFolders.of(layout.baseFolder(), scope).orElseThrow();
    }
}
