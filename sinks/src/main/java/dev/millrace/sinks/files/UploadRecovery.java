package dev.millrace.sinks.files;

import dev.millrace.api.Scheduler;
import dev.millrace.api.sink.Progress;
import dev.millrace.storage.ObjectStore;
import dev.millrace.storage.PendingUpload;
import dev.millrace.storage.Requests;
import dev.millrace.storage.Store;
import dev.millrace.storage.UploadStore;
import dev.millrace.storage.ledger.LedgerEntry;
import dev.millrace.storage.ledger.LedgerStore;
import dev.millrace.storage.ledger.ObjectLedger;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Completes committed uploads, and aborts those that can no longer be committed. Several agents may do so at once. */
record UploadRecovery(UploadStore store, Losses losses) {
    private static final String LEDGER = "/ledger";

    /** Returns the ledger in a folder that {@link LogFolders} has named. */
    static ObjectLedger ledgerIn(ObjectStore store, String folder, Scheduler scheduler) {
        return new ObjectLedger(store, folder + LEDGER, LogFolders.location(store.root(), folder), scheduler);
    }

    /** Finds the ledger at a predecessor's location, if that is in this bucket. */
    static Optional<LedgerStore> ledgerAt(ObjectStore store, String location, Scheduler scheduler) {
        return LogFolders.resolve(location, store)
                .filter(any -> location.startsWith(store.root() + "/"))
                .map(folder -> ledgerIn(store, folder, scheduler));
    }

    /** Completes uploads, and reports each that has gone as a loss. */
    void complete(List<PendingUpload> uploads) throws IOException {
        for (PendingUpload gone : tryComplete(uploads)) {
            losses.add(store.root() + gone.path(), gone.length(), "aborted, deleted or moved");
        }
    }

    /** Completes uploads, and returns those that have gone. */
    List<PendingUpload> tryComplete(List<PendingUpload> uploads) throws IOException {
        try (Requests requests = new Requests()) {
            List<UploadStore.Outcome> outcomes = requests.map(uploads, upload -> store.complete(upload, false));
            if (outcomes.contains(UploadStore.Outcome.TAKEN)) {
                throw new IOException("something else has made " + store.root()
                        + uploads.get(outcomes.indexOf(UploadStore.Outcome.TAKEN))
                                .path() + ", which is the name of a committed file; move it away");
            }
            return IntStream.range(0, uploads.size())
                    .filter(index -> outcomes.get(index) == UploadStore.Outcome.MISSING)
                    .mapToObj(uploads::get)
                    .toList();
        }
    }

    /** Aborts those of some uploads whose names have a tag, and a session that has ended. */
    void abort(List<UploadStore.Unfinished> uploads, String tag, Predicate<String> hasEnded) throws IOException {
        try (Requests requests = new Requests()) {
            requests.forEach(
                    uploads.stream()
                            .filter(upload -> UploadProgress.sessionOf(upload.name(), tag)
                                    .filter(hasEnded)
                                    .isPresent())
                            .toList(),
                    store::abort);
        }
    }

    /** Finishes the fenced sessions of a ledger. Their unwritten markers go to an heir, before the ledger forgets them. */
    void finish(ObjectLedger ledger, Requests.Action<Markers.State> heir) throws IOException {
        finish(ledger, ledger.read().fenced(), heir);
    }

    /** Finishes one session if it is fenced, and drops its markers. */
    void finishOnly(ObjectLedger ledger, String session) throws IOException {
        finish(
                ledger,
                ledger.read().fenced().stream()
                        .filter(entry -> entry.session().equals(session))
                        .toList(),
                markers -> {});
    }

    private void finish(ObjectLedger ledger, List<LedgerEntry> fenced, Requests.Action<Markers.State> heir)
            throws IOException {
        String base = ledger.path().substring(0, ledger.path().lastIndexOf("/" + Store.RECORDS + "/"));

        for (LedgerEntry entry : fenced) {
            if (!entry.progress().equals(Progress.NONE)) {
                UploadProgress left = UploadProgress.decode(entry.progress());
                complete(left.uploads());
                heir.apply(left.markers());
            }
        }
        // A session joins before it uploads, so the ledger must be read after the listing.
        List<UploadStore.Unfinished> unfinished = store.unfinished(base);
        Set<String> needed = ledger.read().entries().stream()
                .filter(entry -> entry.state() != LedgerEntry.State.FINISHED && !fenced.contains(entry))
                .map(LedgerEntry::session)
                .collect(Collectors.toSet());
        abort(unfinished, UploadProgress.tagOf(ledger.path()), session -> !needed.contains(session));
        if (!fenced.isEmpty()) {
            ledger.update(present -> present.finished(fenced));
        }
    }
}
