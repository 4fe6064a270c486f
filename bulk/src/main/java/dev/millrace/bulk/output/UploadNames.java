package dev.millrace.bulk.output;

import static java.util.Objects.requireNonNull;

import dev.millrace.api.load.Output;
import dev.millrace.storage.UploadStore;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Names the parts of a run before they are uploaded, since an upload cannot change its name. A run without {@code -c} counts
 * from 0. One with it passes over the names that files or other uploads have.
 */
final class UploadNames {
    private final UploadFolder folder;
    private final Output.Job job;

    /** The paths that this run has given out, or has kept from a failed one. */
    private final Set<String> used = new HashSet<>();

    private final Set<String> announced = new HashSet<>();
    private final Map<String, Set<String>> files = new HashMap<>();
    private final Map<String, Integer> nextNumbers = new HashMap<>();
    private final List<String> freePaths = new ArrayList<>();
    private @Nullable Set<String> uploading;

    UploadNames(UploadFolder folder, Output.Job job) {
        this.folder = folder;
        this.job = job;
    }

    synchronized void keep(String path) {
        used.add(path);
    }

    /** Returns the path for a task's only part. The parts are in the order of the tasks, unless the run was resumed. */
    synchronized String ofTask(int task) throws IOException {
        while (freePaths.size() < job.tasks()) {
            freePaths.add(nextFree(""));
        }
        return used.add(freePaths.get(task)) ? announce(freePaths.get(task)) : next("");
    }

    /** Returns the next path in a partition. */
    synchronized String next(String partition) throws IOException {
        String path = nextFree(partition);
        while (!used.add(path)) {
            path = nextFree(partition);
        }
        return announce(path);
    }

    private String announce(String path) throws IOException {
        if (announced.add(UploadFolder.nameOf(path))) {
            folder.announce(path);
        }
        return path;
    }

    private String nextFree(String partition) throws IOException {
        while (true) {
            String path = numbered(partition, nextNumbers.merge(partition, 1, Integer::sum) - 1);
            if (!job.incremental() || !isTaken(partition, path)) {
                return path;
            }
        }
    }

    private boolean isTaken(String partition, String path) throws IOException {
        // The uploads are listed first, so that one which is completed meanwhile is among the files.
        Set<String> names = uploading != null
                ? uploading
                : folder.unfinished().stream().map(UploadStore.Unfinished::name).collect(Collectors.toSet());
        uploading = names;
        if (!files.containsKey(partition)) {
            files.put(partition, folder.files(partition));
        }
        return names.contains(UploadFolder.nameOf(path))
                || requireNonNull(files.get(partition)).contains(path);
    }

    synchronized List<String> kept() {
        return List.copyOf(used);
    }

    /** Names the parts of one attempt on a cluster. Task t of n has the numbers t, t + n and so on, so tasks never collide. */
    final class Strided {
        private final int task;
        private final Map<String, Integer> nextRounds = new HashMap<>();
        private int highest;

        Strided(int task) {
            this.task = task;
        }

        String next(String partition) throws IOException {
            synchronized (UploadNames.this) {
                while (true) {
                    int number = task + job.tasks() * (nextRounds.merge(partition, 1, Integer::sum) - 1);
                    String path = numbered(partition, number);
                    if (!used.contains(path) && !(job.incremental() && isTaken(partition, path))) {
                        highest = Math.max(highest, number);
                        return announce(path);
                    }
                }
            }
        }

        int highest() {
            return highest;
        }
    }

    private String numbered(String partition, int number) throws IOException {
        if (number > 0 && !folder.isNumbered()) {
            throw new IOException(folder.store().root() + folder.path(partition, 0)
                    + " is taken; move it away, or put a number into sequence_format");
        }
        return folder.path(partition, number);
    }
}
