package dev.millrace.iceberg.table;

import dev.millrace.iceberg.catalog.StoreFileIO;
import dev.millrace.storage.UploadStore;
import java.io.IOException;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.ManifestFiles;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.io.CloseableIterable;

/** Removes data files that Millrace has written and never committed. It knows them by their names, and touches no others. */
public record Orphans(Table table) {
    /** Removes the files and the unfinished uploads whose names show that no commit can ever have them. */
    public void remove(Predicate<String> name) throws IOException {
        remove(name, false);
    }

    /** Removes those with some names that no snapshot has. None of them may be about to be committed. */
    public void removeUnreferenced(Predicate<String> name) throws IOException {
        remove(name, true);
    }

    /** With a user's own {@code io-impl} there may be no way to list the files, so they stay. */
    private void remove(Predicate<String> name, boolean mayBeCommitted) throws IOException {
        if (!(table.io() instanceof StoreFileIO io)) {
            return;
        }
        String folder =
                table.properties().getOrDefault(TableProperties.WRITE_DATA_LOCATION, table.location() + "/data");
        StoreFileIO.Place data = io.place(folder.replaceFirst("/$", ""));
        if (data.store() instanceof UploadStore uploads) {
            for (UploadStore.Unfinished upload : uploads.unfinished(data.path())) {
                if (name.test(upload.name())) {
                    uploads.abort(upload);
                }
            }
        }
        Map<String, String> found = new HashMap<>();
        if (data.store().find(data.path()).isPresent()) {
            data.store().search(data.path(), name).forEach(path -> found.put(nameOf(path), path));
        }
        if (mayBeCommitted && !found.isEmpty()) {
            forEachReferenced(location -> found.remove(nameOf(location)));
        }
        for (String path : found.values()) {
            StoreFileIO.delete(data.store(), path);
        }
    }

    public static String nameOf(String location) {
        return location.substring(location.lastIndexOf('/') + 1);
    }

    private void forEachReferenced(Consumer<String> action) throws IOException {
        table.refresh();
        Set<ManifestFile> manifests = new HashSet<>();
        table.snapshots().forEach(snapshot -> manifests.addAll(snapshot.dataManifests(table.io())));
        for (ManifestFile manifest : manifests) {
            try (CloseableIterable<String> locations = ManifestFiles.readPaths(manifest, table.io(), table.specs())) {
                locations.forEach(action);
            }
        }
    }
}
