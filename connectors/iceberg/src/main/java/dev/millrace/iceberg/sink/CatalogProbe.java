package dev.millrace.iceberg.sink;

import dev.millrace.api.Failures;
import dev.millrace.api.page.Schema;
import dev.millrace.iceberg.catalog.CatalogSettings;
import dev.millrace.iceberg.catalog.OpenCatalog;
import dev.millrace.iceberg.catalog.StoreFileIO;
import dev.millrace.iceberg.table.SchemaChange;
import dev.millrace.iceberg.table.TableDefinition;
import dev.millrace.storage.LocalFiles;
import dev.millrace.storage.StoreOptions;
import dev.millrace.storage.Stores;
import dev.millrace.storage.UploadStore;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import org.apache.iceberg.Table;
import org.apache.iceberg.util.PropertyUtil;

/** Tries a catalog, a table and their files for {@code check --connect}, and changes none of them. */
final class CatalogProbe {
    private static final String SQLITE = "jdbc:sqlite:";

    private CatalogProbe() {}

    static String check(CatalogSettings settings, Optional<String> name, TableDefinition definition, Schema rows)
            throws IOException {
        String warehouse = settings.properties().getOrDefault("warehouse", "");
        if (isUninitialized(settings)) {
            return "will create the catalog " + settings + checkFiles(settings.properties(), warehouse);
        }
        try (OpenCatalog catalog = new OpenCatalog(settings)) {
            Optional<Table> table = name.isPresent() ? catalog.find(name.get()) : Optional.empty();
            if (table.isEmpty()) {
                // Other catalogs decide for themselves where a table lies.
                return "reaches the catalog " + settings
                        + name.map(missing -> ", will create " + missing).orElse("")
                        + (List.of("hadoop", "jdbc").contains(settings.type())
                                ? checkFiles(settings.properties(), warehouse)
                                : "");
            }
            SchemaChange.between(table.get(), rows);
            return "the table " + name.orElseThrow() + " can take the rows"
                    + (table.get().io() instanceof StoreFileIO io
                            ? checkFiles(io.properties(), table.get().location())
                            : "")
                    + definition
                            .difference(table.get(), rows)
                            .map(text -> "; " + text)
                            .orElse("");
        }
    }

    /** Opening a JDBC catalog would create its tables and, for SQLite, its file. */
    private static boolean isUninitialized(CatalogSettings settings) throws IOException {
        String uri = settings.properties().getOrDefault("uri", "");
        if (uri.startsWith(SQLITE) && !uri.startsWith(SQLITE + "file:")) {
            Path file = Path.of(uri.substring(SQLITE.length()).replaceFirst("\\?.*", ""))
                    .toAbsolutePath();
            if (!Files.isWritable(LocalFiles.parent(file))) {
                throw new IOException(LocalFiles.parent(file) + " is not a folder that this user can write in");
            }
            return Files.notExists(file);
        }
        if (!settings.type().equals("jdbc")) {
            return false;
        }
        Properties login = new Properties();
        login.putAll(PropertyUtil.propertiesWithPrefix(settings.properties(), "jdbc."));
        try (Connection database = DriverManager.getConnection(uri, login);
                ResultSet tables = database.getMetaData().getTables(null, null, "iceberg_tables", null)) {
            return !tables.next();
        } catch (SQLException e) {
            throw new IOException("cannot open the catalog " + settings + ": " + settings.hide(Failures.describe(e)));
        }
    }

    private static String checkFiles(Map<String, String> properties, String location) throws IOException {
        try (StoreFileIO io = new StoreFileIO()) {
            io.initialize(properties);
            StoreFileIO.Place place = io.place(location.replaceFirst("/$", ""));
            if (place.store() instanceof UploadStore uploads) {
                uploads.checkWritable(place.path());
            } else {
                Stores.probe(place.store().root(), StoreOptions.DEFAULT, place.path(), false);
            }
            return ", and can write in " + location;
        }
    }
}
