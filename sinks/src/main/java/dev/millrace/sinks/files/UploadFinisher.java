package dev.millrace.sinks.files;

import dev.millrace.api.Scheduler;
import dev.millrace.api.config.ComponentType;
import dev.millrace.api.sink.Finisher;
import dev.millrace.api.sink.Progress;
import dev.millrace.api.sink.SinkContext;
import dev.millrace.storage.ObjectStore;
import dev.millrace.storage.StoreOptions;
import dev.millrace.storage.Stores;
import dev.millrace.storage.UploadStore;
import dev.millrace.storage.ledger.LedgerPosition;
import dev.millrace.storage.ledger.ObjectLedger;
import java.io.IOException;
import java.util.List;
import java.util.Optional;

/** Finishes the uploads of a sink's earlier writer. The stored progress alone decides where, so the sink's path may have changed. */
public final class UploadFinisher implements Finisher {
    public static final ComponentType<Finisher> TYPE = new ComponentType<>(
            Finisher.class,
            List.of(UploadProgress.FORMAT),
            "Finishes the uploads of an hdfs sink.",
            List.of(),
            settings -> new UploadFinisher(StoreOptions.DEFAULT));

    private final StoreOptions options;

    UploadFinisher(StoreOptions options) {
        this.options = options;
    }

    /** Recovers a sink that is about to open, and returns the markers that it had yet to write. */
    Markers.State recover(SinkContext context) throws IOException {
        Optional<Progress> inDoubt = context.inDoubt();
        context.resolve(inDoubt.isPresent() && tookEffect(inDoubt.get(), context.scheduler()));
        UploadProgress last = UploadProgress.decode(context.progress());
        finish(context.progress(), context.scheduler(), Losses.of(context));
        // Dropping the uploads from the progress keeps the next recovery from counting a loss again.
        context.record(new UploadProgress(last.root(), last.login(), last.base(), last.tag(), List.of(), last.markers())
                .encode());
        return last.markers();
    }

    @Override
    public boolean tookEffect(Progress inDoubt, Scheduler scheduler) throws IOException {
        UploadProgress prepared = UploadProgress.decode(inDoubt);
        LedgerPosition position = LedgerPosition.of(inDoubt).orElseThrow();
        try (UploadStore store = open(prepared)) {
            Optional<Boolean> recorded = position.settle(ledger(store, position, scheduler));
            // Heirs complete a session's uploads before the ledger forgets it.
            return recorded.isPresent()
                    ? recorded.get()
                    : !prepared.uploads().isEmpty()
                            && store.isCompleted(prepared.uploads().get(0));
        }
    }

    @Override
    public void finish(Progress progress, Scheduler scheduler) throws IOException {
        finish(progress, scheduler, Losses.onlyLogged());
    }

    private void finish(Progress stored, Scheduler scheduler, Losses losses) throws IOException {
        UploadProgress progress = UploadProgress.decode(stored);
        Optional<LedgerPosition> position = LedgerPosition.of(stored);
        try (UploadStore store = open(progress)) {
            UploadRecovery recovery = new UploadRecovery(store, losses);
            if (position.isEmpty()) {
                recovery.complete(progress.uploads());
                recovery.abort(store.unfinished(progress.base()), progress.tag(), any -> true);
                return;
            }
            ObjectLedger ledger = ledger(store, position.get(), scheduler);
            if (position.get().settle(ledger).isEmpty()) {
                // The ledger may have been deleted. If instead heirs have finished these, readers may have taken them.
                recovery.tryComplete(progress.uploads());
            }
            // The channel's progress has the markers of this session too.
            recovery.finishOnly(ledger, position.get().session());
        }
    }

    private static ObjectLedger ledger(UploadStore store, LedgerPosition position, Scheduler scheduler) {
        return (ObjectLedger) UploadRecovery.ledgerAt((ObjectStore) store, position.location(), scheduler)
                .orElseThrow();
    }

    private UploadStore open(UploadProgress progress) throws IOException {
        return Stores.open(
                progress.root(), new StoreOptions(options.callTimeout(), progress.login()), UploadStore.class);
    }
}
