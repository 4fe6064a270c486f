package dev.millrace.iceberg.sink;

import dev.millrace.api.Deadline;
import dev.millrace.api.Failures;
import dev.millrace.api.Threads;
import dev.millrace.api.sink.SinkContext;
import dev.millrace.iceberg.catalog.OpenCatalog;
import dev.millrace.iceberg.table.Compaction;
import dev.millrace.iceberg.table.TableDefinition;
import dev.millrace.storage.ledger.LedgerSession;
import dev.millrace.storage.ledger.LedgerStore;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Semaphore;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.util.PropertyUtil;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The thread beside a writer that finishes fenced sessions, compacts small files and expires snapshots. It has a connection of its
 * own, and its failures never stop the writer.
 */
final class Maintenance {
    private static final Logger LOG = LoggerFactory.getLogger(Maintenance.class);
    private static final Duration SHORTEST_PERIOD = Duration.ofSeconds(1);
    private static final Duration LONGEST_PERIOD = Duration.ofMinutes(5);

    /** A stop waits this long for the orphans to be removed. Any step can be cut short. */
    private static final Duration STOP_PATIENCE = Duration.ofSeconds(3);

    /**
     * When a table is maintained.
     *
     * @param always overrides what each table's property says
     * @param quiet a partition is compacted after it has had no new file for this long
     */
    record Policy(Optional<Boolean> always, Duration quiet) {}

    private final IcebergSink sink;
    private final SinkContext context;
    private final Set<String> ledgers = ConcurrentHashMap.newKeySet();
    private final Semaphore fenced = new Semaphore(0);
    private final Thread thread;
    private volatile boolean stopping;
    private Deadline nextOrphanSearch = Deadline.in(Duration.ofHours(1));

    Maintenance(IcebergSink sink, SinkContext context, String ledger) {
        this.sink = sink;
        this.context = context;
        ledgers.add(ledger);
        thread = Threads.daemon("maintenance of " + context.name(), this::run);
    }

    void start() {
        thread.start();
    }

    /** Asks for the fenced sessions of a ledger to be finished soon. */
    void finishFencedIn(String ledger) {
        ledgers.add(ledger);
        fenced.release();
    }

    void stop() {
        stopping = true;
        try {
            fenced.release();
            thread.join(STOP_PATIENCE.toMillis());
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    private void run() {
        try {
            for (Deadline next = nextRound(); !stopping; ) {
                fenced.tryAcquire(next.left().toMillis() + 1, TimeUnit.MILLISECONDS);
                fenced.drainPermits();
                boolean isDue = next.hasPassed();
                if (!stopping) {
                    round(isDue);
                }
                next = isDue ? nextRound() : next;
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    /** The pause varies, so that the agents of a group seldom rewrite the same files at once. */
    private Deadline nextRound() {
        long period = Math.max(
                SHORTEST_PERIOD.toMillis(),
                Math.min(LONGEST_PERIOD.toMillis(), sink.maintenance().quiet().toMillis() / 2));
        return Deadline.in(
                Duration.ofMillis(period / 2 + ThreadLocalRandom.current().nextLong(period)));
    }

    private void round(boolean isDue) {
        try (OpenCatalog catalog = new OpenCatalog(sink.catalog())) {
            for (String location : ledgers) {
                Optional<LedgerStore> ledger = TableLedger.find(catalog, location);
                if (ledger.isPresent()) {
                    SessionFiles.finish(
                            catalog,
                            (TableLedger) ledger.get(),
                            LedgerSession.fenceAbandoned(ledger.get(), context, sink.interval())
                                    .fenced(),
                            sink.tables());
                }
            }
            if (isDue) {
                maintainAll(catalog);
            }
        } catch (IOException | RuntimeException e) {
            LOG.warn("Sink {} cannot maintain its tables for now: {}", context.name(), Failures.describe(e));
        }
    }

    private void maintainAll(OpenCatalog catalog) throws IOException {
        boolean searchesOrphans = nextOrphanSearch.hasPassed();
        nextOrphanSearch = searchesOrphans ? Deadline.in(Duration.ofDays(1)) : nextOrphanSearch;
        List<Table> tables = new ArrayList<>(SessionFiles.existing(catalog, sink.tables()));
        if (!sink.tables().isFixed()) {
            catalog.find(sink.tables().home()).ifPresent(tables::add);
        }
        for (Table table : tables) {
            if (!stopping
                    && sink.maintenance()
                            .always()
                            .orElse(Boolean.valueOf(table.properties().get(TableDefinition.MAINTAINED)))) {
                catalog.call("maintain " + table.name(), () -> {
                    maintain(new Compaction(catalog, table, context.clock()), searchesOrphans);
                    return true;
                });
            }
        }
    }

    private void maintain(Compaction compaction, boolean searchesOrphans) throws IOException {
        Table table = compaction.table();
        int merged = compaction.run(sink.maintenance().quiet(), () -> stopping);
        if (merged > 0) {
            LOG.info("Sink {} has compacted {} small files of {}", context.name(), merged, table.name());
        }
        if (searchesOrphans) {
            compaction.removeOrphans();
        }
        if (!stopping && hasOldSnapshots(table)) {
            table.expireSnapshots().commit();
        }
    }

    /** An expiry reads every manifest list, so it waits until a tenth of the table's history is due. */
    private boolean hasOldSnapshots(Table table) {
        Map<String, String> properties = table.properties();
        long maxAge = PropertyUtil.propertyAsLong(
                properties, TableProperties.MAX_SNAPSHOT_AGE_MS, TableProperties.MAX_SNAPSHOT_AGE_MS_DEFAULT);
        List<Long> ages = new ArrayList<>();
        table.snapshots().forEach(snapshot -> ages.add(context.clock().millis() - snapshot.timestampMillis()));
        return PropertyUtil.propertyAsBoolean(properties, TableProperties.GC_ENABLED, true)
                && ages.size() > PropertyUtil.propertyAsInt(properties, TableProperties.MIN_SNAPSHOTS_TO_KEEP, 1)
                && 10 * ages.stream().filter(age -> age > maxAge).count() > ages.size();
    }
}
