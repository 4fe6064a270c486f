package dev.millrace.bulk.run;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.millrace.api.config.Node;
import dev.millrace.api.load.Data;
import dev.millrace.api.load.Output;
import dev.millrace.bulk.LoadConfig;
import dev.millrace.bulk.Names;
import dev.millrace.records.config.YamlReader;
import dev.millrace.records.config.YamlWriter;
import dev.millrace.storage.LocalFiles;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;

/** The config of a load, and the state that its runs keep on disk: the diff, the journal and the resume file. */
final class LoadState {
    private static final String DIFF_HEADER = "# Millrace diff, version 1\n";

    final RunFiles files;
    final LoadIdentity identity;
    final Output.Guarantee guarantee;

    /** The journal that this run will write. That of an earlier run may be in another place. */
    final Journal journal;

    private final Node.Mapping configFile;
    private final Function<Node.Mapping, LoadConfig> reader;
    private final Version1Migration migration;

    LoadState(RunFiles files, Function<Node.Mapping, LoadConfig> reader) {
        this.files = files;
        this.reader = reader;
        configFile = YamlReader.read(files.config());
        LoadConfig config = config();
        Output output = config.output();
        Data plain = Data.of(configFile.plain());
        guarantee = output.guarantee();
        identity = LoadIdentity.of(files, plain, output.destination());
        migration = new Version1Migration(files, plain, output, identity);
        Path location = Journal.location(files, identity.owner());
        // Running the load again also repairs an interrupted replacing commit, so such a load may do without a journal.
        boolean journaled = files.isIncremental()
                || config.input().lastStep().isPresent()
                || guarantee == Output.Guarantee.STAGED
                || (guarantee == Output.Guarantee.REPLACING && Journal.canCreate(location));
        journal = new Journal(location, journaled);
    }

    /** Returns the config, merged with the diff file as that is now. */
    LoadConfig config() {
        return reader.apply(configFile.merge(readDiff()));
    }

    /** Whether the output holds rows back until the commit. */
    boolean isStaged() {
        return guarantee != Output.Guarantee.AT_LEAST_ONCE;
    }

    boolean hasDestinationOf(RunRecord run) {
        return run.info().load().destination().equals(identity.destination());
    }

    Closeable lock() throws IOException {
        return journal.lock(identity.owner(), "another run of " + files.config() + " has not ended yet");
    }

    /** Finds the journal that an earlier run has left. */
    Optional<Journal> findJournal() {
        return Journal.earlierLocations(files, identity.owner(), migration.owner()).stream()
                .filter(Files::exists)
                .map(file -> new Journal(file, journal.enabled()))
                .findFirst();
    }

    Optional<RunRecord> read(Journal earlier) throws IOException {
        return RunRecord.read(
                earlier.file(), run -> migration.journal(run, config().input().lastStep()));
    }

    Optional<RunRecord> readResumeFile() throws IOException {
        return files.resume().isPresent()
                ? RunRecord.read(files.resume().get(), migration::resumeFile)
                : Optional.empty();
    }

    void deleteResumeFile() throws IOException {
        if (files.resume().isPresent()) {
            Files.deleteIfExists(files.resume().get());
        }
    }

    private Node.Mapping readDiff() {
        return files.diff()
                .filter(Files::exists)
                .map(YamlReader::readState)
                .orElseGet(() -> Node.of(Map.of(), configFile.origin()));
    }

    /**
     * Merges a committed run's changes into the diff, and deletes the resume file, whose tasks are now loaded. Keys that the
     * changes do not mention keep their values. Repeating the call does no harm.
     */
    void advance(Data changes) throws IOException {
        Data diff = Data.of(readDiff().plain());
        for (String side : List.of(LoadConfig.IN.key(), LoadConfig.OUT.key())) {
            diff = diff.with(side, diff.data(side).plus(changes.data(side)));
        }
        Node.Mapping updated = Node.of(diff.values(), configFile.origin());
        if (files.diff().isPresent()) {
            replace(files.diff().get(), DIFF_HEADER + YamlWriter.write(updated));
        }
        if (files.next().isPresent()) {
            replace(files.next().get(), YamlWriter.write(configFile.merge(updated)));
        }
        deleteResumeFile();
    }

    private static void replace(Path file, String text) throws IOException {
        LocalFiles.replace(Names.realPath(file), out -> out.write(text.getBytes(UTF_8)));
    }
}
