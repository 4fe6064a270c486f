package dev.millrace.iceberg.load;

import dev.millrace.iceberg.catalog.OpenCatalog;
import dev.millrace.iceberg.table.Orphans;
import java.io.IOException;
import java.security.SecureRandom;
import java.util.HexFormat;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.iceberg.Table;

/**
 * What a table's properties say of one load. A run is noted there before it writes a file, and its id is in its files' names. So the
 * files of a run that was killed can be found, and no folder is listed after one that was not.
 */
record LoadRuns(OpenCatalog catalog, Table table, String owner) {
    private static final int ID_DIGITS = 16;

    /** The property that lists the runs whose files may not all be committed. */
    private String runs() {
        return "millrace.load." + owner + ".runs";
    }

    /** The property that a commit sets, as its proof. */
    String proof() {
        return "millrace.load." + owner + ".commit";
    }

    static String newId() {
        return HexFormat.of().toHexDigits(new SecureRandom().nextLong());
    }

    static String runOf(String fileName) {
        return fileName.substring(0, Math.min(ID_DIGITS, fileName.length()));
    }

    private Set<String> noted(Map<String, String> properties) {
        return Stream.of(properties.getOrDefault(runs(), "").split(" ", -1))
                .filter(id -> !id.isEmpty())
                .collect(Collectors.toCollection(TreeSet::new));
    }

    void note(String run) throws IOException {
        catalog.commit(table, properties -> {
            Set<String> all = noted(properties);
            return all.add(run) ? Map.of(runs(), String.join(" ", all)) : Map.of();
        });
    }

    /**
     * Removes the files of the noted runs that no snapshot has, and the proof of the last commit.
     *
     * @param kept the names of the files to keep
     * @param committed a run that is known to have no files but committed ones
     */
    void discardAllBut(Set<String> kept, Optional<String> committed) throws IOException {
        Set<String> doubtful = noted(catalog.refresh(table).properties());
        committed.ifPresent(doubtful::remove);
        if (!doubtful.isEmpty()) {
            catalog.call("remove the files that a failed run has left in " + table.name(), () -> {
                new Orphans(table).removeUnreferenced(name -> doubtful.contains(runOf(name)) && !kept.contains(name));
                return true;
            });
        }
        String left = kept.stream().map(LoadRuns::runOf).distinct().sorted().collect(Collectors.joining(" "));
        catalog.commit(
                table,
                properties -> left.equals(properties.getOrDefault(runs(), "")) && !properties.containsKey(proof())
                        ? Map.of()
                        : Map.of(runs(), left, proof(), ""));
    }
}
