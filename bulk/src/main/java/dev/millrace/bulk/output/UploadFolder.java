package dev.millrace.bulk.output;

import dev.millrace.bulk.Names;
import dev.millrace.storage.PendingUpload;
import dev.millrace.storage.Requests;
import dev.millrace.storage.Store;
import dev.millrace.storage.Upload;
import dev.millrace.storage.UploadStore;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The folder of a file output on a store that takes uploads, as one load uses it.
 *
 * <p>An upload shows only its name, which another load may use too. So before each upload the load writes a <em>marker</em>: an empty
 * hidden file that names the load and the part.
 *
 * @param folder ends in a slash
 * @param names gives the name of each part by its number
 * @param levels how the names of the partitions' folders begin, from the outermost one down
 */
record UploadFolder(UploadStore store, String folder, IntFunction<String> names, List<String> levels, String owner) {
    /** Gaps among the numbers are looked across this far. */
    private static final int MAX_GAP = 10_000;

    String path(String partition, int number) {
        return folder + partition + names.apply(number);
    }

    boolean isNumbered() {
        return !names.apply(0).equals(names.apply(1));
    }

    private String base() {
        return folder.substring(0, folder.length() - 1);
    }

    private String markerPrefix() {
        return Store.HIDDEN + owner + "-upload-";
    }

    private String marker(String path) {
        return markerPrefix() + Names.digest(nameOf(path));
    }

    static String nameOf(String path) {
        return path.substring(path.lastIndexOf('/') + 1);
    }

    /** Writes the marker for all parts of this name. */
    void announce(String path) throws IOException {
        store.create(folder + marker(path)).close();
    }

    Upload upload(String path) throws IOException {
        return store.upload(base(), path);
    }

    List<UploadStore.Unfinished> unfinished() throws IOException {
        return store.unfinished(base());
    }

    /** Lists the paths of the files beside the first part of a partition. The sequence format may put that part into a subfolder. */
    Set<String> files(String partition) throws IOException {
        String first = path(partition, 0);
        String parent = first.substring(0, first.lastIndexOf('/') + 1);
        return store.children(parent).stream()
                .filter(child -> !child.isFolder())
                .map(child -> parent + child.name())
                .collect(Collectors.toSet());
    }

    /**
     * Lists the parts that any run has published, in every partition. A number that needs more digits than the first counts only
     * if it follows another part, since it may be the name of a load with a longer prefix.
     */
    List<String> published() throws IOException {
        List<String> parts = new ArrayList<>();
        int gapsUpTo = gapsUpTo();
        for (String partition :
                new LinkedHashSet<>(Stream.concat(Stream.of(""), PartFolder.partitions(store, folder, levels).stream())
                        .toList())) {
            Set<String> left = files(partition);
            boolean followsPart = false;
            for (int number = 0;
                    !left.isEmpty() && (followsPart || number <= gapsUpTo || mayFollowGap(number));
                    number++) {
                followsPart = left.remove(path(partition, number));
                if (followsPart) {
                    parts.add(path(partition, number));
                }
            }
        }
        return parts;
    }

    private String gapMarkerPrefix() {
        return Store.HIDDEN + Names.digest(names.apply(0)) + "-gaps-";
    }

    private int gapsUpTo() throws IOException {
        return store.children(folder, gapMarkerPrefix()).stream()
                .mapToInt(marker -> Integer.parseInt(
                        marker.name().substring(gapMarkerPrefix().length())))
                .max()
                .orElse(0);
    }

    /**
     * Records, in the name of an empty hidden file, that a run on a cluster leaves gaps among the numbers up to this one. Without
     * it, a later run would not find all the parts that it must replace.
     */
    void noteGapsUpTo(int number) throws IOException {
        int before = mayFollowGap(number) ? number : gapsUpTo();
        if (number > before) {
            store.create(folder + gapMarkerPrefix() + number).close();
            store.delete(folder + gapMarkerPrefix() + before);
        }
    }

    private boolean mayFollowGap(int number) {
        return number <= MAX_GAP
                && names.apply(number).length() == names.apply(0).length();
    }

    UploadLock lock() throws IOException {
        return new UploadLock(store, folder, Names.digest(names.apply(0)), owner);
    }

    /** Aborts the uploads that the load's runs have begun, except for these, and deletes their markers. */
    void discardAllBut(List<PendingUpload> kept) throws IOException {
        Set<String> markers = store.children(folder, markerPrefix()).stream()
                .map(Store.Child::name)
                .collect(Collectors.toSet());
        if (markers.isEmpty()) {
            return;
        }
        Set<String> keptIds = kept.stream().map(PendingUpload::id).collect(Collectors.toSet());
        // The lock keeps this from aborting an upload of the same name in the middle of another load's commit.
        try (Requests requests = new Requests();
                UploadLock lock = lock()) {
            requests.forEach(
                    unfinished().stream()
                            .filter(upload -> markers.contains(marker(upload.path())) && !keptIds.contains(upload.id()))
                            .toList(),
                    store::abort);
            kept.forEach(upload -> markers.remove(marker(upload.path())));
            requests.forEach(markers, name -> store.delete(folder + name));
        }
    }
}
