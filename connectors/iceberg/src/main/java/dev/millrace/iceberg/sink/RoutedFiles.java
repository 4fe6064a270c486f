package dev.millrace.iceberg.sink;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.millrace.api.sink.Progress;
import dev.millrace.iceberg.catalog.OpenCatalog;
import dev.millrace.iceberg.table.NewDataFiles;
import dev.millrace.storage.ledger.LedgerEntry;
import dev.millrace.storage.ledger.LedgerStore;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.Table;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Appends the files that a commit has listed in a ledger to their tables. Several agents may do that at once.
 *
 * <p>Each table has a property with the commits that were appended to it, and that the ledger still lists. The ledger is read after
 * the table's version on which the append is made. So a commit is either in that property, or gone from the ledger, or not appended.
 */
final class RoutedFiles {
    private static final Logger LOG = LoggerFactory.getLogger(RoutedFiles.class);

    private RoutedFiles() {}

    /** Returns the row of a progress that lists some files of a table. */
    static List<String> row(String name, Table table, List<DataFile> files) {
        return Stream.concat(
                        Stream.of("files", name, table.uuid().toString()),
                        files.stream().map(file -> NewDataFiles.toJson(file, table)))
                .toList();
    }

    private static String commitOf(LedgerEntry entry) {
        return entry.session() + "-" + entry.commits();
    }

    static void publish(OpenCatalog catalog, LedgerStore ledger, LedgerEntry entry) throws IOException {
        String property =
                "millrace.appended." + UUID.nameUUIDFromBytes(ledger.location().getBytes(UTF_8));
        OpenCatalog.Guard guard = properties -> {
            Set<String> appended =
                    new TreeSet<>(List.of(properties.getOrDefault(property, "").split(" ", -1)));
            Set<String> listed = ledger.read().entries().stream()
                    .filter(each -> !each.progress().equals(Progress.NONE))
                    .map(RoutedFiles::commitOf)
                    .collect(Collectors.toSet());
            appended.retainAll(listed);
            return listed.contains(commitOf(entry)) && appended.add(commitOf(entry))
                    ? Map.of(property, String.join(" ", appended))
                    : Map.of();
        };
        for (List<String> row : entry.progress().rows()) {
            Optional<Table> table = catalog.find(row.get(1))
                    .filter(found -> found.uuid().toString().equals(row.get(2)));
            if (table.isPresent()) {
                catalog.append(
                        table.get(),
                        guard,
                        row.stream()
                                .skip(3)
                                .map(json -> NewDataFiles.fromJson(json, table.get()))
                                .toList());
            } else {
                LOG.warn(
                        "The table {} was dropped, and with it {} files of a sink's last commit",
                        row.get(1),
                        row.size() - 3);
            }
        }
    }
}
