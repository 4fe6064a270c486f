package dev.millrace.iceberg.sink;

import dev.millrace.iceberg.catalog.OpenCatalog;
import dev.millrace.iceberg.table.Orphans;
import dev.millrace.storage.ledger.LedgerEntry;
import dev.millrace.storage.ledger.LedgerPosition;
import dev.millrace.storage.ledger.LedgerStore;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.apache.iceberg.Table;

/** Names the data files of a session, and finishes what fenced sessions have left. */
final class SessionFiles {
    private static final Pattern NAME = Pattern.compile("([0-9a-f]{16})-(\\d{1,18})-\\d+\\.parquet");

    private SessionFiles() {}

    static String name(LedgerPosition commit, long number) {
        return commit.session() + "-" + commit.commit() + "-" + number;
    }

    /** Appends the files that fenced sessions have committed for other tables than the ledger's. */
    static void publish(OpenCatalog catalog, LedgerStore ledger, List<LedgerEntry> fenced) throws IOException {
        for (LedgerEntry entry : fenced) {
            RoutedFiles.publish(catalog, ledger, entry);
        }
    }

    /** Publishes what fenced sessions have committed, and removes their other files. It lists each table's data folder. */
    static void finish(OpenCatalog catalog, TableLedger ledger, List<LedgerEntry> fenced, TableName tables)
            throws IOException {
        if (fenced.isEmpty()) {
            return;
        }
        publish(catalog, ledger, fenced);
        Map<String, Long> commits =
                fenced.stream().collect(Collectors.toMap(LedgerEntry::session, LedgerEntry::commits));
        for (Table table : tables.home().equals(ledger.name()) ? existing(catalog, tables) : List.of(ledger.table())) {
            catalog.call("remove the orphans of " + table.name(), () -> {
                new Orphans(table).remove(name -> {
                    Matcher parts = NAME.matcher(name);
                    return parts.matches()
                            && Long.parseLong(parts.group(2)) > commits.getOrDefault(parts.group(1), Long.MAX_VALUE);
                });
                return true;
            });
        }
        ledger.update(present -> present.finished(fenced));
    }

    /** Loads the tables that a sink may have written. */
    static List<Table> existing(OpenCatalog catalog, TableName tables) throws IOException {
        List<Table> found = new ArrayList<>();
        for (String name : tables.isFixed() ? List.of(tables.home()) : catalog.list(tables.namespace())) {
            if (tables.matches(name)) {
                catalog.find(name).ifPresent(found::add);
            }
        }
        return found;
    }
}
