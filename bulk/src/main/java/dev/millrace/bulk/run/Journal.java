package dev.millrace.bulk.run;

import dev.millrace.api.load.Output;
import dev.millrace.bulk.Names;
import dev.millrace.bulk.StoreLock;
import dev.millrace.storage.LocalFiles;
import dev.millrace.storage.Location;
import dev.millrace.storage.Store;
import dev.millrace.storage.StoreOptions;
import dev.millrace.storage.Stores;
import dev.millrace.storage.TruncatingStore;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;

/**
 * The write-ahead record of a commit. While the file exists, the commit is unfinished, and the next run must finish it.
 *
 * @param enabled false for a load that a repeated run repairs without a journal. Such a load writes none and takes no lock.
 */
record Journal(Path file, boolean enabled) {
    /** Is long enough for one of two runs that start together to get the lock. */
    private static final Duration LOCK_TIMEOUT = Duration.ofMillis(500);

    /** Chooses the place for a new journal: beside the diff file or the config, so that the runs of all users find it. */
    static Path location(RunFiles files, String owner) {
        if (files.stateFile().isPresent()) {
            return beside(Names.realPath(files.stateFile().get()));
        }
        Path besideConfig = besideConfig(files, owner);
        return Files.isRegularFile(files.config()) && canCreate(besideConfig) ? besideConfig : inHome(files, owner);
    }

    /** Lists every place where an earlier run of the load may have left its journal. */
    static List<Path> earlierLocations(RunFiles files, String owner, String ownerInVersion1) {
        return files.stateFile()
                .map(file -> List.of(location(files, owner), beside(file)))
                .orElseGet(() ->
                        List.of(besideConfig(files, owner), inHome(files, owner), inHome(files, ownerInVersion1)));
    }

    private static Path beside(Path stateFile) {
        return stateFile.resolveSibling(Store.HIDDEN + stateFile.getFileName() + ".commit");
    }

    private static Path besideConfig(RunFiles files, String owner) {
        return Names.realPath(files.config()).resolveSibling(Store.HIDDEN + owner + ".commit");
    }

    private static Path inHome(RunFiles files, String owner) {
        return files.home().resolve(owner + ".commit");
    }

    /** Whether this user could create the file and its missing folders. */
    static boolean canCreate(Path file) {
        Path folder = LocalFiles.parent(file);
        return Files.exists(folder) ? Files.isDirectory(folder) && Files.isWritable(folder) : canCreate(folder);
    }

    /** Takes the lock that keeps a second run of the load out, or fails with the given message. */
    Closeable lock(String owner, String refusal) throws IOException {
        if (!enabled) {
            return () -> {};
        }
        TruncatingStore local = Stores.open(Location.LOCAL, StoreOptions.DEFAULT, TruncatingStore.class);
        return new StoreLock(local, LocalFiles.parent(file).toString(), owner, "run").acquire(LOCK_TIMEOUT, refusal);
    }

    void write(RunRecord run) throws IOException {
        if (enabled) {
            run.write(file);
        }
    }

    /** Commits the output, and records that it has. If the output refuses the commit, the journal is deleted. */
    RunRecord commit(Output.Load load, RunRecord run) throws IOException {
        try {
            RunRecord committed = run.afterCommit(load.commit(run.outputReports()));
            write(committed);
            return committed;
        } catch (Output.Refused e) {
            delete();
            throw e;
        }
    }

    void delete() throws IOException {
        if (Files.deleteIfExists(file)) {
            LocalFiles.syncFolder(LocalFiles.parent(file));
        }
    }
}
