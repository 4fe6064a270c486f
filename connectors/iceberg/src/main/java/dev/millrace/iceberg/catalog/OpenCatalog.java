package dev.millrace.iceberg.catalog;

import dev.millrace.api.Failures;
import dev.millrace.api.takeover.FencedException;
import java.io.Closeable;
import java.io.IOException;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import org.apache.hadoop.conf.Configuration;
import org.apache.iceberg.AppendFiles;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.CatalogProperties;
import org.apache.iceberg.CatalogUtil;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.HasTableOperations;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.PendingUpdate;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableOperations;
import org.apache.iceberg.catalog.Catalog;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.SupportsNamespaces;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.exceptions.CommitFailedException;
import org.apache.iceberg.exceptions.NoSuchTableException;
import org.apache.iceberg.exceptions.ValidationException;

/** A connection to a catalog. Iceberg's unchecked exceptions leave it as {@link IOException}s without secrets. */
public final class OpenCatalog implements Closeable {
    /** Iceberg retries a conflicting commit a few times, by the table's properties. Many writers need more. */
    private static final int ROUNDS = 5;

    /** These replace a table's whole metadata on the condition that it is unchanged. Others check only the snapshot. */
    private static final Set<String> COMPARE_PROPERTIES = Set.of("hadoop", "jdbc", "hive", "glue");

    /** Decides, from a table's present properties, how a commit changes them. */
    public interface Guard {
        /** Returns the new values, with the empty text for a property to remove. No change means that the commit has been made. */
        Map<String, String> changes(Map<String, String> properties) throws IOException;
    }

    /** An update no longer fits the table, as when another writer has removed the files that it replaces. */
    public static final class Conflict extends IOException {
        Conflict(String message) {
            super(message);
        }
    }

    /** Work with Iceberg. */
    public interface Work<T> {
        T run() throws IOException;
    }

    private final CatalogSettings settings;
    private final Catalog catalog;

    public OpenCatalog(CatalogSettings settings) throws IOException {
        this.settings = settings;
        Map<String, String> properties = new HashMap<>(settings.properties());
        String name = properties.remove("name");
        String io = properties.getOrDefault(CatalogProperties.FILE_IO_IMPL, "");
        // A config that was copied from Spark names Iceberg's own class for S3, which works only with its jars.
        if (io.isEmpty()
                || (io.endsWith(".S3FileIO")
                        && getClass().getResource("/" + io.replace('.', '/') + ".class") == null)) {
            properties.put(CatalogProperties.FILE_IO_IMPL, StoreFileIO.class.getName());
        }
        if (settings.type().equals("hadoop")) {
            properties.putIfAbsent(CatalogProperties.LOCK_IMPL, WarehouseLock.class.getName());
        }
        boolean needsHadoop = !List.of("jdbc", "rest").contains(settings.type()) || !io.isEmpty();
        catalog = call(
                "open the catalog " + settings,
                () -> CatalogUtil.buildIcebergCatalog(name, properties, needsHadoop ? hadoop() : null));
    }

    private static Object hadoop() {
        Configuration conf = new Configuration();
        // Hadoop's shutdown hook would close the file system while the agent is still draining.
        conf.setBoolean("fs.automatic.close", false);
        return conf;
    }

    /** Does some work. The action is for the message of a failure, as in {@code read the table}. */
    public <T> T call(String action, Work<T> work) throws IOException {
        try {
            return work.run();
        } catch (RuntimeException | LinkageError e) {
            if (e.getCause() instanceof FencedException fenced) {
                throw fenced;
            }
            boolean lacksJars = Failures.causes(e).anyMatch(cause -> cause instanceof ClassNotFoundException);
            throw new IOException("cannot " + action + ": " + settings.hide(Failures.describe(e))
                    + (lacksJars ? "; add its jars with --classpath" : ""));
        }
    }

    public Optional<Table> find(String name) throws IOException {
        return call("load the table " + name, () -> {
            try {
                return Optional.of(catalog.loadTable(TableIdentifier.parse(name)));
            } catch (NoSuchTableException e) {
                return Optional.empty();
            }
        });
    }

    /** Brings a table up to its latest commit, and returns it. */
    public Table refresh(Table table) throws IOException {
        return call("read " + table.name(), () -> {
            table.refresh();
            return table;
        });
    }

    /** Lists the full names of the tables in a namespace. */
    public List<String> list(String namespace) throws IOException {
        return call(
                "list the tables in " + namespace,
                () -> catalog.listTables(Namespace.of(namespace.split("\\.", -1))).stream()
                        .map(TableIdentifier::toString)
                        .toList());
    }

    /** Creates a table and its namespace. If another process has just done so, it returns that one's table. */
    public Table create(String name, PartitionSpec spec, Map<String, String> properties) throws IOException {
        TableIdentifier id = TableIdentifier.parse(name);
        return call("create the table " + name, () -> {
            for (int depth = 1;
                    catalog instanceof SupportsNamespaces namespaces
                            && depth <= id.namespace().length();
                    depth++) {
                createIfMissing(
                        namespaces, Namespace.of(Arrays.copyOf(id.namespace().levels(), depth)));
            }
            try {
                return catalog.createTable(id, spec.schema(), spec, properties);
            } catch (RuntimeException e) {
                return find(name).orElseThrow(() -> e);
            }
        });
    }

    private static void createIfMissing(SupportsNamespaces namespaces, Namespace namespace) {
        try {
            if (!namespaces.namespaceExists(namespace)) {
                namespaces.createNamespace(namespace);
            }
        } catch (RuntimeException e) {
            if (!namespaces.namespaceExists(namespace)) {
                throw e;
            }
        }
    }

    /** Changes properties on the condition that the guard has seen their latest values. */
    public void commit(Table table, Guard guard) throws IOException {
        commit(
                table,
                guard,
                guarded -> COMPARE_PROPERTIES.contains(settings.type())
                        ? guarded.updateProperties()
                        : guarded.newFastAppend());
    }

    /** Appends files, and changes properties in the same step. */
    public void append(Table table, Guard guard, List<DataFile> files) throws IOException {
        commit(table, guard, guarded -> {
            AppendFiles append = guarded.newAppend();
            files.forEach(append::appendFile);
            return append;
        });
    }

    /** Makes an update that adds a snapshot, and changes properties in the same step. It does nothing if the guard has no change. */
    public void commit(Table table, Guard guard, Function<Table, PendingUpdate<?>> update) throws IOException {
        TableOperations operations = ((HasTableOperations) table).operations();
        call("commit to " + table.name(), () -> {
            for (int round = 1;
                    !guard.changes(operations.refresh().properties()).isEmpty();
                    round++) {
                try {
                    update.apply(new BaseTable(new GuardedOperations(operations, guard), table.name(), report -> {}))
                            .commit();
                    break;
                } catch (GuardedOperations.AlreadyCommitted e) {
                    break;
                } catch (ValidationException e) {
                    throw new Conflict("cannot commit to " + table.name() + ": " + settings.hide(Failures.describe(e)));
                } catch (CommitFailedException e) {
                    if (round == ROUNDS) {
                        throw e;
                    }
                }
            }
            return true;
        });
    }

    @Override
    public void close() throws IOException {
        if (catalog instanceof Closeable closeable) {
            call("close the catalog", () -> {
                closeable.close();
                return true;
            });
        }
    }
}
