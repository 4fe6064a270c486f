package dev.millrace.storage.ledger;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.millrace.api.Scheduler;
import dev.millrace.storage.ObjectStore;
import java.io.IOException;
import java.time.Duration;
import java.util.Optional;

/** A ledger that is one object. */
public record ObjectLedger(ObjectStore store, String path, String location, Scheduler scheduler)
        implements LedgerStore {
    private static final int MAX_ATTEMPTS = 50;
    private static final int PAUSE_MILLIS = 20;

    @Override
    public Ledger read() throws IOException {
        return decode(store.readVersion(path));
    }

    private Ledger decode(Optional<ObjectStore.Version> stored) throws IOException {
        return stored.isEmpty()
                ? Ledger.EMPTY
                : LedgerFormat.decode(new String(stored.get().bytes(), US_ASCII), store.root() + path);
    }

    @Override
    public Ledger update(Change change) throws IOException {
        for (int attempt = 1; attempt <= MAX_ATTEMPTS; attempt++) {
            Optional<ObjectStore.Version> stored = store.readVersion(path);
            Ledger present = decode(stored);
            Ledger next = change.apply(present);
            if (next.equals(present)
                    || store.writeIf(
                            path,
                            stored.map(ObjectStore.Version::tag),
                            LedgerFormat.encode(next).getBytes(US_ASCII))) {
                return next;
            }
            scheduler.sleep(Duration.ofMillis(scheduler.random().nextInt(attempt * PAUSE_MILLIS)));
        }
        throw new IOException(
                "other agents change " + store.root() + path + " too often; let their files roll less often");
    }
}
