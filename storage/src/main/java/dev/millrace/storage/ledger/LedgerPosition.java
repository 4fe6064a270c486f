package dev.millrace.storage.ledger;

import dev.millrace.api.sink.Progress;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** The commit of a session that a channel's progress belongs to. */
public record LedgerPosition(String location, String session, long commit) {
    private static final String ROW = "ledger";

    public static Optional<LedgerPosition> of(Progress progress) {
        return progress.rows().stream()
                .filter(row -> row.get(0).equals(ROW))
                .map(row -> new LedgerPosition(row.get(1), row.get(2), Long.parseLong(row.get(3))))
                .findFirst();
    }

    public Progress addTo(Progress progress) {
        return new Progress(
                progress.format(),
                Stream.concat(
                                progress.rows().stream(),
                                Stream.of(List.of(ROW, location, session, Long.toString(commit))))
                        .toList());
    }

    /** Fences the session, and then says whether this commit took effect. The result is empty if the ledger has forgotten the session. */
    public Optional<Boolean> settle(LedgerStore store) throws IOException {
        return store.update(ledger -> ledger.fence(entry -> entry.session().equals(session)))
                .find(session)
                .map(entry -> entry.commits() >= commit);
    }
}
