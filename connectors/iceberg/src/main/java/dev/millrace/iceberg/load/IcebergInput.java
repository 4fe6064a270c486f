package dev.millrace.iceberg.load;

import dev.millrace.api.config.Settings;
import dev.millrace.api.config.Spelling;
import dev.millrace.api.load.Data;
import dev.millrace.api.load.GuessResult;
import dev.millrace.api.load.Input;
import dev.millrace.iceberg.catalog.CatalogSettings;
import dev.millrace.iceberg.catalog.OpenCatalog;
import dev.millrace.iceberg.table.IcebergTypes;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableScan;
import org.apache.iceberg.types.Types;

/** The iceberg input. It reads one snapshot, with a task for each piece of a data file. */
record IcebergInput(Settings options, CatalogSettings catalog) implements Input {
    static Input create(Settings options) {
        return new IcebergInput(options, LoadSettings.catalog(options));
    }

    @Override
    public GuessResult guess(long budget, List<String> guessers) {
        return new GuessResult(Map.of(), List.of("A table describes its own columns"));
    }

    @Override
    public Plan plan(Purpose purpose) throws IOException {
        OpenCatalog open = new OpenCatalog(catalog);
        try {
            String name = options.get(LoadSettings.TABLE);
            Table table = open.find(name)
                    .orElseThrow(() -> options.invalid(
                            LoadSettings.TABLE,
                            "the catalog " + catalog.properties().get("name") + " at " + catalog
                                    + " has no such table"));
            TableScan scan = options.find(LoadSettings.SNAPSHOT)
                    .map(id -> options.validate(
                            LoadSettings.SNAPSHOT, () -> table.newScan().useSnapshot(id)))
                    .orElseGet(table::newScan);
            return new ScanPlan(open, scan, columns(scan));
        } catch (IOException | RuntimeException e) {
            try (open) {
                throw e;
            }
        }
    }

    private List<Types.NestedField> columns(TableScan scan) {
        List<Types.NestedField> all = scan.schema().columns();
        List<String> names = all.stream().map(Types.NestedField::name).toList();
        List<Types.NestedField> wanted = new ArrayList<>(options.isSet(LoadSettings.COLUMNS) ? List.of() : all);
        for (String name : new LinkedHashSet<>(options.texts(LoadSettings.COLUMNS))) {
            if (!names.contains(name)) {
                throw options.invalid(
                        LoadSettings.COLUMNS, "the table has no column named " + name + Spelling.hint(name, names));
            }
            wanted.add(all.get(names.indexOf(name)));
        }
        wanted.forEach(column -> options.validate(LoadSettings.TABLE, () -> IcebergTypes.fieldOf(column)));
        return wanted;
    }

    @Override
    public Optional<String> whyNotRemote(boolean sharesDisk) {
        return catalog.whyNotShared().filter(reason -> !sharesDisk);
    }

    /** Each executor plans the same snapshot again, and so has the same pieces. */
    @Override
    public TaskReader attach(Purpose purpose, Data shared) throws IOException {
        return new IcebergInput(
                        options.withValues(Map.of(LoadSettings.SNAPSHOT.key(), shared.number("snapshot"))), catalog)
                .plan(purpose);
    }
}
