package dev.millrace.bulk.input;

import dev.millrace.api.config.Setting;
import dev.millrace.api.config.Settings;
import dev.millrace.api.config.ValueType;
import dev.millrace.api.load.Data;
import dev.millrace.api.load.Input;
import dev.millrace.api.page.BadDataException;
import dev.millrace.api.page.Feed;
import dev.millrace.api.page.Schema;
import dev.millrace.bulk.input.FileListing.Found;
import dev.millrace.bulk.input.InputFile.Change;
import dev.millrace.records.csv.CsvHeader;
import dev.millrace.records.csv.CsvParser;
import dev.millrace.records.text.TextFile;
import dev.millrace.records.text.TextParser;
import dev.millrace.storage.Store;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** The work of one run of the file input: a task for each file that is new, and for each that has new rows. */
final class FilePlan implements Input.Plan {
    enum OnChange {
        FAIL,
        RELOAD,
        SKIP,
        RESUME
    }

    static final Setting<OnChange> ON_CHANGE = Setting.of(
                    "on_changed_file",
                    ValueType.oneOf(OnChange.class),
                    "What `-c` does with a loaded file that has changed other than by growing: stop, load all of it again,"
                            + " count it as loaded, or load what lies beyond its earlier size.")
            .byDefault(OnChange.FAIL);

    private static final String ENTRY = "loaded";

    /** The file is read from its beginning unless a part of it is loaded. */
    private record Task(InputFile file, Optional<LoadedFile> loaded) {
        Data data() {
            Found found = file.found();
            return new Data(Map.of("path", found.name(), "size", found.size(), "modified", found.modified()))
                    .plus(loaded.map(part -> new Data(Map.of("after", part.text())))
                            .orElse(Data.NONE));
        }
    }

    private final Settings options;
    private final Store store;
    private final LoadedFiles loaded;
    private final boolean incremental;
    private final OnChange onChange;
    private Decoding decoding;
    private Data header = Data.NONE;
    private final List<Task> tasks = new ArrayList<>();
    /** The new entries of the files that need no task. */
    private final Map<String, LoadedFile> settled = new HashMap<>();

    private final List<String> refused = new ArrayList<>();

    /** The plan closes the store. */
    FilePlan(
            Settings options,
            Store store,
            Decoding decoding,
            LoadedFiles loaded,
            List<Found> present,
            boolean incremental)
            throws IOException {
        this.options = options;
        this.store = store;
        this.loaded = loaded;
        this.incremental = incremental;
        this.decoding = decoding;
        onChange = options.get(ON_CHANGE);
        for (Found found : present) {
            plan(new InputFile(store, found));
        }
        if (!refused.isEmpty()) {
            throw changed(FileListing.firstFew(refused));
        }
        if (decoding.parser() instanceof CsvParser csv && csv.skippedLines() > 0) {
            compareHeaders(csv, present);
        }
    }

    private void compareHeaders(CsvParser csv, List<Found> present) throws IOException {
        Optional<Found> last =
                present.stream().filter(found -> loaded.contains(found.name())).reduce((earlier, later) -> later);
        ReferenceHeader references = new ReferenceHeader(decoding, csv);
        Optional<CsvHeader> reference = references.choose(
                loaded.header(),
                last.isPresent() ? Optional.of(new InputFile(store, last.get())) : Optional.empty(),
                tasks.stream().map(Task::file).toList());
        header = references.toData(reference, loaded.header());
        reference.ifPresent(known -> decoding = new Decoding(decoding.decoders(), csv.expecting(known)));
    }

    private void plan(InputFile file) throws IOException {
        if (!loaded.contains(file.name())) {
            tasks.add(new Task(file, Optional.empty()));
            return;
        }
        LoadedFile before =
                loaded.find(file.name()).orElse(LoadedFile.ofSize(file.found().size()));
        Change change = file.compareWith(before);
        boolean continuable = decoding.parser() instanceof TextParser;
        if (change == Change.NONE && before.heldBack() == 0) {
            if (incremental) {
                settled.put(file.name(), file.restamp(before));
            }
        } else if (change == Change.GREW && before.size() == 0) {
            tasks.add(new Task(file, Optional.empty()));
        } else if (continuable && (change == Change.GREW || change == Change.NONE)) {
            tasks.add(new Task(file, Optional.of(before)));
        } else {
            String what = file.name() + " " + describe(change);
            if (onChange == OnChange.RELOAD) {
                warn(what, "all of it is loaded again");
                tasks.add(new Task(file, Optional.empty()));
            } else if (onChange == OnChange.SKIP) {
                settled.put(file.name(), skip(file, what));
            } else if (onChange == OnChange.RESUME
                    && continuable
                    && file.found().size() > before.size()) {
                warn(what, "only what follows its first " + before.size() + " bytes is loaded");
                tasks.add(new Task(file, Optional.of(before)));
            } else {
                refused.add(what);
            }
        }
    }

    private static String describe(Change change) {
        return switch (change) {
            case NONE, GREW -> "has changed since it was loaded (it has grown, but this format cannot be continued)";
            case SHRANK -> "has changed since it was loaded (it is shorter)";
            case REWRITTEN -> "has changed since it was loaded (the loaded bytes differ)";
            case LONGER ->
                "has changed since it was loaded (it is longer, and an earlier release kept no checksum of it)";
        };
    }

    private BadDataException changed(String what) {
        return new BadDataException(what + ". Under in, set " + ON_CHANGE.key()
                + ": reload to load all of such a file again, or skip to count it as loaded."
                + (decoding.parser() instanceof TextParser
                        ? " If it is longer and the earlier rows need no loading, resume loads the rest"
                        : ""));
    }

    private LoadedFile skip(InputFile file, String what) throws IOException {
        warn(what, "it is skipped");
        return file.describe(Long.MAX_VALUE);
    }

    /** Tasks call this too, from their own threads. */
    private synchronized void warn(String what, String outcome) {
        options.warn(ON_CHANGE, what + ", so " + outcome);
    }

    @Override
    public Schema schema() {
        return decoding.parser().schema();
    }

    @Override
    public List<Data> tasks() {
        return tasks.stream().map(Task::data).toList();
    }

    @Override
    public long bytes() {
        return tasks.stream().mapToLong(task -> task.file().found().size()).sum();
    }

    @Override
    public Data read(int index, Feed feed) throws IOException {
        Task task = tasks.get(index);
        InputFile file = task.file();
        if (!incremental && task.loaded().isEmpty()) {
            try (InputStream in = file.open()) {
                decoding.read(in, file.name(), feed);
            }
            return Data.NONE;
        }
        LoadedFile now =
                task.loaded().isPresent() ? readRest(file, task.loaded().get(), feed) : file.readAll(decoding, feed);
        if (now.heldBack() > 0) {
            warn(file.name() + " is still being written", "its unfinished last record is left for a later run");
        }
        return new Data(Map.of(ENTRY, now.text()));
    }

    private LoadedFile readRest(InputFile file, LoadedFile before, Feed feed) throws IOException {
        try {
            return file.readRest(before, onChange == OnChange.RESUME, decoding, feed);
        } catch (TextFile.CutRecordException e) {
            String what = file.name() + " has changed since it was loaded (" + e.getMessage() + ")";
            if (onChange == OnChange.RELOAD) {
                warn(what, "all of it is loaded again");
                return file.readAll(decoding, feed);
            }
            if (onChange == OnChange.SKIP) {
                return skip(file, what);
            }
            throw changed(what);
        }
    }

    @Override
    public Data diff(List<Data> reports) {
        Map<String, LoadedFile> updates = new HashMap<>(settled);
        for (int i = 0; i < tasks.size(); i++) {
            Found found = tasks.get(i).file().found();
            // A task has no entry if a run without -c, or one of the first release, left it in a resume file.
            updates.put(
                    found.name(),
                    reports.get(i).has(ENTRY)
                            ? LoadedFile.parse(reports.get(i).text(ENTRY))
                            : LoadedFile.ofSize(found.size()));
        }
        return loaded.after(updates, header);
    }

    @Override
    public Data committed(List<Data> reports) throws IOException {
        decoding.parser().committed();
        return Data.NONE;
    }

    @Override
    public void close() throws IOException {
        store.close();
    }
}
