package dev.millrace.bulk.input;

import dev.millrace.api.config.Settings;
import dev.millrace.records.files.Glob;
import dev.millrace.records.files.HiddenNames;
import dev.millrace.storage.Location;
import dev.millrace.storage.Store;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.regex.Pattern;

/**
 * The files whose paths begin with a prefix, or match a glob. A folder that does so is listed to any depth. Hidden names and
 * files in use are skipped, unless the prefix names them.
 */
final class FileListing {
    /** A path that leads through more symbolic links than this is taken for a loop. */
    private static final int MAX_LINKS = 20;

    private static final int MAX_NAMED = 5;

    /** The endings that the agent, Flume, Hadoop and download tools give to a file until it is complete. */
    private static final Pattern IN_USE =
            Pattern.compile(".*\\.(tmp|_COPYING_|inprogress|filepart|crdownload)", Pattern.DOTALL);

    /** A prefix with one of these may be a glob. Brackets alone are too common in the names of folders. */
    private static final Pattern WILDCARD = Pattern.compile("[*?]|\\{.*,.*}");

    private static final Pattern LITERAL_START = Pattern.compile("^([^*?\\[{\\\\]*).*", Pattern.DOTALL);

    private final Store store;
    private final String root;
    private final String folder;
    private final boolean followLinks;
    private final boolean readHidden;

    /** These two test the part of a path that follows the folder. */
    private final Glob glob;

    private final Predicate<String> excluded;
    private boolean hasExcluded;
    private final List<FileTask> found = new ArrayList<>();
    private final List<String> skipped = new ArrayList<>();
    private boolean hasSuccessMarker;

    private FileListing(Store store, Settings options, boolean asGlob) throws IOException {
        Location prefix = options.get(FileInput.PREFIX);
        this.store = store;
        root = prefix.root();
        followLinks = options.get(FileInput.FOLLOW_LINKS);
        readHidden = options.get(FileInput.READ_HIDDEN);
        String path = prefix.path().matches("(.*/)?\\.\\.?") ? prefix.path() + "/" : prefix.path();
        String start = asGlob ? LITERAL_START.matcher(path).replaceFirst("$1") : path;
        folder = start.substring(0, start.lastIndexOf('/') + 1);
        String pattern = asGlob ? path.substring(folder.length()) : "";
        glob = options.validate(FileInput.PREFIX, () -> new Glob(pattern));
        excluded = Glob.anyOf(options, FileInput.EXCLUDE, root + folder);
        collect(folder, start.substring(folder.length()), 0);
        found.sort(Comparator.comparing(FileTask::path));
        skipped.sort(Comparator.naturalOrder());
    }

    /** Lists the files of an input. Its prefix is taken for a glob only if no path begins with those very characters. */
    static FileListing of(Store store, Settings options) throws IOException {
        FileListing literal = new FileListing(store, options, false);
        return literal.found.isEmpty() && hasWildcard(options.get(FileInput.PREFIX))
                ? new FileListing(store, options, true)
                : literal;
    }

    static boolean hasWildcard(Location prefix) {
        return WILDCARD.matcher(prefix.path()).find();
    }

    /** Whether {@code exclude} has left something out. */
    boolean hasExcluded() {
        return hasExcluded;
    }

    /** Returns a task for the whole of each file, sorted by path. */
    List<FileTask> files() {
        return found;
    }

    /** The part of the prefix up to its last slash, or in a glob the last one before a wildcard. */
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
            String inside = path.substring(folder.length());
            if (!(child.isFolder() ? glob.mayMatchIn(inside) : glob.matches(inside))) {
                continue;
            }
            if (excluded.test(inside)) {
                hasExcluded = true;
            } else if (!readHidden
                    && ((start.isEmpty() && HiddenNames.isHidden(child.name(), child.isFolder()))
                            || (isInUse(child) && !child.name().equals(start)))) {
                skip(child, root + path);
            } else if (!child.isFolder()) {
                found.add(new FileTask(root + path, child.length(), child.modified(), Optional.empty()));
            } else if (followLinks || !child.isLink()) {
                collect(path + "/", "", links + (child.isLink() ? 1 : 0));
            }
        }
    }

    private static boolean isInUse(Store.Child child) {
        return !child.isFolder() && IN_USE.matcher(child.name()).matches();
    }

    private void skip(Store.Child child, String name) {
        hasSuccessMarker |= child.name().equals("_SUCCESS");
        // HDFS lists an open file as empty until its first block is full.
        boolean mayHoldRows = child.isFolder() || child.length() > 0 || isInUse(child);
        if (mayHoldRows && !HiddenNames.isBookkeeping(child.name())) {
            skipped.add(name + (child.isFolder() ? "/" : ""));
        }
    }
}
