package dev.millrace.bulk.run;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.millrace.api.config.Node;
import dev.millrace.api.config.Origin;
import dev.millrace.api.load.Data;
import dev.millrace.bulk.Names;
import dev.millrace.bulk.StoreLock;
import dev.millrace.records.config.YamlReader;
import dev.millrace.records.config.YamlWriter;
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
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/**
 * The files of one load.
 *
 * @param diff what {@code -c} names
 * @param next what {@code -o} names: the config with the diff in it
 * @param resume what {@code -r} names
 * @param home holds the journal of a load without a diff file, if its config is in a read-only folder
 */
public record RunFiles(Path config, Optional<Path> diff, Optional<Path> next, Optional<Path> resume, Path home) {
    private static final String DIFF_HEADER = "# Millrace diff, version 1\n";

    /** Enough for one of two runs that start together to win. */
    private static final Duration LOCK_PATIENCE = Duration.ofMillis(500);

    boolean isIncremental() {
        return diff.isPresent() || next.isPresent();
    }

    private Optional<Path> stateFile() {
        return diff.or(() -> next);
    }

    /**
     * Identifies the load, whatever the working folder and however its paths are spelt. A diff file belongs to one load,
     * wherever that writes. Without one, a load is a config and a destination.
     */
    String owner(String destination) {
        return Names.digest(stateFile()
                .map(file -> Names.realPath(file).toString())
                .orElseGet(() -> Names.realPath(config) + "\n" + destination));
    }

    String ownerInVersion1(String destination) {
        return Names.digest(Path.of("").toAbsolutePath() + "\n"
                + diff.orElse(config).toAbsolutePath().normalize() + (isIncremental() ? "" : "\n" + destination));
    }

    /** The journal is beside the diff file, or else beside the config, so that every user and every home finds it. */
    Path journal(String owner) {
        return stateFile()
                .map(file -> journalBeside(Names.realPath(file)))
                .orElseGet(() -> Files.isRegularFile(config) && canCreate(besideConfig(owner))
                        ? besideConfig(owner)
                        : inHome(owner));
    }

    /** Every place where an earlier run of this load may have left its journal. */
    List<Path> journals(String owner, String destinationInVersion1) {
        return stateFile()
                .map(file -> List.of(journal(owner), journalBeside(file)))
                .orElseGet(() ->
                        List.of(besideConfig(owner), inHome(owner), inHome(ownerInVersion1(destinationInVersion1))));
    }

    private static Path journalBeside(Path file) {
        return file.resolveSibling(Store.HIDDEN + file.getFileName() + ".commit");
    }

    private Path besideConfig(String owner) {
        return Names.realPath(config).resolveSibling(Store.HIDDEN + owner + ".commit");
    }

    private Path inHome(String owner) {
        return home.resolve(owner + ".commit");
    }

    /** Whether this user could make the file and its missing folders. */
    static boolean canCreate(Path file) {
        Path folder = LocalFiles.parent(file);
        return Files.exists(folder) ? Files.isDirectory(folder) && Files.isWritable(folder) : canCreate(folder);
    }

    /** Keeps a second run of this load out. */
    Closeable lock(String owner) throws IOException {
        TruncatingStore local = Stores.open(Location.LOCAL, StoreOptions.DEFAULT, TruncatingStore.class);
        return new StoreLock(local, LocalFiles.parent(journal(owner)).toString(), owner, "run")
                .acquire(LOCK_PATIENCE, "another run of " + config + " has not ended yet");
    }

    /** Empty if there is none yet. */
    Node.Mapping readDiff() {
        return diff.filter(Files::exists).map(YamlReader::read).orElseGet(() -> Node.of(Map.of(), Origin.GENERATED));
    }

    /** What a run says nothing about stays as it was. */
    void writeDiff(Node.Mapping plainConfig, Data changes) throws IOException {
        Data old = Data.of(readDiff().plain());
        Map<String, Object> sides = new TreeMap<>();
        List.of("in", "out")
                .forEach(side ->
                        sides.put(side, old.data(side).plus(changes.data(side)).values()));
        Node.Mapping updated = Node.of(old.plus(new Data(sides)).values(), plainConfig.origin());
        if (diff.isPresent()) {
            write(diff.get(), DIFF_HEADER + YamlWriter.write(updated));
        }
        if (next.isPresent()) {
            write(next.get(), YamlWriter.write(plainConfig.merge(updated)));
        }
    }

    private static void write(Path file, String text) throws IOException {
        LocalFiles.replace(Names.realPath(file), out -> out.write(text.getBytes(UTF_8)));
    }
}
