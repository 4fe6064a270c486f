package dev.millrace.iceberg.load;

import dev.millrace.api.config.Settings;
import dev.millrace.api.load.Data;
import dev.millrace.api.load.Output;
import dev.millrace.iceberg.catalog.CatalogSettings;
import dev.millrace.iceberg.catalog.OpenCatalog;
import dev.millrace.iceberg.table.TableDefinition;
import java.io.IOException;
import java.util.Optional;
import java.util.Set;
import org.apache.iceberg.Table;

/** The iceberg output. */
record IcebergOutput(Settings options, CatalogSettings catalog) implements Output {
    static Output create(Settings options) {
        return new IcebergOutput(options, LoadSettings.catalog(options));
    }

    @Override
    public Guarantee guarantee() {
        return Guarantee.STAGED;
    }

    @Override
    public String destination() {
        return "iceberg " + catalog + " " + catalog.properties().get("name") + "." + options.get(LoadSettings.TABLE);
    }

    @Override
    public boolean storesExactTypes() {
        return true;
    }

    @Override
    public boolean prefersLargeTasks() {
        return true;
    }

    @Override
    public Load begin(Job job) throws IOException {
        // YAML ends an item at the comma in bucket(16, id), so the items are joined again.
        TableDefinition definition = new TableDefinition(
                String.join(", ", options.texts(LoadSettings.PARTITION_BY)), options.textMap(LoadSettings.PROPERTIES));
        options.validate(
                options.isSet(LoadSettings.PARTITION_BY) ? LoadSettings.PARTITION_BY : LoadSettings.TABLE,
                () -> definition.spec(job.schema()));
        OpenCatalog open = new OpenCatalog(catalog);
        try {
            Table table = definition.open(open, options.get(LoadSettings.TABLE), job.schema());
            definition.difference(table, job.schema()).ifPresent(text -> options.warn(LoadSettings.PARTITION_BY, text));
            return new TableLoad(open, table, job, options.get(LoadSettings.MODE));
        } catch (IOException | RuntimeException e) {
            try (open) {
                throw e;
            }
        }
    }

    @Override
    public void discardStaged(String owner) throws IOException {
        try (OpenCatalog open = new OpenCatalog(catalog)) {
            Optional<Table> table = open.find(options.get(LoadSettings.TABLE));
            if (table.isPresent()) {
                new LoadRuns(open, table.get(), owner).discardAllBut(Set.of(), Optional.empty());
            }
        }
    }

    @Override
    public Optional<String> whyNotRemote(boolean sharesDisk) {
        return catalog.whyNotShared().filter(reason -> !sharesDisk);
    }

    @Override
    public Load attach(Job job, Data shared) throws IOException {
        OpenCatalog open = new OpenCatalog(catalog);
        try {
            String name = options.get(LoadSettings.TABLE);
            Table table = open.find(name)
                    .orElseThrow(() -> new IOException("the table " + name + " was dropped during the run"));
            return new TableLoad(open, table, job, options.get(LoadSettings.MODE)).attached(shared);
        } catch (IOException | RuntimeException e) {
            try (open) {
                throw e;
            }
        }
    }
}
