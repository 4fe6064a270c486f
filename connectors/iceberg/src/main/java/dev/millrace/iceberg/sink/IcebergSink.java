package dev.millrace.iceberg.sink;

import dev.millrace.api.Batch;
import dev.millrace.api.Context;
import dev.millrace.api.config.Settings;
import dev.millrace.api.page.ColumnType;
import dev.millrace.api.page.Field;
import dev.millrace.api.page.Schema;
import dev.millrace.api.sink.Sink;
import dev.millrace.api.sink.SinkContext;
import dev.millrace.api.sink.SinkWriter;
import dev.millrace.api.takeover.Delivery;
import dev.millrace.api.takeover.Predecessor;
import dev.millrace.api.takeover.RecordScope;
import dev.millrace.iceberg.catalog.CatalogSettings;
import dev.millrace.iceberg.catalog.OpenCatalog;
import dev.millrace.iceberg.table.TableDefinition;
import dev.millrace.iceberg.table.TableFormat;
import dev.millrace.records.ColumnFinder;
import dev.millrace.records.guess.Guess;
import dev.millrace.storage.ledger.LedgerSession;
import dev.millrace.storage.ledger.LedgerStore;
import dev.millrace.tables.EventRows;
import dev.millrace.tables.RecordsFile;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Table;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A configured iceberg sink.
 *
 * @param maxColumns a table gets columns for new members until it has this many
 */
record IcebergSink(
        CatalogSettings catalog,
        TableName tables,
        TableDefinition definition,
        RecordsFile records,
        Duration interval,
        int maxColumns,
        Maintenance.Policy maintenance,
        int batchSize)
        implements Sink {
    private static final Logger LOG = LoggerFactory.getLogger(IcebergSink.class);
    private static final Duration SHORTEST_ADVISED = Duration.ofSeconds(10);

    static Sink create(Settings settings) {
        Optional<CatalogSettings> catalog = settings.attempt(() -> catalog(settings));
        RecordsFile records = RecordsFile.read(settings, SinkSettings.RECORDS, List.of(), file -> file);
        TableDefinition definition = new TableDefinition(
                settings.find(SinkSettings.PARTITION_BY).orElse(""), settings.family(SinkSettings.PROPERTIES));
        settings.validate(
                settings.isSet(SinkSettings.PARTITION_BY) ? SinkSettings.PARTITION_BY : SinkSettings.RECORDS,
                () -> definition.spec(records.schema()));
        int maxColumns = settings.get(SinkSettings.MAX_COLUMNS);
        if (maxColumns > 0
                && !(records.parser() instanceof ColumnFinder
                        && records.options().section(Guess.PARSER).keys().contains("columns"))) {
            throw settings.invalid(
                    SinkSettings.MAX_COLUMNS, "needs a json, jsonl or avro parser that lists at least one column");
        }
        if (settings.get(SinkSettings.INTERVAL).isZero()) {
            throw settings.invalid(SinkSettings.INTERVAL, "write at least 1");
        }
        return new IcebergSink(
                catalog.orElseThrow(settings.problems()::toException),
                settings.get(SinkSettings.TABLE),
                definition,
                records,
                settings.get(SinkSettings.INTERVAL),
                maxColumns,
                new Maintenance.Policy(settings.find(SinkSettings.MAINTAIN), settings.get(SinkSettings.QUIET)),
                settings.get(SinkSettings.BATCH_SIZE));
    }

    private static CatalogSettings catalog(Settings settings) {
        try {
            return CatalogSettings.of(settings.family(SinkSettings.CATALOG));
        } catch (IllegalArgumentException e) {
            throw settings.invalid(SinkSettings.CATALOG, String.valueOf(e.getMessage()));
        }
    }

    @Override
    public boolean isExactlyOnce() {
        return true;
    }

    @Override
    public boolean defersCommits() {
        return true;
    }

    @Override
    public List<String> advice() {
        return interval.compareTo(SHORTEST_ADVISED) < 0
                ? List.of(SinkSettings.INTERVAL.key() + " = " + interval.toSeconds() + " makes "
                        + Duration.ofDays(1).dividedBy(interval)
                        + " snapshots a day, which every reader must load; raise it")
                : List.of();
    }

    @Override
    public SinkWriter open(SinkContext context) throws IOException {
        OpenCatalog open = new OpenCatalog(catalog);
        try {
            String property = TableLedger.property(context.scope());
            IcebergFinisher.recover(context, catalog, open, TableLedger.location(tables.home(), property));
            if (tables.isFixed() && open.find(tables.home()).isEmpty()) {
                LOG.info("Sink {} creates the table {}", context.name(), tables.home());
            }
            Table home = tables.isFixed()
                    ? definition.open(open, tables.home(), records.schema())
                    : new TableDefinition("", Map.of())
                            .open(open, tables.home(), new Schema(List.of(new Field("unused", ColumnType.BOOLEAN))));
            return new IcebergWriter(this, context, new TableLedger(open, tables.home(), home, property, List.of()));
        } catch (IOException | RuntimeException e) {
            try (open) {
                throw e;
            }
        }
    }

    @Override
    public Optional<String> probe() throws IOException {
        return Optional.of(CatalogProbe.check(
                catalog,
                tables.isFixed() ? Optional.of(tables.home()) : Optional.empty(),
                definition,
                records.schema()));
    }

    @Override
    public Optional<String> recordLocation(RecordScope scope) {
        return Optional.of(TableLedger.location(tables.home(), TableLedger.property(scope)));
    }

    @Override
    public List<Delivery> audit(RecordScope scope, List<Predecessor> predecessors) throws IOException {
        try (OpenCatalog open = new OpenCatalog(catalog)) {
            Optional<LedgerStore> own =
                    TableLedger.find(open, recordLocation(scope).orElseThrow());
            return own.isEmpty()
                    ? List.of()
                    : LedgerSession.audit(
                            own.get(), scope.channel(), predecessors, location -> TableLedger.find(open, location));
        }
    }

    /** It shows the partitions of a new table, since it does not connect. */
    @Override
    public List<String> preview(Batch events, Context context) throws IOException {
        PartitionSpec spec = definition.spec(records.schema());
        TableFormat format = new TableFormat(records.schema(), spec.schema(), spec, Map.of());
        List<String> lines = new ArrayList<>();
        for (Map.Entry<String, Batch> part : tables.split(events).entrySet()) {
            if (part.getKey().isEmpty()) {
                context.deadLetter(part.getValue(), IcebergWriter.NO_TABLE);
                continue;
            }
            EventRows rows = records.eventParser(format).parse(part.getValue());
            rows.preview(records.schema(), context).forEach(lines::add);
            format.partition(rows.page())
                    .keySet()
                    .forEach(partition ->
                            lines.add(("table " + part.getKey() + " " + TableFormat.folder(spec, partition)).strip()));
        }
        return lines;
    }
}
