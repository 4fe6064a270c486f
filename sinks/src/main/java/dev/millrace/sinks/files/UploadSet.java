package dev.millrace.sinks.files;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.millrace.api.Metric;
import dev.millrace.api.sink.Progress;
import dev.millrace.api.sink.SinkContext;
import dev.millrace.storage.PendingUpload;
import dev.millrace.storage.StoreOptions;
import dev.millrace.storage.Upload;
import dev.millrace.storage.UploadStore;
import dev.millrace.storage.ledger.LedgerSession;
import dev.millrace.storage.ledger.ObjectLedger;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The files that a sink has uploaded, or is uploading, and has not completed yet. Each commit takes all of them. */
final class UploadSet implements SinkFiles {

    /** A key on S3 has at most 1,024 bytes, of which a file's name may take about 300. */
    private static final int MAX_FOLDER_BYTES = 700;

    private final SinkContext context;
    private final UploadStore store;
    private final StoreOptions.Login login;
    private final Layout layout;
    private final Markers markers;
    private final String tag;
    private final String session;

    /** Null if the sink keeps no commit records. */
    private final @Nullable LedgerSession ledger;

    private final List<Upload> begun = new ArrayList<>();
    private UploadProgress prepared;
    private boolean outdated;

    UploadSet(
            SinkContext context,
            UploadStore store,
            StoreOptions.Login login,
            Layout layout,
            Markers.State recovered,
            @Nullable LedgerSession ledger)
            throws IOException {
        this.context = context;
        this.store = store;
        this.login = login;
        this.layout = layout;
        this.ledger = ledger;
        markers = new Markers(layout.partitions().orElse(null), recovered, context);
        tag = UploadProgress.tagOf(ledger == null ? context.owner() : ((ObjectLedger) ledger.store()).path());
        session = ledger == null
                ? HexFormat.of().toHexDigits(context.scheduler().random().nextLong())
                : ledger.id();
        prepared = describe(List.of());
        record();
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
    public Markers markers() {
        return markers;
    }

    @Override
    public boolean canGrow() {
        return false;
    }

    @Override
    public boolean isForbidden(String folder) {
        return layout.headerDepth().isPresent() && folder.getBytes(UTF_8).length > MAX_FOLDER_BYTES;
    }

    @Override
    public OpenFile begin(Layout.Bucket bucket) throws IOException {
        Upload upload = store.upload(
                layout.baseFolder(),
                bucket.folder() + "/" + UploadProgress.fileName(layout.nextName(bucket), tag, session));
        begun.add(upload);
        NewFiles.report(context, store.root(), layout);
        return new OpenFile(upload, Optional.empty());
    }

    @Override
    public Progress prepare() throws IOException {
        List<PendingUpload> uploads = new ArrayList<>();
        for (Upload upload : begun) {
            uploads.add(upload.await());
            context.alive();
        }
        begun.clear();
        markers.advance();
        outdated = false;
        prepared = describe(uploads);
        return ledger == null ? prepared.encode() : ledger.nextCommit().addTo(prepared.encode());
    }

    /** Returns what the commit that was prepared last leaves to publish. */
    Progress toPublish() {
        return prepared.encodeForHeirs();
    }

    @Override
    public void publish() throws IOException {
        int count = prepared.uploads().size();
        if (count > 0) {
            new UploadRecovery(store, Losses.of(context)).complete(prepared.uploads());
            context.counter(Metric.CONNECTIONS_CLOSED).inc(count);
            // Readers may now take the files away, and recovery must not report that as a loss.
            prepared = describe(List.of());
            record();
        }
        outdated = markers.mark(store, List.of(), path -> store.create(path).close()) || (count > 0 && ledger != null);
    }

    /** Takes on the markers that another session has not written. */
    void inherit(Markers.State others) throws IOException {
        for (Map.Entry<String, Long> marker : others.unmarked().entrySet()) {
            if (marker.getKey().startsWith(layout.baseFolder() + "/")
                    && markers.inherit(store, marker.getKey(), marker.getValue())) {
                outdated = true;
                prepared = describe(List.of());
                record();
            }
        }
    }

    @Override
    public boolean wantsCommit() {
        return begun.isEmpty() && (outdated || markers.wantsCommit());
    }

    private UploadProgress describe(List<PendingUpload> uploads) {
        return new UploadProgress(store.root(), login, layout.baseFolder(), tag, uploads, markers.state());
    }

    private void record() throws IOException {
        context.record(ledger == null ? prepared.encode() : ledger.lastCommit().addTo(prepared.encode()));
    }

    @Override
    public void close() throws IOException {
        store.close();
    }
}
