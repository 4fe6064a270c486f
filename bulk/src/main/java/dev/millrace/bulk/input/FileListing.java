package dev.millrace.bulk.input;

import dev.millrace.storage.Location;
import dev.millrace.storage.Store;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;

/** The files whose paths begin with a prefix. A folder that does is read to any depth. */
final class FileListing {
    /** Linux follows no more links in one path, so only a loop is deeper in links. */
    private static final int MAX_LINKS = 20;

    /**
     * One of them.
     *
     * @param name spelt as the prefix is
     */
    record Found(String name, String path, long size, long modified) {}

    private final Store store;
    private final String root;
    private final boolean followLinks;
    private final List<Found> found = new ArrayList<>();

    private FileListing(Store store, String root, boolean followLinks) {
        this.store = store;
        this.root = root;
        this.followLinks = followLinks;
    }

    static List<Found> of(Store store, Location prefix, boolean followLinks) throws IOException {
        FileListing listing = new FileListing(store, prefix.root(), followLinks);
        String path = prefix.path().matches("(.*/)?\\.\\.?") ? prefix.path() + "/" : prefix.path();
        int split = path.lastIndexOf('/') + 1;
        listing.collect(path.substring(0, split), path.substring(split), 0);
        listing.found.sort(Comparator.comparing(Found::name));
        return listing.found;
    }

    private void collect(String folder, String start, int links) throws IOException {
        if (links > MAX_LINKS) {
            throw new IOException("the symbolic links in " + folder + " form a loop");
        }
        for (Store.Child child : store.children(store.absolute(folder))) {
            if (!child.name().startsWith(start) || child.name().startsWith(Store.HIDDEN)) {
                continue;
            }
            String path = folder + child.name();
            if (!child.isFolder()) {
                found.add(new Found(root + path, store.absolute(path), child.length(), child.modified()));
            } else if (followLinks || !child.isLink()) {
                collect(path + "/", "", links + (child.isLink() ? 1 : 0));
            }
        }
    }
}
