package dev.millrace.bulk.run;

import dev.millrace.api.config.Node;
import dev.millrace.api.internal.Version1Output;
import dev.millrace.api.load.Data;
import dev.millrace.api.load.Output;
import dev.millrace.api.page.Schema;
import dev.millrace.bulk.LoadConfig;
import dev.millrace.bulk.Names;
import dev.millrace.records.config.YamlReader;
import dev.millrace.records.json.Json;
import dev.millrace.storage.LocalFiles;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Function;

/** What all runs of one load share: its identity, its files, and the steps of a commit, which recovery repeats. */
final class Job {
    private final RunFiles files;
    private final Node.Mapping plainConfig;
    private final Function<Node.Mapping, LoadConfig> reader;
    private final Messages messages;
    private final Output.Guarantee guarantee;
    private final String destination;
    private final String destinationInVersion1;
    private final String owner;
    private final Path journal;
    private final boolean journaled;

    Job(RunFiles files, Function<Node.Mapping, LoadConfig> reader, Messages messages) {
        this.files = files;
        this.plainConfig = YamlReader.read(files.config());
        this.reader = reader;
        this.messages = messages;
        LoadConfig config = config();
        Output output = config.output();
        guarantee = output.guarantee();
        destination = output.destination();
        destinationInVersion1 = output instanceof Version1Output old ? old.destinationInVersion1() : destination;
        owner = files.owner(destination);
        journal = files.journal(owner);
        // A replacing commit that was cut short is also mended by running the load again, so such a load still runs
        // where it has no place for a journal.
        journaled = files.isIncremental()
                || config.input().lastStep().isPresent()
                || guarantee == Output.Guarantee.STAGED
                || (guarantee == Output.Guarantee.REPLACING && RunFiles.canCreate(journal));
    }

    /** The config with the diff as it is now. */
    LoadConfig config() {
        return reader.apply(plainConfig.merge(files.readDiff()));
    }

    RunFiles files() {
        return files;
    }

    String destination() {
        return destination;
    }

    String owner() {
        return owner;
    }

    Output.Guarantee guarantee() {
        return guarantee;
    }

    /** Whether the output holds rows back until the commit. */
    boolean isStaged() {
        return guarantee != Output.Guarantee.AT_LEAST_ONCE;
    }

    void note(String message) {
        messages.note(message);
    }

    void warn(String message) {
        messages.warn(message);
    }

    /** A digest of the part of the config that decides which rows are loaded, as that version of the journal has it. */
    String inputDigest(int version) {
        Data plain = Data.of(plainConfig.plain());
        String filters =
                version == 1 ? "" : Json.text(Arrays.asList(plain.values().get("filters")));
        return Names.digest(canonical(plain.data("in")) + filters);
    }

    static String canonical(Data data) {
        return Json.text(new TreeMap<>(data.values()));
    }

    boolean hasDestinationOf(RunRecord run) {
        return run.destination().equals(run.version() == 1 ? destinationInVersion1 : destination);
    }

    /** The owner under whose name a run has staged its rows. */
    String ownerOf(RunRecord run) {
        return run.owner().orElseGet(() -> files.ownerInVersion1(destinationInVersion1));
    }

    Output.Load begin(LoadConfig config, Schema schema, int tasks, String stagingOwner) throws IOException {
        return config.output().begin(new Output.Job(schema, tasks, stagingOwner, files.isIncremental()));
    }

    /** Keeps a second run of this load out. */
    Closeable lock() throws IOException {
        return journaled ? files.lock(owner) : () -> {};
    }

    /** Where this run's journal goes. */
    Path journal() {
        return journal;
    }

    /** The journal that an earlier run has left, if there is one. */
    Optional<Path> findJournal() {
        return files.journals(owner, destinationInVersion1).stream()
                .filter(Files::exists)
                .findFirst();
    }

    void writeJournal(Path file, RunRecord run) throws IOException {
        if (journaled) {
            run.write(file);
        }
    }

    void deleteJournal(Path file) throws IOException {
        if (Files.deleteIfExists(file)) {
            LocalFiles.syncFolder(LocalFiles.parent(file));
        }
    }

    Optional<RunRecord> readResumeFile() throws IOException {
        return files.resume().isPresent() ? RunRecord.read(files.resume().get()) : Optional.empty();
    }

    void deleteResumeFile() throws IOException {
        if (files.resume().isPresent()) {
            Files.deleteIfExists(files.resume().get());
        }
    }

    /** Commits the output, and records in the journal that it has. A commit that is refused leaves no journal. */
    RunRecord commitOutput(Output.Load load, RunRecord run, Path file) throws IOException {
        Data outputDiff;
        try {
            outputDiff = load.commit(run.outputReports());
        } catch (Output.Refused e) {
            deleteJournal(file);
            throw e;
        }
        RunRecord committed = run.asCommitted(outputDiff);
        writeJournal(file, committed);
        return committed;
    }

    /** Gives the reject file of a committed run its name. It can be repeated. */
    Optional<Path> publishRejects(LoadConfig config, RunRecord run) throws IOException {
        RejectFiles rejects = new RejectFiles(config.rejectFolder(), ownerOf(run));
        List<String> staged = run.tasks().stream().map(TaskResult::rejects).toList();
        Optional<Path> file = rejects.publish(run.started(), staged);
        if (file.isPresent()) {
            note("The rejected rows are in " + file.get());
            rejects.delete(staged);
        } else if (run.counts().rejected() > 0) {
            warn(run.counts().rejected() + " rows were rejected, and their file is not in " + config.rejectFolder());
        }
        return file;
    }

    /** Advances the diff, after which no task of the run may be resumed. It can be repeated. */
    void advance(Data diff) throws IOException {
        files.writeDiff(plainConfig, diff);
        deleteResumeFile();
    }
}
