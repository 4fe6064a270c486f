package dev.millrace.iceberg.sink;

import dev.millrace.api.Failures;
import dev.millrace.api.Scheduler;
import dev.millrace.api.sink.Finisher;
import dev.millrace.api.sink.Progress;
import dev.millrace.api.sink.SinkContext;
import dev.millrace.iceberg.catalog.CatalogSettings;
import dev.millrace.iceberg.catalog.OpenCatalog;
import dev.millrace.storage.ledger.LedgerPosition;
import dev.millrace.storage.ledger.LedgerStore;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Ends the session of a sink's earlier writer. The stored progress has no secrets, so by itself it opens only a catalog that needs none. */
final class IcebergFinisher implements Finisher {
    private static final Logger LOG = LoggerFactory.getLogger(IcebergFinisher.class);

    static Finisher create() {
        return new IcebergFinisher();
    }

    /** Returns the channel's progress for a commit. */
    static Progress progress(CatalogSettings catalog, TableName tables, LedgerPosition commit) {
        List<List<String>> rows = new ArrayList<>(List.of(List.of("table", tables.toString())));
        catalog.shareable().forEach((key, value) -> rows.add(List.of("catalog", key, value)));
        return commit.addTo(new Progress(SinkSettings.FORMAT, rows));
    }

    private static CatalogSettings catalogOf(Progress progress) {
        return new CatalogSettings(progress.rows().stream()
                .filter(row -> row.get(0).equals("catalog"))
                .collect(Collectors.toMap(row -> row.get(1), row -> row.get(2))));
    }

    /** Resolves the commit in doubt of a sink that is about to open, and finishes its last session if that wrote elsewhere. */
    static void recover(SinkContext context, CatalogSettings settings, OpenCatalog catalog, String location)
            throws IOException {
        Progress last = context.inDoubt().orElse(context.progress());
        if (last.equals(Progress.NONE)) {
            return;
        }
        if (!last.format().equals(SinkSettings.FORMAT)) {
            throw new IOException("the stored progress has the format " + last.format()
                    + ", which this sink cannot read; run the version that wrote it");
        }
        boolean isSameCatalog = catalogOf(last).properties().equals(settings.shareable());
        boolean hasMoved = !isSameCatalog
                || !LedgerPosition.of(last).orElseThrow().location().equals(location);
        String table = TableName.parse(last.rows().get(0).get(1)).home();
        if (!hasMoved && catalog.find(table).isEmpty()) {
            LOG.warn(
                    "Sink {} finds that the table {} is gone. The events that were delivered to it are not sent again",
                    context.name(),
                    table);
        }
        if (!hasMoved && context.inDoubt().isEmpty()) {
            return;
        }
        Optional<Boolean> tookEffect = settle(catalog, last, hasMoved);
        if (tookEffect.isEmpty() && !isSameCatalog) {
            try (OpenCatalog former = new OpenCatalog(catalogOf(last))) {
                tookEffect = settle(former, last, true);
            } catch (IOException e) {
                LOG.warn(
                        "Sink {} cannot look at its former catalog, so it may deliver its last events again: {}",
                        context.name(),
                        Failures.describe(e));
            }
        }
        context.resolve(tookEffect.orElse(false));
    }

    /** Fences the session of some progress, and says whether that commit took effect. The result is empty if there is no such session. */
    private static Optional<Boolean> settle(OpenCatalog catalog, Progress progress, boolean finishes)
            throws IOException {
        LedgerPosition position = LedgerPosition.of(progress).orElseThrow();
        Optional<LedgerStore> ledger = TableLedger.find(catalog, position.location());
        Optional<Boolean> tookEffect = ledger.isPresent() ? position.settle(ledger.get()) : Optional.empty();
        if (finishes && tookEffect.isPresent()) {
            SessionFiles.finish(
                    catalog,
                    (TableLedger) ledger.get(),
                    ledger.get().read().fenced(),
                    TableName.parse(progress.rows().get(0).get(1)));
        }
        return tookEffect;
    }

    @Override
    public boolean tookEffect(Progress inDoubt, Scheduler scheduler) throws IOException {
        try (OpenCatalog catalog = new OpenCatalog(catalogOf(inDoubt))) {
            return settle(catalog, inDoubt, false).orElse(false);
        }
    }

    @Override
    public void finish(Progress progress, Scheduler scheduler) throws IOException {
        try (OpenCatalog catalog = new OpenCatalog(catalogOf(progress))) {
            settle(catalog, progress, true);
        }
    }
}
