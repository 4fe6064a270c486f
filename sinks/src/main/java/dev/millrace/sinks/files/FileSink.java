package dev.millrace.sinks.files;

import dev.millrace.api.Batch;
import dev.millrace.api.Context;
import dev.millrace.api.sink.Sink;
import dev.millrace.api.sink.SinkContext;
import dev.millrace.api.sink.SinkWriter;
import dev.millrace.storage.Location;
import dev.millrace.storage.Store;
import dev.millrace.storage.StoreOptions;
import dev.millrace.storage.Stores;
import dev.millrace.storage.TruncatingStore;
import java.io.IOException;
import java.time.Clock;
import java.util.List;
import java.util.Optional;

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
                values -> layout.buckets(values).stream()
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
        Markers.State markers = FileRecovery.recover(context, stores);
        TruncatingStore store = stores.open(root);
        try {
            Layout layout = layouts.create(store::absolute, store.allowsColon(), context.clock());
            FileSet files = new FileSet(context, store, layout, markers);
            files.start();
            return content.writer(files, policy);
        } catch (IOException | RuntimeException e) {
            store.close();
            throw e;
        }
    }
}
