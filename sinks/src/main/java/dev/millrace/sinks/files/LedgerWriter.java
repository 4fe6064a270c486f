package dev.millrace.sinks.files;

import dev.millrace.api.Batch;
import dev.millrace.api.Failures;
import dev.millrace.api.sink.Progress;
import dev.millrace.api.sink.SinkContext;
import dev.millrace.api.sink.SinkWriter;
import dev.millrace.api.takeover.CommitRecords;
import dev.millrace.api.takeover.Delivery;
import dev.millrace.api.takeover.Ownership;
import dev.millrace.storage.ObjectStore;
import dev.millrace.storage.ledger.LedgerSession;
import dev.millrace.storage.ledger.LedgerStore;
import dev.millrace.storage.ledger.ObjectLedger;
import java.io.IOException;
import java.time.Duration;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Adds commit records to a writer of uploads: it commits in the ledger, takes over from others, and cleans up. */
final class LedgerWriter implements SinkWriter, CommitRecords {
    private static final Logger LOG = LoggerFactory.getLogger(LedgerWriter.class);

    private static final Duration SHORTEST_PAUSE = Duration.ofSeconds(3);

    private final SinkWriter writer;
    private final UploadSet files;
    private final ObjectStore store;
    private final LedgerSession session;
    private final SinkContext context;
    private final UploadRecovery recovery;
    private final Duration interval;

    /** The session's own ledger, and those of predecessors that it has taken over from. */
    private final Set<LedgerStore> ledgers = new LinkedHashSet<>();

    private final CleanUpSchedule cleanUps;
    private boolean settled = true;
    private boolean finishing;

    LedgerWriter(SinkWriter writer, UploadSet files, ObjectStore store, LedgerSession session, RollPolicy policy)
            throws IOException {
        this.writer = writer;
        this.files = files;
        this.store = store;
        this.session = session;
        context = files.context();
        recovery = new UploadRecovery(store, Losses.of(context));
        interval = policy.interval().isZero() ? Duration.ofDays(1) : policy.interval();
        ledgers.add(session.store());
        cleanUps = new CleanUpSchedule(context.scheduler(), SHORTEST_PAUSE);
        recovery.finish((ObjectLedger) session.store(), files::inherit);
    }

    @Override
    public Optional<CommitRecords> records() {
        return Optional.of(this);
    }

    @Override
    public void write(Batch batch) throws IOException, InterruptedException {
        settled = false;
        try {
            writer.write(batch);
        } catch (IOException e) {
            throw session.explain(e);
        }
    }

    @Override
    public void catchUp() throws IOException {
        try {
            writer.catchUp();
        } catch (IOException e) {
            throw session.explain(e);
        }
    }

    @Override
    public Progress prepare() throws IOException, InterruptedException {
        settled = false;
        try {
            return writer.prepare();
        } catch (IOException e) {
            throw session.explain(e);
        }
    }

    @Override
    public void commit(List<Delivery> deliveries) throws IOException {
        session.commit(session.store(), files.toPublish(), deliveries);
    }

    @Override
    public void publish() throws IOException {
        writer.publish();
        settled = true;
        if (isCleanUpDue()) {
            cleanUp();
        }
    }

    private boolean isCleanUpDue() {
        return settled && !finishing && cleanUps.isDue();
    }

    private void cleanUp() {
        try {
            for (LedgerStore ledger : ledgers) {
                LedgerSession.fenceAbandoned(ledger, context, interval);
                recovery.finish((ObjectLedger) ledger, files::inherit);
            }
        } catch (IOException e) {
            LOG.warn("Sink {} cannot clean up after other agents for now: {}", context.name(), Failures.describe(e));
        }
        cleanUps.afterCleanUp();
    }

    @Override
    public boolean wantsCommit() {
        return writer.wantsCommit() || isCleanUpDue();
    }

    @Override
    public List<Delivery> takeOver(List<Ownership> streams) throws IOException {
        LedgerSession.Takeover found =
                session.takeOver(streams, location -> UploadRecovery.ledgerAt(store, location, context.scheduler()));
        for (LedgerStore ledger : found.ledgers()) {
            ledgers.add(ledger);
            recovery.finish((ObjectLedger) ledger, files::inherit);
        }
        cleanUps.afterTakeover();
        return found.deliveries();
    }

    @Override
    public void finish() throws IOException {
        finishing = true;
        writer.finish();
    }

    @Override
    public void close() throws IOException {
        try (writer) {
            if (finishing && settled) {
                leave();
            }
        }
    }

    private void leave() {
        try {
            session.leave();
        } catch (IOException e) {
            LOG.debug("Sink {} leaves its session for the next writer to end", context.name(), e);
        }
    }
}
