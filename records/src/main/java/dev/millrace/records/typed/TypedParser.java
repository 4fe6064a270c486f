package dev.millrace.records.typed;

import dev.millrace.api.config.Setting;
import dev.millrace.api.config.Settings;
import dev.millrace.api.config.Spelling;
import dev.millrace.api.load.Parser;
import dev.millrace.api.page.BadDataException;
import dev.millrace.api.page.Field;
import dev.millrace.api.page.Schema;
import dev.millrace.records.text.TextColumn;
import dev.millrace.records.time.TimeOptions;
import java.io.IOException;
import java.io.InputStream;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/** A parser of files that name their own columns and types. If its config lists no columns, it must be given those of a file. */
public abstract class TypedParser implements Parser {
    private static final Setting<String> COLUMNS = TextColumn.declare(
            "As for csv, found in the file by name. By default all columns of the first file, with their own types.");

    protected static final List<Setting<?>> SETTINGS =
            List.of(COLUMNS, TimeOptions.DEFAULT_ZONE, TimeOptions.DEFAULT_FORMAT);

    private final Settings options;
    private List<TextColumn> columns;

    protected TypedParser(Settings options) {
        this.options = options;
        columns = options.isSet(COLUMNS) ? TextColumn.list(options, COLUMNS) : List.of();
    }

    /** Returns the columns of a file, with their own types. */
    public abstract Schema schemaOf(InputStream in, String name) throws IOException;

    /** Returns the columns that the config lists, or that have been expected. */
    protected final List<TextColumn> columns() {
        return columns;
    }

    /** Whether the config leaves the columns to the files. */
    public final boolean takesColumnsFromFiles() {
        return !options.isSet(COLUMNS);
    }

    /** Sets the columns that the config has left out. It must be called before any file is read. */
    public final void expect(Schema schema) {
        columns = schema.fields().stream().map(TextColumn::iso).toList();
    }

    @Override
    public final Schema schema() {
        if (columns.isEmpty()) {
            throw options.invalid(COLUMNS, "is required where there is no file to take them from");
        }
        return TextColumn.schema(columns);
    }

    /**
     * Returns the columns to read from a file that has columns of these names.
     *
     * @throws BadDataException if it lacks one, or has one that would be lost without the config's consent
     */
    protected final List<TextColumn> columnsFor(String file, List<String> present) throws BadDataException {
        List<String> wanted = schema().names();
        Set<String> others = new LinkedHashSet<>(present);
        for (String name : wanted) {
            if (!others.contains(name)) {
                throw new BadDataException(file + " has no column named " + name + Spelling.hint(name, present));
            }
        }
        wanted.forEach(others::remove);
        if (takesColumnsFromFiles() && !others.isEmpty()) {
            throw new BadDataException(
                    file + " has a column " + others.iterator().next()
                            + " that the first file lacks; list the columns to load, or load these files apart");
        }
        return columns;
    }

    /** Whether bytes of no stated meaning are to be read as UTF-8 for a column. Older writers store strings that way. */
    public static boolean wantsText(Field column) {
        return column.type().isText() && column.logicalType() == null;
    }
}
