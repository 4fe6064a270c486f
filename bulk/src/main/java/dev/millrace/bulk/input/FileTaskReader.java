package dev.millrace.bulk.input;

import dev.millrace.api.config.Setting;
import dev.millrace.api.config.Settings;
import dev.millrace.api.config.ValueType;
import dev.millrace.api.load.Data;
import dev.millrace.api.load.Input;
import dev.millrace.api.page.BadDataException;
import dev.millrace.api.page.PageConsumer;
import dev.millrace.api.page.Schema;
import dev.millrace.records.csv.CsvHeader;
import dev.millrace.records.csv.CsvParser;
import dev.millrace.records.text.TextFile;
import dev.millrace.storage.Store;
import java.io.IOException;
import java.io.InputStream;
import java.util.Optional;

/** Reads the tasks of the file input. It needs the input's options, but neither the listing nor the diff. */
class FileTaskReader implements Input.TaskReader {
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

    /** The key under which a plan shares the columns that it has found in a file. */
    static final String SHARED_COLUMNS = "file_columns";

    /** The key of the checksum in the report of a {@link FileRange}. */
    static final String CHECKSUM = "crc32c";

    private static final String LOADED = "loaded";

    final Settings options;
    final boolean incremental;
    final OnChange onChange;
    private final Store store;
    private final String root;
    private Decoding decoding;

    /** The reader closes the store. */
    FileTaskReader(Settings options, Store store, Decoding decoding, Input.Purpose purpose) {
        this.options = options;
        this.store = store;
        this.decoding = decoding;
        incremental = purpose == Input.Purpose.INCREMENTAL_RUN;
        onChange = options.get(ON_CHANGE);
        root = options.get(FileInput.PREFIX).root();
    }

    /** Returns what a task's report says has been loaded of its file. Only the tasks of an incremental run say so. */
    static Optional<LoadedFile> loadedIn(Data report) {
        return report.findText(LOADED).map(LoadedFile::parse);
    }

    final Decoding decoding() {
        return decoding;
    }

    /** Has the header of each CSV file compared with the given one. It must be called before any task is read. */
    final void expect(Optional<ReferenceHeader> reference) {
        if (decoding.parser() instanceof CsvParser csv) {
            Optional<CsvHeader> header = reference.flatMap(ReferenceHeader::header);
            header.ifPresent(known -> decoding = decoding.with(csv.expecting(known)));
        }
    }

    final InputFile file(FileTask task) throws IOException {
        return new InputFile(store, root, task);
    }

    @Override
    public Schema schema() {
        return decoding.schema();
    }

    @Override
    public Data read(Data data, PageConsumer consumer) throws IOException {
        FileTask task = FileTask.of(data);
        InputFile file = file(task);
        Optional<FileRange> range = FileRange.of(data);
        if (range.isPresent()) {
            return Data.NONE.with(
                    CHECKSUM,
                    new RangeReader(file, decoding, range.get())
                            .read(incremental, consumer)
                            .orElse(null));
        }
        if (!incremental && task.after().isEmpty()) {
            try (InputStream in = file.open()) {
                decoding.read(in, file.name(), consumer);
            }
            return Data.NONE;
        }
        LoadedFile now = task.after().isPresent()
                ? readRest(file, task.after().get(), consumer)
                : file.readAll(decoding, consumer);
        if (now.heldBack() > 0) {
            warn(file.name() + " is still being written", "its unfinished last record is left for a later run");
        }
        return Data.NONE.with(LOADED, now.text());
    }

    private LoadedFile readRest(InputFile file, LoadedFile before, PageConsumer consumer) throws IOException {
        try {
            return file.readRest(before, onChange == OnChange.RESUME, decoding, consumer);
        } catch (TextFile.CutRecordException e) {
            String change = file.name() + " has changed since it was loaded (" + e.getMessage() + ")";
            if (onChange == OnChange.RELOAD) {
                warn(change, "all of it is loaded again");
                return file.readAll(decoding, consumer);
            }
            if (onChange == OnChange.SKIP) {
                return skip(file, change);
            }
            throw refusal(change);
        }
    }

    final BadDataException refusal(String change) {
        return new BadDataException(change + ". Under in, set " + ON_CHANGE.key()
                + ": reload to load all of such a file again, or skip to count it as loaded."
                + (decoding.isContinuable()
                        ? " If it is longer and the earlier rows need no loading, resume loads the rest"
                        : ""));
    }

    /** Returns the entry that counts all of a changed file as loaded. */
    final LoadedFile skip(InputFile file, String change) throws IOException {
        warn(change, "it is skipped");
        return file.describe(Long.MAX_VALUE);
    }

    /** It is synchronized because tasks call it from their own threads. */
    final synchronized void warn(String change, String outcome) {
        options.warn(ON_CHANGE, change + ", so " + outcome);
    }

    @Override
    public void close() throws IOException {
        store.close();
    }

    @Override
    public Data survey(Data question) throws IOException {
        FileRange range = FileRange.of(question).orElseThrow();
        return FileSplitter.answer(question, new RangeReader(file(range.file()), decoding, range));
    }
}
