package dev.millrace.bulk.input;

import dev.millrace.api.config.Settings;
import dev.millrace.api.load.Data;
import dev.millrace.api.load.Input;
import dev.millrace.api.load.Output;
import dev.millrace.bulk.SchemaData;
import dev.millrace.bulk.input.InputFile.Change;
import dev.millrace.records.csv.CsvHeader;
import dev.millrace.records.csv.CsvParser;
import dev.millrace.records.files.Decoders;
import dev.millrace.records.text.TextParser;
import dev.millrace.records.typed.TypedParser;
import dev.millrace.storage.Store;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** Compares a listing with the diff, and plans a task for each file that is new or has new rows. */
final class FilePlan extends FileTaskReader implements Input.Plan {
    private record Split(InputFile file, List<FileRange> ranges) {}

    private final LoadedFiles loaded;
    private final List<FileTask> tasks = new ArrayList<>();

    /** The new diff entries of the files that need no task. */
    private final Map<String, LoadedFile> withoutTask = new HashMap<>();

    /** Describes each changed file that {@code on_changed_file} does not allow. */
    private final List<String> refused = new ArrayList<>();

    /** The files that a cluster reads in ranges, by their paths. */
    private final Map<String, Split> splits = new HashMap<>();

    private Optional<ReferenceHeader> header = Optional.empty();

    FilePlan(
            Settings options,
            Store store,
            Decoding decoding,
            Input.Purpose purpose,
            LoadedFiles loaded,
            List<FileTask> listing)
            throws IOException {
        super(options, store, decoding, purpose);
        this.loaded = loaded;
        List<FileTask> lastLoaded = List.of();
        for (FileTask whole : listing) {
            if (loaded.contains(whole.path())) {
                planLoadedFile(whole);
                lastLoaded = List.of(whole);
            } else {
                tasks.add(whole);
            }
        }
        if (!refused.isEmpty()) {
            throw refusal(FileListing.firstFew(refused));
        }
        if (decoding.parser() instanceof CsvParser csv && csv.skippedLines() > 0) {
            header = chooseHeader(csv, lastLoaded);
            expect(header);
        }
        if (decoding.parser() instanceof TypedParser typed && typed.takesColumnsFromFiles() && !listing.isEmpty()) {
            findFirst(tasks.isEmpty() ? listing : tasks, (in, name) -> Optional.of(typed.schemaOf(in, name)))
                    .ifPresent(typed::expect);
        }
    }

    private void planLoadedFile(FileTask whole) throws IOException {
        InputFile file = file(whole);
        LoadedFile before = loaded.find(file.name()).orElse(LoadedFile.ofSize(whole.size()));
        FileTask rest = new FileTask(whole.path(), whole.size(), whole.modified(), Optional.of(before));
        Change change = file.compareWith(before);
        boolean continuable = decoding().isContinuable();
        if (change == Change.NONE && before.heldBack() == 0) {
            if (incremental) {
                withoutTask.put(file.name(), file.restamp(before));
            }
        } else if (change == Change.GREW && before.size() == 0) {
            tasks.add(whole);
        } else if (continuable && (change == Change.GREW || change == Change.NONE)) {
            tasks.add(rest);
        } else {
            String what = file.name() + " has changed since it was loaded (" + describe(change) + ")";
            if (onChange == OnChange.RELOAD) {
                warn(what, "all of it is loaded again");
                tasks.add(whole);
            } else if (onChange == OnChange.SKIP) {
                withoutTask.put(file.name(), skip(file, what));
            } else if (onChange == OnChange.RESUME && continuable && whole.size() > before.size()) {
                warn(what, "only what follows its first " + before.size() + " bytes is loaded");
                tasks.add(rest);
            } else {
                refused.add(what);
            }
        }
    }

    private static String describe(Change change) {
        return switch (change) {
            case NONE, GREW -> "it has grown, but this format cannot be continued";
            case SHRANK -> "it is shorter";
            case REWRITTEN -> "the loaded bytes differ";
            case LONGER -> "it is longer, and an earlier release kept no checksum of it";
        };
    }

    /**
     * Keeps the header in the diff until the config's columns or skipped lines change. Otherwise the first file with rows
     * gives the header, or the last loaded file if the diff is too old to have one.
     */
    private Optional<ReferenceHeader> chooseHeader(CsvParser csv, List<FileTask> lastLoaded) throws IOException {
        Optional<ReferenceHeader> stored = loaded.header();
        if (csv.matchesHeaders() && stored.filter(old -> old.isFor(csv)).isPresent()) {
            return stored;
        }
        Optional<CsvHeader> first = findFirst(tasks, csv::header);
        if (stored.isEmpty()
                && csv.matchesHeaders()
                && first.filter(found -> !csv.namesColumns(found)).isPresent()) {
            return Optional.of(
                    ReferenceHeader.of(csv, findFirst(lastLoaded, csv::header).orElse(first.get())));
        }
        return first.map(found -> ReferenceHeader.of(csv, found)).or(() -> stored.map(old -> ReferenceHeader.UNKNOWN));
    }

    private <T> Optional<T> findFirst(List<FileTask> files, Decoders.Search<T> search) throws IOException {
        for (FileTask task : files) {
            Optional<T> found = decoding().decoders().findFirst(file(task).open(), task.path(), search);
            if (found.isPresent()) {
                return found;
            }
        }
        return Optional.empty();
    }

    @Override
    public void split(long taskBytes, Input.Surveyor surveyor) throws IOException {
        List<InputFile> files = new ArrayList<>();
        List<FileRange> wholes = new ArrayList<>();
        for (FileTask task : RangeReader.canSplit(decoding()) ? tasks : List.<FileTask>of()) {
            if (task.size() > taskBytes && task.after().isEmpty()) {
                InputFile file = file(task);
                String version = file.version();
                if (file.isAtRest(incremental) && version.startsWith(task.size() + " ")) {
                    files.add(file);
                    wholes.add(new FileRange(task, version, 0, task.size(), 1));
                }
            }
        }
        if (wholes.isEmpty()) {
            return;
        }
        FileSplitter splitter = new FileSplitter(taskBytes, surveyor);
        List<List<FileRange>> ranges =
                decoding().parser() instanceof TextParser ? splitter.splitText(wholes) : splitter.splitParquet(wholes);
        for (int i = 0; i < files.size(); i++) {
            splits.put(files.get(i).name(), new Split(files.get(i), ranges.get(i)));
        }
    }

    @Override
    public List<Data> tasks() {
        return tasks.stream()
                .flatMap(task -> Optional.ofNullable(splits.get(task.path()))
                        .map(split -> split.ranges().stream().map(FileRange::toData))
                        .orElseGet(() -> Stream.of(task.toData())))
                .toList();
    }

    @Override
    public Data shared() {
        return decoding().parser() instanceof TypedParser
                ? Data.NONE.with(
                        SHARED_COLUMNS,
                        SchemaData.encode(decoding().parser().schema().fields()))
                : header.map(ReferenceHeader::toData).orElse(Data.NONE);
    }

    /** A task holds its file's size and modification time. */
    @Override
    public boolean isRepeatable() {
        return true;
    }

    @Override
    public long bytes(Data task) {
        return FileRange.of(task)
                .map(FileRange::length)
                .orElse(FileTask.of(task).size());
    }

    @Override
    public List<String> files() {
        return tasks.stream().map(FileTask::path).toList();
    }

    /** Refuses to load the parts that an earlier run wrote, unless the run reads only such parts and replaces them. */
    @Override
    public void checkOutput(Output output) {
        boolean isBarePath = options.get(FileInput.PREFIX).root().isEmpty();
        List<String> own = files().stream()
                .filter(path -> output.writesTo(
                        isBarePath ? Path.of(path).toAbsolutePath().toString() : path))
                .toList();
        if (!own.isEmpty() && (incremental || own.size() < tasks.size())) {
            throw options.invalid(
                    FileInput.PREFIX,
                    "this also matches the load's own output, so rows would be loaded twice: "
                            + FileListing.firstFew(own)
                            + ". Narrow it, or move the output and its path_prefix elsewhere");
        }
    }

    @Override
    public Data diff(List<Data> reports) {
        Map<String, LoadedFile> updates = new HashMap<>(withoutTask);
        Iterator<Data> next = reports.iterator();
        for (FileTask task : tasks) {
            Split split = splits.get(task.path());
            // A report has no entry if a run without -c, or one of the first release, left it in a resume file.
            updates.put(
                    task.path(),
                    (split == null ? loadedIn(next.next()) : join(split, next)).orElse(LoadedFile.ofSize(task.size())));
        }
        return loaded.diffAfter(updates, header);
    }

    /** Takes the reports of a file's ranges, and returns the file's entry if they all have checksums. */
    private static Optional<LoadedFile> join(Split split, Iterator<Data> reports) {
        Crc32cSum sum = new Crc32cSum();
        boolean isKnown = true;
        for (FileRange range : split.ranges()) {
            Optional<String> checksum = reports.next().findText(CHECKSUM);
            checksum.ifPresent(known -> sum.append(known, range.length()));
            isKnown &= checksum.isPresent();
        }
        return isKnown ? Optional.of(split.file().loadedWith(sum.checksum())) : Optional.empty();
    }

    @Override
    public Data committed(List<Data> reports) throws IOException {
        decoding().parser().committed();
        return Data.NONE;
    }
}
