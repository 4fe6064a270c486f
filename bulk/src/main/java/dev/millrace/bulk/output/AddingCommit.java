package dev.millrace.bulk.output;

import dev.millrace.api.load.Output;
import dev.millrace.storage.Store;
import dev.millrace.storage.TruncatingStore;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;

/**
 * Gives each new part the first free name, in order. The caller holds the destination's lock.
 *
 * <p>A staged file that is missing after a crash may have been published or deleted. It counts as published only if it is
 * found under a final name, or if the receipt covers it. The receipt is an empty hidden file whose name ends in the number
 * of parts published so far. It is the proof for parts that a consumer has taken away, and it stays until the
 * coordinator has recorded the commit and discards the staged files.
 */
final class AddingCommit {
    private final TruncatingStore store;
    private final PartNames names;
    private final List<Part> parts;
    private final String receiptPrefix;

    /** There must be at least one part. */
    AddingCommit(TruncatingStore store, PartNames names, List<Part> parts) {
        this.store = store;
        this.names = names;
        this.parts = parts;
        receiptPrefix = parts.get(0).name() + "-published-";
    }

    /** Makes a commit that has not been tried before, and gives the paths of the new parts. */
    List<String> commit() throws IOException {
        for (Part part : parts) {
            if (!part.isStaged(store)) {
                throw refusal(part);
            }
        }
        return publish(Map.of(), 0);
    }

    /**
     * Finishes a commit that may have been cut short.
     *
     * @param version1Start when the run began, if its journal is of version 1 and so cannot identify its parts
     */
    List<String> finish(OptionalLong version1Start) throws IOException {
        Map<Part, String> found = findPublished();
        int receipted = store.list(names.folder()).stream()
                .filter(name -> name.startsWith(receiptPrefix))
                .mapToInt(name -> Integer.parseInt(name.substring(receiptPrefix.length())))
                .max()
                .orElse(0);
        int proved =
                Math.max(receipted, version1Start.isPresent() ? publishedInVersion1(version1Start.getAsLong()) : 0);
        for (Part part : parts.subList(proved, parts.size())) {
            if (!found.containsKey(part) && !part.isStaged(store)) {
                if (proved == 0
                        && found.isEmpty()
                        && store.find(parts.get(0).staged()).isPresent()) {
                    throw refusal(part);
                }
                throw new Output.InDoubt("the part that was staged as " + part.staged()
                        + " is gone, and nothing shows that it got its final name");
            }
        }
        return publish(found, receipted);
    }

    /** Deletes the published parts that are still there. */
    void rollBack() throws IOException {
        for (String path : findPublished().values()) {
            store.delete(path);
        }
        store.syncNames();
    }

    private List<String> publish(Map<Part, String> found, int receipted) throws IOException {
        List<String> paths = new ArrayList<>();
        int number = 0;
        for (int index = 0; index < parts.size(); index++) {
            Part part = parts.get(index);
            if (found.containsKey(part)) {
                store.delete(part.staged()); // A local rename that was cut short leaves both names.
                paths.add(found.get(part));
            } else if (store.find(part.staged()).isPresent()) {
                while (!store.rename(part.staged(), names.path(number))) {
                    if (!names.isNumbered()) {
                        throw new Output.Refused(
                                names.path(0)
                                        + " exists, and a run with -c overwrites nothing; move it away, or put a number into sequence_format");
                    }
                    number++;
                }
                paths.add(names.path(number++));
            } else if (index >= receipted && part.entry().isPresent()) {
                throw new Output.InDoubt("something else deleted or moved " + part.staged() + " during the commit");
            }
            if (index >= receipted) {
                advanceReceipt(index);
            }
        }
        store.syncNames();
        return paths;
    }

    private void advanceReceipt(int from) throws IOException {
        String next = names.inFolder(receiptPrefix + (from + 1));
        if (from == 0) {
            store.create(next).close();
        } else if (!store.rename(names.inFolder(receiptPrefix + from), next)) {
            throw new IOException("something else has just made " + next);
        }
    }

    private Map<Part, String> findPublished() throws IOException {
        Map<Store.Entry, Part> byEntry = new HashMap<>();
        parts.forEach(part -> part.entry().ifPresent(entry -> byEntry.put(entry, part)));
        Map<Part, String> found = new HashMap<>();
        for (Store.Child file : visibleFiles()) {
            String path = finalFolder() + "/" + file.name();
            Part part = store.find(path).map(byEntry::get).orElse(null);
            if (part != null && part.isAt(store, path)) {
                found.put(part, path);
            }
        }
        return found;
    }

    /**
     * The parts before the first that is still staged were renamed. If none is staged, the folder must have as many files
     * that are newer than the run.
     */
    private int publishedInVersion1(long started) throws IOException {
        for (int index = 0; index < parts.size(); index++) {
            if (parts.get(index).isStaged(store)) {
                return index;
            }
        }
        return visibleFiles().stream()
                                .filter(file -> file.modified() >= started && isPartName(file.name()))
                                .count()
                        >= parts.size()
                ? parts.size()
                : 0;
    }

    private boolean isPartName(String name) {
        String number = "[0-9a-f]+";
        return (finalFolder() + "/" + name)
                .replaceAll(number, "0")
                .equals(names.path(0).replaceAll(number, "0"));
    }

    private List<Store.Child> visibleFiles() throws IOException {
        return store.children(finalFolder().isEmpty() ? "/" : finalFolder()).stream()
                .filter(child -> !child.isFolder() && !child.name().startsWith(Store.HIDDEN))
                .toList();
    }

    private String finalFolder() {
        return names.path(0).substring(0, names.path(0).lastIndexOf('/'));
    }

    private static Output.Refused refusal(Part part) {
        return new Output.Refused("something else deleted, moved or changed " + part.staged());
    }
}
