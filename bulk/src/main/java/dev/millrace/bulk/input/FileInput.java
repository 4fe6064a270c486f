package dev.millrace.bulk.input;

import dev.millrace.api.config.ComponentType;
import dev.millrace.api.config.Setting;
import dev.millrace.api.config.Settings;
import dev.millrace.api.config.ValueType;
import dev.millrace.api.load.GuessResult;
import dev.millrace.api.load.Input;
import dev.millrace.api.load.Output;
import dev.millrace.records.Compressions;
import dev.millrace.records.guess.Guess;
import dev.millrace.records.guess.Sample;
import dev.millrace.storage.Location;
import dev.millrace.storage.Store;
import dev.millrace.storage.StoreOptions;
import dev.millrace.storage.Stores;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;

/** Files on the local disk or on HDFS, with one task each. */
public final class FileInput implements Input {
    private static final Setting<Location> PREFIX = Setting.of(
                    "path_prefix",
                    new ValueType<>("path", Location::parse),
                    "Every file whose path begins with this is read, and every folder. It is local, or `hdfs://`.")
            .required();
    private static final Setting<Boolean> FOLLOW_LINKS =
            Setting.flag("follow_symlinks", false, "Whether links to folders are followed.");
    private static final Setting<Boolean> READ_HIDDEN = Setting.flag(
            "read_hidden_files",
            false,
            "Whether names that begin with `_` or `.`, and files in use such as `*.tmp`, are read too.");

    public static final ComponentType<Input> TYPE = new ComponentType<>(
            Input.class,
            List.of("file"),
            "Reads files.",
            List.of(
                    PREFIX,
                    Guess.PARSER,
                    Compressions.DECODERS,
                    FOLLOW_LINKS,
                    READ_HIDDEN,
                    FilePlan.ON_CHANGE,
                    LoadedFiles.LAST_PATH,
                    LoadedFiles.LOADED),
            FileInput::new);

    private final Settings options;
    private final LoadedFiles loaded;

    private FileInput(Settings options) {
        this.options = options;
        loaded = new LoadedFiles(options);
    }

    private Store connect() throws IOException {
        return Stores.open(options.get(PREFIX).rootOrLocal(), StoreOptions.DEFAULT);
    }

    private List<FileListing.Found> list(Store store, boolean mayBeEmpty) throws IOException {
        Location prefix = options.get(PREFIX);
        FileListing listing = new FileListing(store, prefix, options.get(FOLLOW_LINKS), options.get(READ_HIDDEN));
        listing.passedOver()
                .ifPresent(names -> options.warn(
                        PREFIX,
                        "passed over as hidden or in use: " + names + ". To read such files, set " + READ_HIDDEN.key()
                                + ": true"));
        if (!listing.files().isEmpty() || listing.isEmptyResult()) {
            return listing.files();
        }
        // A prefix without a last slash is known to name a folder only once files have come from it.
        String folder = loaded.cameFrom(prefix.root() + prefix.path()) ? prefix.path() : listing.folder();
        boolean isPattern = prefix.path().contains("*");
        if (!isPattern && store.find(store.absolute(folder)).isEmpty()) {
            throw options.invalid(
                    PREFIX, "no file's path begins with this, since the folder " + folder + " does not exist");
        }
        if (!mayBeEmpty || isPattern) {
            throw options.invalid(
                    PREFIX,
                    "no file's path begins with this"
                            + (listing.passedOver().isPresent() ? ", other than hidden files and files in use" : "")
                            + (isPattern ? "; write a prefix, without *" : ""));
        }
        if (loaded.lastPath().isEmpty()) {
            options.warn(PREFIX, "no file has been found under " + prefix.root() + prefix.path() + " so far");
        }
        return List.of();
    }

    @Override
    public GuessResult guess(long budget, List<String> guessers) throws IOException {
        try (Store store = connect()) {
            List<FileListing.Found> files = list(store, false);
            List<FileListing.Found> fresh =
                    files.stream().filter(file -> !loaded.contains(file.name())).toList();
            return Guess.of(
                    options,
                    (fresh.isEmpty() ? files : fresh)
                            .stream()
                                    .map(file -> new Sample.File(file.name(), () -> store.openToRead(file.path())))
                                    .toList(),
                    budget,
                    guessers);
        }
    }

    @Override
    public Plan plan(Purpose purpose) throws IOException {
        Decoding decoding = Decoding.of(options);
        Store store = connect();
        try {
            boolean incremental = purpose == Purpose.INCREMENTAL_RUN;
            List<FileListing.Found> present =
                    list(store, incremental || loaded.lastPath().isPresent());
            return new FilePlan(options, store, decoding, loaded, present, incremental);
        } catch (IOException | RuntimeException e) {
            store.close();
            throw e;
        }
    }

    /**
     * Fails if the run would load the rows of an earlier one again, from the parts that it wrote. A run that reads only parts,
     * and replaces them, repeats nothing.
     */
    public void refuseOwnOutput(Plan plan, Output output, boolean incremental) {
        List<String> paths =
                plan.tasks().stream().map(task -> task.text("path")).toList();
        String root = options.get(PREFIX).root();
        List<String> own = paths.stream()
                .filter(path -> output.writesTo(
                        root.isEmpty() ? Path.of(path).toAbsolutePath().toString() : path))
                .toList();
        if (!own.isEmpty() && (incremental || own.size() < paths.size())) {
            throw options.invalid(
                    PREFIX,
                    "this also matches the load's own output, so rows would be loaded twice: "
                            + FileListing.firstFew(own)
                            + ". Narrow it, or move the output and its path_prefix elsewhere");
        }
    }
}
