package dev.millrace.bulk.output;

import dev.millrace.api.WorkingFolder;
import dev.millrace.api.config.ComponentType;
import dev.millrace.api.config.Setting;
import dev.millrace.api.config.Settings;
import dev.millrace.api.config.ValueType;
import dev.millrace.api.internal.Version1Output;
import dev.millrace.api.load.Data;
import dev.millrace.api.load.Formatter;
import dev.millrace.api.load.Output;
import dev.millrace.bulk.Names;
import dev.millrace.records.Compressions;
import dev.millrace.storage.Location;
import dev.millrace.storage.Store;
import dev.millrace.storage.StoreOptions;
import dev.millrace.storage.Stores;
import dev.millrace.storage.TruncatingStore;
import dev.millrace.storage.UploadStore;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * Files in any store, in parts.
 *
 * @param overwrites whether a run that is not incremental may replace the parts that it finds
 */
public record FileOutput(Settings options, Encoding encoding, Store.Opener<Store> stores, boolean overwrites)
        implements Output, Version1Output {
    static final Setting<Location> PREFIX = Setting.of(
                    "path_prefix",
                    new ValueType<>("path", Location::parse),
                    "The start of each part's path. It is local, `hdfs://` or [`s3://`](../../s3.md). Missing folders are made.")
            .required();
    static final Setting<String> EXTENSION =
            Setting.text("file_ext", "The end of each part's name.").required();
    static final Setting<String> SEQUENCE = Setting.of(
                    "sequence_format",
                    ValueType.TEXT.map(format -> {
                        if (!format.matches("([^%]|%%)*(%(\\d\\$)?0?\\d{0,2}[dx]([^%]|%%)*){0,2}")) {
                            throw new IllegalArgumentException(
                                    "write a format for two numbers, one for the task and one for the part");
                        }
                        return format;
                    }),
                    "What stands between them, made from the part's number and 0.")
            .byDefault("%03d.%02d.");

    static final Setting<Long> MAX_SIZE = Setting.of(
            "max_file_size",
            ValueType.BYTES,
            "A part is finished once it has about this many bytes, and the task begins another. By default there is no limit.");

    public static final ComponentType<Output> TYPE = type(root -> Stores.open(root, StoreOptions.DEFAULT));

    /** The output on file systems that are opened in that way. */
    public static ComponentType<Output> type(Store.Opener<Store> stores) {
        return new ComponentType<>(
                Output.class,
                List.of("file"),
                "Writes [parts](../../file-output.md), all or nothing.",
                List.of(
                        PREFIX,
                        EXTENSION,
                        SEQUENCE,
                        Partitioner.SETTING,
                        MAX_SIZE,
                        Encoding.FORMATTER,
                        Compressions.ENCODERS),
                options -> new FileOutput(options, Encoding.of(options), stores, true));
    }

    @Override
    public Guarantee guarantee() {
        return overwrites ? Guarantee.REPLACING : Guarantee.STAGED;
    }

    @Override
    public boolean storesExactTypes() {
        return encoding.formatter().writesTables();
    }

    @Override
    public boolean prefersLargeTasks() {
        return encoding.formatter().writesTables();
    }

    @Override
    public String destination() {
        Location prefix = options.get(PREFIX);
        return isLocal() ? localFolder().replaceFirst("/?$", "/") + namePrefix() : prefix.root() + prefix.path();
    }

    @Override
    public String destinationInVersion1() {
        return options.get(PREFIX).root() + options.get(PREFIX).path();
    }

    @Override
    public Optional<String> ownerInVersion1(Data report) {
        return Names.ownerOfStagedFile(report.text("staged"));
    }

    @Override
    public Optional<String> whyNotRemote(boolean sharesDisk) {
        return options.get(PREFIX).whyNotShared().filter(reason -> !sharesDisk);
    }

    private boolean isLocal() {
        return options.get(PREFIX).rootOrLocal().equals(Location.LOCAL);
    }

    /** The prefix up to its last slash. */
    private String folder() {
        String path = options.get(PREFIX).path();
        return path.substring(0, path.lastIndexOf('/') + 1);
    }

    private String localFolder() {
        return Names.realPath(WorkingFolder.resolve(folder())).toString();
    }

    private String namePrefix() {
        return options.get(PREFIX).path().substring(folder().length());
    }

    /** What follows the prefix in a part's path. */
    private String suffix(int part) {
        return String.format(Locale.ROOT, options.get(SEQUENCE), part, 0) + options.get(EXTENSION);
    }

    @Override
    public boolean writesTo(String name) {
        Location file = Location.parse(name);
        if (!file.path().endsWith(options.get(EXTENSION))) {
            return false;
        }
        String full = file.rootOrLocal().equals(Location.LOCAL)
                ? Names.realPath(Path.of(file.path())).toString()
                : file.root() + file.path();
        String prefix = destination();
        if (options.isSet(Partitioner.SETTING)) {
            String levels = Partitioner.prefixes(options).stream()
                    .map(level -> Pattern.quote(level) + "[^/]*/")
                    .collect(Collectors.joining());
            full = full.replaceFirst("/" + levels + "(?=[^/]*$)", "/");
        }
        if (!full.startsWith(prefix)) {
            return false;
        }
        String suffix = full.substring(prefix.length());
        // The part's number is at the start of the first digits, which the format may follow with more of them.
        String digits = suffix.replaceFirst("(?s)\\D*(\\d{0,9}).*", "$1");
        return suffix.equals(suffix(0))
                || IntStream.rangeClosed(1, digits.length())
                        .anyMatch(end -> suffix.equals(suffix(Integer.parseInt(digits, 0, end, 10))));
    }

    private PartFolder partFolder(TruncatingStore store, String owner) {
        String folder = isLocal() ? localFolder() : store.absolute(folder());
        return new PartFolder(store, folder, part -> namePrefix() + suffix(part), Partitioner.prefixes(options), owner);
    }

    private UploadFolder uploadFolder(UploadStore store, String owner) {
        return new UploadFolder(
                store,
                store.absolute(folder()).replaceFirst("/?$", "/"),
                part -> namePrefix() + suffix(part),
                Partitioner.prefixes(options),
                owner);
    }

    @Override
    public void discardStaged(String owner) throws IOException {
        try (Store store = stores.open(options.get(PREFIX).rootOrLocal())) {
            if (store instanceof UploadStore uploads) {
                uploadFolder(uploads, owner).discardAllBut(List.of());
            } else {
                partFolder((TruncatingStore) store, owner).discardAllBut(List.of());
            }
        }
    }

    @Override
    public Load begin(Job job) throws IOException {
        Load load = openLoad(job);
        return overwrites || job.incremental() ? load : new CheckedLoad(load, this::requireNoParts);
    }

    private void requireNoParts() throws IOException {
        Optional<String> part = earlierFile();
        if (part.isPresent()) {
            throw new IOException(
                    part.get() + " exists; set overwrite: true to replace the parts, or run with -c to add to them");
        }
    }

    @Override
    public Optional<String> earlierFile() throws IOException {
        Location prefix = options.get(PREFIX);
        String folder = isLocal() ? localFolder().replaceFirst("/?$", "/") : folder();
        try (Store store = stores.open(prefix.rootOrLocal())) {
            String absolute = store.absolute(folder).replaceFirst("/?$", "/");
            for (String partition : PartFolder.partitions(store, absolute, Partitioner.prefixes(options))) {
                String first = partition + namePrefix() + suffix(0);
                String parent = first.substring(0, first.lastIndexOf('/') + 1);
                for (Store.Child child : store.children(absolute + parent)) {
                    String name = (isLocal() ? "" : prefix.root()) + folder + parent + child.name();
                    if (writesTo(name)) {
                        return Optional.of(name);
                    }
                }
            }
        }
        return Optional.empty();
    }

    private Load openLoad(Job job) throws IOException {
        if (job.tasks() > 1 && suffix(0).equals(suffix(1))) {
            throw options.invalid(SEQUENCE, "there are " + job.tasks() + " tasks, so this needs a number such as %03d");
        }
        if (options.isSet(MAX_SIZE) && suffix(0).equals(suffix(1))) {
            throw options.invalid(SEQUENCE, "needs a number such as %03d, since there is a " + MAX_SIZE.key());
        }
        Optional<PartWriter.Split> split = options.isSet(Partitioner.SETTING) || options.isSet(MAX_SIZE)
                ? Optional.of(new PartWriter.Split(
                        new Partitioner(options, job.schema()),
                        options.find(MAX_SIZE).orElse(0L)))
                : Optional.empty();
        Formatter.Format format = encoding.formatter().bind(job.schema());
        Store store = stores.open(options.get(PREFIX).rootOrLocal());
        return store instanceof UploadStore uploads
                ? new UploadLoad(uploadFolder(uploads, job.owner()), job, format, encoding.encoders(), split)
                : new FileLoad(
                        partFolder((TruncatingStore) store, job.owner()),
                        job.incremental(),
                        format,
                        encoding.encoders(),
                        split);
    }

    @Override
    public Load attach(Job job, Data shared) throws IOException {
        Load load = openLoad(job);
        return load instanceof UploadLoad uploads ? uploads.attached(shared) : load;
    }
}
