package dev.millrace.bulk.input;

import dev.millrace.api.config.ComponentType;
import dev.millrace.api.config.Setting;
import dev.millrace.api.config.Settings;
import dev.millrace.api.config.ValueType;
import dev.millrace.api.load.Data;
import dev.millrace.api.load.GuessResult;
import dev.millrace.api.load.Input;
import dev.millrace.bulk.SchemaData;
import dev.millrace.records.Compressions;
import dev.millrace.records.guess.Guess;
import dev.millrace.records.guess.Sample;
import dev.millrace.records.text.TextColumn;
import dev.millrace.records.typed.TypedParser;
import dev.millrace.storage.Location;
import dev.millrace.storage.ObjectStore;
import dev.millrace.storage.Store;
import dev.millrace.storage.StoreOptions;
import dev.millrace.storage.Stores;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Files in any store, with one task each unless a cluster splits them. */
public final class FileInput implements Input {
    static final Setting<Location> PREFIX = Setting.of(
                    "path_prefix",
                    new ValueType<>("path", Location::parse),
                    "Every file whose path begins with this is read, and every folder. It may be a [glob](../../file-input.md#globs). It is local, `hdfs://` or [`s3://`](../../s3.md).")
            .required();
    static final Setting<String> EXCLUDE =
            Setting.list("exclude", "[Globs](../../file-input.md#globs) of the files and folders to pass over.");
    static final Setting<Boolean> FOLLOW_LINKS =
            Setting.flag("follow_symlinks", false, "Whether links to folders are followed.");
    static final Setting<Boolean> READ_HIDDEN = Setting.flag(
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
                    EXCLUDE,
                    PathColumns.PARTITIONS,
                    PathColumns.FILE_NAME,
                    PathColumns.FILE_PATH,
                    FOLLOW_LINKS,
                    READ_HIDDEN,
                    FileTaskReader.ON_CHANGE,
                    LoadedFiles.LAST_PATH,
                    LoadedFiles.LOADED),
            options -> new FileInput(options, StoreOptions.DEFAULT, any -> true, Integer.MAX_VALUE));

    private final Settings options;
    private final LoadedFiles loaded;

    private final StoreOptions storeOptions;
    private final Predicate<String> wanted;
    private final int maxNewFiles;

    /** It reads the files whose paths pass a test, and in each run at most so many that are not loaded yet. */
    FileInput(Settings options, StoreOptions storeOptions, Predicate<String> wanted, int maxNewFiles) {
        this.storeOptions = storeOptions;
        this.wanted = wanted;
        this.maxNewFiles = maxNewFiles;
        this.options = options;
        loaded = new LoadedFiles(options);
    }

    private Store connect() throws IOException {
        return Stores.open(options.get(PREFIX).rootOrLocal(), storeOptions);
    }

    private List<FileTask> list(Store store, boolean mayBeEmpty) throws IOException {
        Location prefix = options.get(PREFIX);
        FileListing listing = FileListing.of(store, options);
        listing.skipped()
                .ifPresent(names -> options.warn(
                        PREFIX,
                        "passed over as hidden or in use: " + names + ". To read such files, set " + READ_HIDDEN.key()
                                + ": true"));
        List<FileTask> chosen = new ArrayList<>();
        int fresh = 0;
        for (FileTask file : listing.files()) {
            if (wanted.test(file.path()) && (loaded.contains(file.path()) || fresh++ < maxNewFiles)) {
                chosen.add(file);
            }
        }
        if (!chosen.isEmpty() || listing.isEmptyResult()) {
            return chosen;
        }
        // A prefix without a last slash is known to name a folder only once files have come from it.
        String folder = loaded.cameFrom(prefix.root() + prefix.path()) ? prefix.path() : listing.folder();
        String noMatch =
                FileListing.hasWildcard(prefix) ? "no file's path matches this" : "no file's path begins with this";
        // On S3 a folder exists only while it has files.
        if (!(store instanceof ObjectStore)
                && store.find(store.absolute(folder)).isEmpty()) {
            throw options.invalid(PREFIX, noMatch + ", since the folder " + folder + " does not exist");
        }
        if (!mayBeEmpty) {
            throw options.invalid(
                    PREFIX,
                    noMatch
                            + (listing.skipped().isPresent() ? ", other than hidden files and files in use" : "")
                            + (listing.hasExcluded() ? ", once the excluded ones are left out" : ""));
        }
        if (loaded.lastPath().isEmpty()) {
            options.warn(PREFIX, "no file has been found under " + prefix.root() + prefix.path() + " so far");
        }
        return List.of();
    }

    @Override
    public GuessResult guess(long budget, List<String> guessers) throws IOException {
        try (Store store = connect()) {
            List<FileTask> files = list(store, false);
            List<FileTask> fresh =
                    files.stream().filter(file -> !loaded.contains(file.path())).toList();
            String root = options.get(PREFIX).root();
            List<Sample.File> samples = (fresh.isEmpty() ? files : fresh)
                    .stream()
                            .map(file -> new Sample.File(file.path(), () -> store.openToRead(file.pathIn(store, root))))
                            .toList();
            GuessResult guess = Guess.of(options, samples, budget, guessers);
            Set<String> keys = new LinkedHashSet<>(
                    PathColumns.partitions(samples.get(0).name()).keySet());
            if (guess.options().get(Guess.PARSER.key()) instanceof Map<?, ?> parser) {
                Data.of(parser).list(TextColumn.COLUMNS.key()).forEach(column -> keys.remove(column.text("name")));
            }
            if (keys.isEmpty() || options.isSet(PathColumns.PARTITIONS)) {
                return guess;
            }
            String note = "The files are in folders named key=value. To load those as columns, write "
                    + PathColumns.PARTITIONS.key() + ": " + keys + " under in";
            return new GuessResult(
                    guess.options(),
                    Stream.concat(guess.notes().stream(), Stream.of(note)).toList());
        }
    }

    @Override
    public Plan plan(Purpose purpose) throws IOException {
        Decoding decoding = Decoding.of(options);
        Store store = connect();
        try {
            List<FileTask> listing = list(
                    store,
                    purpose == Purpose.INCREMENTAL_RUN || loaded.lastPath().isPresent());
            return new FilePlan(options, store, decoding, purpose, loaded, listing);
        } catch (IOException | RuntimeException e) {
            store.close();
            throw e;
        }
    }

    @Override
    public TaskReader attach(Purpose purpose, Data shared) throws IOException {
        Decoding decoding = Decoding.of(options);
        FileTaskReader reader = new FileTaskReader(options, connect(), decoding, purpose);
        if (!(decoding.parser() instanceof TypedParser typed)) {
            reader.expect(ReferenceHeader.of(shared));
        } else if (typed.takesColumnsFromFiles()) {
            typed.expect(SchemaData.decode(shared.list(FileTaskReader.SHARED_COLUMNS)));
        }
        return reader;
    }

    @Override
    public Optional<String> whyNotRemote(boolean sharesDisk) {
        return options.get(PREFIX).whyNotShared().filter(reason -> !sharesDisk);
    }
}
