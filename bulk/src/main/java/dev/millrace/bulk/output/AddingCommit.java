package dev.millrace.bulk.output;

import dev.millrace.api.load.Output;
import dev.millrace.storage.Store;
import dev.millrace.storage.TruncatingStore;
import dev.millrace.storage.commit.LocatedFile;
import dev.millrace.storage.commit.LocatedFile.State;
import dev.millrace.storage.commit.PendingFile;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.Predicate;

/**
 * The policy of a run with {@code -c}: each new part gets the first free name, in order. The caller holds the
 * destination's lock.
 *
 * <p>A staged file that is missing after a crash may have been published or deleted. It counts as published only if it is
 * found under a final name, or if the receipt covers it. The receipt is an empty hidden file whose name ends in the number
 * of parts published so far. It is the proof for parts that a consumer has taken away, and it stays until the
 * coordinator has recorded the commit and discards the staged files.
 */
final class AddingCommit {
    private final TruncatingStore store;
    private final PartFolder folder;
    private final List<PendingFile> parts;
    private final String receiptPrefix;

    /** The partition of each part. */
    private final List<String> partitions;

    private final Map<String, Integer> triedNumbers = new HashMap<>();

    /** There must be at least one part. */
    AddingCommit(PartFolder folder, List<Part> staged) {
        this.store = folder.store();
        this.folder = folder;
        parts = Part.files(staged);
        partitions = staged.stream().map(Part::partition).toList();
        receiptPrefix = parts.get(0).hiddenName() + "-published-";
    }

    /** Makes a commit that has not been tried before, and returns the paths of the new parts. */
    List<String> commit() throws IOException {
        List<LocatedFile> located = folder.committer().locate(parts, List.of());
        Optional<LocatedFile> missing = State.MISSING.firstIn(located);
        if (missing.isPresent()) {
            throw FileLoad.refusal(missing.get());
        }
        return publish(located, 0);
    }

    /**
     * Finishes a commit that may have been interrupted, and returns the paths of the new parts that are still there.
     *
     * @param version1Start when the run began, if its journal is of version 1 and so cannot identify its parts
     */
    List<String> finish(OptionalLong version1Start) throws IOException {
        List<LocatedFile> located = locate();
        int receipted = folder.numbersAfter(receiptPrefix).max().orElse(0);
        int proved = Math.max(
                receipted, version1Start.isPresent() ? publishedInVersion1(located, version1Start.getAsLong()) : 0);
        Optional<LocatedFile> missing = State.MISSING.firstIn(located.subList(proved, parts.size()));
        if (missing.isEmpty()) {
            return publish(located, receipted);
        }
        // Parts are published in order, so nothing has changed while the first one is still staged.
        if (proved == 0
                && State.PUBLISHED.firstIn(located).isEmpty()
                && store.find(parts.get(0).hidden()).isPresent()) {
            throw FileLoad.refusal(missing.get());
        }
        throw new Output.InDoubt("the part that was staged as " + missing.get().path()
                + " is gone, and nothing shows that it got its final name");
    }

    /** Deletes the published parts that are still there. */
    void rollBack() throws IOException {
        for (LocatedFile part : locate()) {
            if (part.state() == State.PUBLISHED) {
                store.delete(part.path());
            }
        }
        store.syncNames();
    }

    private List<String> publish(List<LocatedFile> located, int receipted) throws IOException {
        List<String> paths = new ArrayList<>();
        for (int index = 0; index < parts.size(); index++) {
            LocatedFile part = located.get(index);
            if (part.state() == State.PUBLISHED || store.find(part.path()).isPresent()) {
                String partition = partitions.get(index);

                paths.add(folder.committer().publish(part, taken -> nextPath(partition, taken)));
            } else if (index >= receipted && !part.file().identity().isEmpty()) {
                throw new Output.InDoubt("something else deleted or moved " + part.path() + " during the commit");
            }
            if (index >= receipted) {
                advanceReceipt(index);
            }
        }
        store.syncNames();
        return paths;
    }

    private String nextPath(String partition, int taken) throws Output.Refused {
        if (taken > 0 && !folder.isNumbered()) {
            throw new Output.Refused(
                    folder.partition(partition).path(0)
                            + " exists, and a run with -c overwrites nothing; move it away, or put a number into sequence_format");
        }
        return folder.partition(partition).path(triedNumbers.merge(partition, 1, Integer::sum) - 1);
    }

    private void advanceReceipt(int from) throws IOException {
        String next = folder.resolve(receiptPrefix + (from + 1));
        if (from == 0) {
            store.create(next).close();
        } else if (!store.rename(folder.resolve(receiptPrefix + from), next)) {
            throw new IOException("something else has just made " + next);
        }
    }

    /** A consumer may have left gaps among the numbers, so any visible file may be one of the parts. */
    private List<LocatedFile> locate() throws IOException {
        return folder.committer().locate(parts, visibleFiles(file -> true));
    }

    /**
     * Counts the published parts of a journal that cannot identify them. Those before the first that is still staged were
     * renamed. If none is staged, the folder must have as many parts that are newer than the run.
     */
    private int publishedInVersion1(List<LocatedFile> located, long started) throws IOException {
        Optional<LocatedFile> staged = State.STAGED.firstIn(located);
        if (staged.isPresent()) {
            return located.indexOf(staged.get());
        }
        String number = "[0-9a-f]+";
        String pattern = folder.path(0).replaceAll(number, "0");
        long newer = visibleFiles(file -> file.modified() >= started).stream()
                .filter(path -> path.replaceAll(number, "0").equals(pattern))
                .count();
        return newer >= parts.size() ? parts.size() : 0;
    }

    /** Lists the paths of files beside the first part of each partition. The sequence format may put that part into a subfolder. */
    private List<String> visibleFiles(Predicate<Store.Child> wanted) throws IOException {
        List<String> paths = new ArrayList<>();
        for (String partition : new LinkedHashSet<>(partitions)) {
            String first = folder.partition(partition).path(0);
            String parent = first.substring(0, first.lastIndexOf('/') + 1);
            store.children(parent).stream()
                    .filter(child -> !child.isFolder() && !child.name().startsWith(Store.HIDDEN) && wanted.test(child))
                    .forEach(child -> paths.add(parent + child.name()));
        }
        return paths;
    }
}
