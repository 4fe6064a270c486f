package dev.millrace.iceberg.sink;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.millrace.api.takeover.RecordScope;
import dev.millrace.iceberg.catalog.OpenCatalog;
import dev.millrace.storage.ledger.Ledger;
import dev.millrace.storage.ledger.LedgerFormat;
import dev.millrace.storage.ledger.LedgerStore;
import java.io.IOException;
import java.net.URLEncoder;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicReference;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.Table;

/**
 * A ledger in a property of a table.
 *
 * @param name the table's name in the catalog
 * @param files are appended by the next change
 */
record TableLedger(OpenCatalog catalog, String name, Table table, String property, List<DataFile> files)
        implements LedgerStore {
    private static final String PREFIX = "millrace.commits.";
    private static final Pattern LOCATION = Pattern.compile("iceberg:([\\w.-]+)/(.+)");

    /** A sink without a shared source has no heir, and so has a ledger to itself. */
    static String property(RecordScope scope) {
        return PREFIX
                + scope.group()
                        .map(group -> URLEncoder.encode(group + "/" + scope.channel(), UTF_8))
                        .orElse(scope.owner());
    }

    static String location(String table, String property) {
        return "iceberg:" + table + "/" + property.substring(PREFIX.length());
    }

    /** Finds the ledger at a location, if the catalog has that table. */
    static Optional<LedgerStore> find(OpenCatalog catalog, String location) throws IOException {
        Matcher parts = LOCATION.matcher(location);
        return parts.matches()
                ? catalog.find(parts.group(1))
                        .map(table ->
                                new TableLedger(catalog, parts.group(1), table, PREFIX + parts.group(2), List.of()))
                : Optional.empty();
    }

    TableLedger appending(List<DataFile> more) {
        return new TableLedger(catalog, name, table, property, more);
    }

    @Override
    public String location() {
        return location(name, property);
    }

    @Override
    public Ledger read() throws IOException {
        return decode(catalog.refresh(table).properties());
    }

    private Ledger decode(Map<String, String> properties) throws IOException {
        String text = properties.get(property);
        return text == null ? Ledger.EMPTY : LedgerFormat.decode(text, "the property " + property + " of " + name);
    }

    @Override
    public Ledger update(Change change) throws IOException {
        AtomicReference<Ledger> result = new AtomicReference<>(Ledger.EMPTY);
        OpenCatalog.Guard guard = properties -> {
            Ledger present = decode(properties);
            Ledger next = change.apply(present);
            result.set(next);
            return next.equals(present)
                    ? Map.of()
                    : Map.of(property, next.equals(Ledger.EMPTY) ? "" : LedgerFormat.encode(next));
        };
        if (files.isEmpty()) {
            catalog.commit(table, guard);
        } else {
            catalog.append(table, guard, files);
        }
        return requireNonNull(result.get());
    }
}
