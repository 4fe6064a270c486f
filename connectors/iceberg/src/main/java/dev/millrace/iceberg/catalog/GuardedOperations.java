package dev.millrace.iceberg.catalog;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableOperations;
import org.apache.iceberg.encryption.EncryptionManager;
import org.apache.iceberg.exceptions.CommitStateUnknownException;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.LocationProvider;

/**
 * A table's operations, whose commit also changes some of its properties. Iceberg retries a commit on the newest metadata, and
 * the changes are computed anew each time. So a commit takes effect only on properties that the guard has accepted.
 */
record GuardedOperations(TableOperations table, OpenCatalog.Guard guard) implements TableOperations {
    /** Ends a commit that an earlier attempt has made. Iceberg deletes none of its files for such an exception. */
    static final class AlreadyCommitted extends RuntimeException {}

    private Map<String, String> changes(TableMetadata base) {
        try {
            return guard.changes(base.properties());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public void commit(TableMetadata base, TableMetadata next) {
        Map<String, String> changes = new HashMap<>(changes(base));
        if (changes.isEmpty()) {
            throw new AlreadyCommitted();
        }
        Set<String> removed = changes.keySet().stream()
                .filter(key -> "".equals(changes.get(key)))
                .collect(Collectors.toSet());
        changes.keySet().removeAll(removed);
        try {
            table.commit(
                    base,
                    TableMetadata.buildFrom(next)
                            .setProperties(changes)
                            .removeProperties(removed)
                            .build());
        } catch (RuntimeException e) {
            lookUp(base, next, e);
        }
    }

    /** Catalogs report some commits as failed whose answers were only lost. Iceberg would then delete files that the table needs. */
    private void lookUp(TableMetadata base, TableMetadata next, RuntimeException failure) {
        TableMetadata now;
        try {
            now = table.refresh();
        } catch (RuntimeException unknown) {
            throw new CommitStateUnknownException(failure);
        }
        Snapshot added = next.currentSnapshot();
        boolean hasSnapshot =
                added != null && base.snapshot(added.snapshotId()) == null && now.snapshot(added.snapshotId()) != null;
        if (hasSnapshot || changes(now).isEmpty()) {
            throw new AlreadyCommitted();
        }
        throw failure;
    }

    @Override
    public TableMetadata current() {
        return table.current();
    }

    @Override
    public TableMetadata refresh() {
        return table.refresh();
    }

    @Override
    public FileIO io() {
        return table.io();
    }

    @Override
    public EncryptionManager encryption() {
        return table.encryption();
    }

    @Override
    public String metadataFileLocation(String name) {
        return table.metadataFileLocation(name);
    }

    @Override
    public LocationProvider locationProvider() {
        return table.locationProvider();
    }
}
