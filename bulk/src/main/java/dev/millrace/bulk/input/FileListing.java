package dev.millrace.bulk.input;

import dev.millrace.storage.Location;
import dev.millrace.storage.Store;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;

/**
 * The files whose paths begin with a prefix. A folder whose path begins with it is listed to any depth. Hidden names and files in use are
 * skipped, unless the prefix names them.
 */
final class FileListing {
    /** A path that leads through more symbolic links than this is taken for a loop. */
    private static final int MAX_LINKS = 20;

    private static final int MAX_NAMED = 5;

    /** The endings that the agent, Flume, Hadoop and download tools give to a file until it is complete. */
    private static final Pattern IN_USE =
            Pattern.compile(".*\\.(tmp|_COPYING_|inprogress|filepart|crdownload)", Pattern.DOTALL);

    /** Hidden names that are known to hold no rows, so that skipping them needs no warning. */
    private static final Pattern BOOKKEEPING = Pattern.compile(
            "_SUCCESS|_(common_)?metadata|_(started|committed)_\\d+|_millrace|\\..*\\.crc|\\.DS_Store|\\._.*");

    private final Store store;
    private final String root;
    private final String folder;
    private final boolean followLinks;
    private final boolean readHidden;
    private final List<FileTask> found = new ArrayList<>();
    private final List<String> skipped = new ArrayList<>();
    private boolean hasSuccessMarker;

    FileListing(Store store, Location prefix, boolean followLinks, boolean readHidden) throws IOException {
        this.store = store;
        this.root = prefix.root();
        this.followLinks = followLinks;
        this.readHidden = readHidden;
        String path = prefix.path().matches("(.*/)?\\.\\.?") ? prefix.path() + "/" : prefix.path();
        folder = path.substring(0, path.lastIndexOf('/') + 1);
        collect(folder, path.substring(folder.length()), 0);
        found.sort(Comparator.comparing(FileTask::path));
        skipped.sort(Comparator.naturalOrder());
    }

    /** Returns a task for the whole of each file, sorted by path. */
    List<FileTask> files() {
        return found;
    }

    /** The part of the prefix up to its last slash. */
    String folder() {
        return folder;
    }

    /** Whether the prefix leads to the output of a job that succeeded and wrote no file. */
    boolean isEmptyResult() {
        return hasSuccessMarker && found.isEmpty() && skipped.isEmpty();
    }

    /** Names what was skipped although it may hold rows. */
    Optional<String> skipped() {
        return skipped.isEmpty() ? Optional.empty() : Optional.of(firstFew(skipped));
    }

    static String firstFew(List<String> items) {
        return String.join(", ", items.subList(0, Math.min(MAX_NAMED, items.size())))
                + (items.size() > MAX_NAMED ? " and " + (items.size() - MAX_NAMED) + " more" : "");
    }

    private void collect(String parent, String start, int links) throws IOException {
        if (links > MAX_LINKS) {
            throw new IOException("the symbolic links in " + parent + " form a loop");
        }
        for (Store.Child child : store.children(store.absolute(parent), start)) {
            if (child.name().startsWith(Store.HIDDEN) || child.name().equals(Store.RECORDS)) {
                continue;
            }
            String path = parent + child.name();
            if (!readHidden
                    && ((start.isEmpty() && isHidden(child))
                            || (isInUse(child) && !child.name().equals(start)))) {
                skip(child, root + path);
            } else if (!child.isFolder()) {
                found.add(new FileTask(root + path, child.length(), child.modified(), Optional.empty()));
            } else if (followLinks || !child.isLink()) {
                collect(path + "/", "", links + (child.isLink() ? 1 : 0));
            }
        }
    }

    /** A folder such as {@code _day=1} is a partition, whose column happens to begin with an underscore. */
    private static boolean isHidden(Store.Child child) {
        String name = child.name();
        return name.startsWith(".")
                || (name.startsWith("_") && !(child.isFolder() && name.contains("=") && !name.startsWith("_tmp.")));
    }

    private static boolean isInUse(Store.Child child) {
        return !child.isFolder() && IN_USE.matcher(child.name()).matches();
    }

    private void skip(Store.Child child, String name) {
        hasSuccessMarker |= child.name().equals("_SUCCESS");
        // HDFS lists an open file as empty until its first block is full.
        boolean mayHoldRows = child.isFolder() || child.length() > 0 || isInUse(child);
        if (mayHoldRows && !BOOKKEEPING.matcher(child.name()).matches()) {
            skipped.add(name + (child.isFolder() ? "/" : ""));
        }
    }
}
