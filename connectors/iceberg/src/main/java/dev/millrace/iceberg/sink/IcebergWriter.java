package dev.millrace.iceberg.sink;

import static java.util.Objects.requireNonNull;

import dev.millrace.api.Batch;
import dev.millrace.api.Deadline;
import dev.millrace.api.Metric;
import dev.millrace.api.Rejects;
import dev.millrace.api.sink.Progress;
import dev.millrace.api.sink.SinkContext;
import dev.millrace.api.sink.SinkWriter;
import dev.millrace.api.takeover.CommitRecords;
import dev.millrace.api.takeover.Delivery;
import dev.millrace.api.takeover.Ownership;
import dev.millrace.iceberg.catalog.OpenCatalog;
import dev.millrace.storage.Requests;
import dev.millrace.storage.ledger.LedgerEntry;
import dev.millrace.storage.ledger.LedgerSession;
import dev.millrace.storage.ledger.LedgerStore;
import dev.millrace.tables.ParseQueue;
import dev.millrace.tables.PartitionedWriter;
import dev.millrace.tables.PendingRejects;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.Table;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One session of an iceberg sink. */
final class IcebergWriter implements SinkWriter, CommitRecords, ParseQueue.Receiver<TableAppender.Slice> {
    static final String NO_TABLE = "the event's headers name no table, or one more than a sink may fill";

    private static final Logger LOG = LoggerFactory.getLogger(IcebergWriter.class);

    /** This keeps a header that is different in each event from filling the catalog. */
    private static final int MAX_TABLES = 1000;

    /** With more partitions than this, it commits early. */
    private static final int MAX_OPEN_FILES = 5000;

    private final IcebergSink sink;
    private final SinkContext context;
    private final OpenCatalog catalog;
    private final TableLedger ledger;
    private final LedgerSession session;
    private final Maintenance maintenance;
    private final Watermark watermark;
    private final Requests requests = new Requests();
    private final Map<String, TableAppender> appenders = new LinkedHashMap<>();
    private final ParseQueue<TableAppender.Slice> parsing;
    private final PendingRejects rejects = new PendingRejects();

    /** The files of the prepared commit, by their tables. */
    private final Map<String, List<DataFile>> prepared = new LinkedHashMap<>();

    private long fileCount;
    private @Nullable Deadline due;
    private boolean full;
    private boolean ledgerListsFiles;
    private boolean settled = true;
    private boolean finishing;

    /** It closes the ledger's catalog. */
    IcebergWriter(IcebergSink sink, SinkContext context, TableLedger ledger) throws IOException {
        this.sink = sink;
        this.context = context;
        this.ledger = ledger;
        catalog = ledger.catalog();
        parsing = new ParseQueue<>(context, this);
        watermark = new Watermark(context);
        session = new LedgerSession(ledger, context);
        context.record(IcebergFinisher.progress(sink.catalog(), sink.tables(), session.lastCommit()));
        maintenance = new Maintenance(sink, context, ledger.location());
        finishFenced(ledger);
        maintenance.start();
    }

    /** Looking for orphans takes long in a large table, so it is left to the other thread. */
    private void finishFenced(LedgerStore store) throws IOException {
        List<LedgerEntry> fenced = store.read().fenced();
        SessionFiles.publish(catalog, store, fenced);
        if (!fenced.isEmpty()) {
            maintenance.finishFencedIn(store.location());
        }
    }

    @Override
    public Optional<CommitRecords> records() {
        return Optional.of(this);
    }

    @Override
    public void write(Batch events) throws IOException {
        settled = false;
        due = due != null ? due : context.scheduler().deadline(sink.interval());
        for (Map.Entry<String, Batch> part : sink.tables().split(events).entrySet()) {
            Optional<TableAppender> appender = appender(part.getKey());
            if (appender.isPresent()) {
                parsing.add(part.getValue(), appender.get()::parse);
            } else {
                Rejects bad = new Rejects(part.getValue());
                IntStream.range(0, part.getValue().size()).forEach(event -> bad.add(event, NO_TABLE));
                rejects.add(bad, part.getValue());
                full |= rejects.bytes() > PartitionedWriter.sinkBudget(context, 0) / 2;
            }
        }
    }

    private Optional<TableAppender> appender(String name) throws IOException {
        if (!name.isEmpty() && !appenders.containsKey(name) && appenders.size() < MAX_TABLES) {
            Table table = sink.tables().isFixed()
                    ? ledger.table()
                    : sink.definition().open(catalog, name, sink.records().schema());
            appenders.put(name, new TableAppender(sink, catalog, table, this::nextFileName, requests));
        }
        return Optional.ofNullable(appenders.get(name));
    }

    private String nextFileName() {
        context.alive();
        return SessionFiles.name(session.nextCommit(), fileCount++);
    }

    @Override
    public void catchUp() throws IOException {
        parsing.drain();
        watermark.report();
    }

    @Override
    public void route(TableAppender.Slice slice, Batch whole) throws IOException {
        TableAppender.Slice routed = slice.appender().route(slice);
        rejects.add(routed.rows(), whole);
        watermark.observe(routed.rows(), routed.format().timeColumn(), whole.span());
    }

    /** Each table gets a share of the memory by what it holds. */
    @Override
    public void encode() throws IOException {
        int open = 0;
        double weight = 1;
        for (TableAppender appender : appenders.values()) {
            appender.encode();
            open += appender.partitions().partitions().size();
            weight += appender.partitions().weight();
        }
        long budget = PartitionedWriter.sinkBudget(context, open);
        long held = rejects.bytes();
        for (TableAppender appender : appenders.values()) {
            PartitionedWriter<StructLike> files = appender.partitions();
            full |= !files.fitInto((long) Math.ceil(files.weight() / weight * (budget - rejects.bytes())));
            held += files.weight();
        }
        full |= open > MAX_OPEN_FILES || rejects.bytes() > budget / 2;
        context.memory().holds(held);
        context.setGauge(Metric.OPEN_FILES, open);
    }

    @Override
    public boolean wantsCommit() {
        return full || (due != null && (finishing || due.hasPassed())) || (finishing && ledgerListsFiles);
    }

    @Override
    public Progress prepare() throws IOException {
        settled = false;
        catchUp();
        for (Map.Entry<String, TableAppender> appender : appenders.entrySet()) {
            prepared.put(appender.getKey(), appender.getValue().finish());
        }
        prepared.values().removeIf(List::isEmpty);
        rejects.report(context);
        due = null;
        full = false;
        context.memory().holds(0);
        context.setGauge(Metric.OPEN_FILES, 0);
        return IcebergFinisher.progress(sink.catalog(), sink.tables(), session.nextCommit());
    }

    @Override
    public void commit(List<Delivery> deliveries) throws IOException {
        ledgerListsFiles = !sink.tables().isFixed() && !prepared.isEmpty();
        if (ledgerListsFiles) {
            List<List<String>> rows = new ArrayList<>();
            prepared.forEach(
                    (name, files) -> rows.add(RoutedFiles.row(name, requireNonNull(appenders.get(name)).table, files)));
            session.commit(ledger, new Progress(SinkSettings.FORMAT, rows), deliveries);
        } else {
            session.commit(
                    ledger.appending(prepared.getOrDefault(ledger.name(), List.of())), Progress.NONE, deliveries);
        }
    }

    @Override
    public void publish() throws IOException {
        Optional<LedgerEntry> own = ledgerListsFiles ? ledger.read().find(session.id()) : Optional.empty();
        if (own.isPresent()) {
            RoutedFiles.publish(catalog, ledger, own.get());
        }
        for (Map.Entry<String, List<DataFile>> files : prepared.entrySet()) {
            context.counter(Metric.CONNECTIONS_CLOSED).inc(files.getValue().size());
            requireNonNull(appenders.get(files.getKey())).follow();
        }
        prepared.clear();
        settled = true;
    }

    @Override
    public List<Delivery> takeOver(List<Ownership> streams) throws IOException {
        LedgerSession.Takeover found = session.takeOver(streams, location -> TableLedger.find(catalog, location));
        for (LedgerStore store : found.ledgers()) {
            finishFenced(store);
        }
        return found.deliveries();
    }

    @Override
    public void finish() {
        finishing = true;
    }

    @Override
    public void close() throws IOException {
        try (catalog;
                requests) {
            context.memory().holds(0);
            appenders.values().forEach(TableAppender::abandon);
            maintenance.stop();
            if (finishing && settled) {
                leave();
            }
        }
    }

    /** A session that has left needs no finishing, which could fail for want of secrets if the sink is then removed. */
    private void leave() {
        try {
            session.leave();
            if (ledger.read().find(session.id()).isEmpty()) {
                context.record(Progress.NONE);
            }
        } catch (IOException e) {
            LOG.debug("Sink {} leaves its session for the next writer to end", context.name(), e);
        }
    }
}
