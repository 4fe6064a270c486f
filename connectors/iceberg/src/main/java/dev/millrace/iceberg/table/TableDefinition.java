package dev.millrace.iceberg.table;

import dev.millrace.api.page.Schema;
import dev.millrace.iceberg.catalog.OpenCatalog;
import dev.millrace.records.typed.StoredColumn;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Table;
import org.apache.iceberg.exceptions.CommitFailedException;
import org.apache.iceberg.exceptions.ValidationException;

/**
 * What a config says of the tables that it writes.
 *
 * @param partitionBy such as {@code day(at), bucket(16, id)}. Like the properties, it applies only to a table that is created.
 */
public record TableDefinition(String partitionBy, Map<String, String> properties) {
    /** A table that has this property, with the value {@code true}, is compacted and has its snapshots expired. */
    public static final String MAINTAINED = "millrace.maintain";

    /** Frequent commits by several agents need more retries, and would leave a file of metadata each. */
    private static final Map<String, String> DEFAULTS = Map.of(
            MAINTAINED,
            "true",
            "format-version",
            "2",
            "commit.retry.num-retries",
            "10",
            "commit.retry.min-wait-ms",
            "20",
            "commit.retry.max-wait-ms",
            "2000",
            "write.metadata.delete-after-commit.enabled",
            "true");

    private static final Pattern TERM = Pattern.compile("\\s*(?:(\\w+)\\s*\\(([^()]*)\\)|([^(),]+?))\\s*(?:,|$)");
    private static final int SCHEMA_ATTEMPTS = 10;

    /**
     * Returns the partitioning of a new table, with its schema.
     *
     * @throws IllegalArgumentException with what to write
     */
    public PartitionSpec spec(Schema rows) {
        StoredColumn.repeatedName(rows.fields()).ifPresent(name -> {
            throw new IllegalArgumentException("two columns are named " + name + "; rename one with a filter");
        });
        try {
            PartitionSpec.Builder spec = PartitionSpec.builderFor(IcebergTypes.schemaOf(rows));
            Matcher term = TERM.matcher(partitionBy);
            for (int at = 0; !partitionBy.substring(at).isBlank(); at = term.end()) {
                if (!term.region(at, partitionBy.length()).lookingAt()) {
                    throw new IllegalArgumentException("write a list such as day(at), country, bucket(16, id)");
                }
                boolean isPlain = term.group(1) == null;
                add(
                        spec,
                        rows,
                        isPlain ? "identity" : term.group(1).toLowerCase(Locale.ROOT),
                        term.group(isPlain ? 3 : 2));
            }
            return spec.build();
        } catch (ValidationException e) {
            throw new IllegalArgumentException(e.getMessage(), e);
        }
    }

    /** Engines differ in the order of a transform's arguments, so the number may stand on either side. */
    private static void add(PartitionSpec.Builder spec, Schema rows, String transform, String arguments) {
        List<String> words = new ArrayList<>(List.of(arguments.strip().split("\\s*,\\s*", -1)));
        Optional<String> number = words.size() == 2
                ? words.stream().filter(word -> word.matches("[1-9]\\d{0,8}")).findFirst()
                : Optional.empty();
        number.ifPresent(words::remove);
        if (words.size() != 1
                || number.isPresent() != List.of("bucket", "truncate").contains(transform)) {
            throw new IllegalArgumentException(
                    "bucket and truncate take a number and a column, and the other transforms only a column");
        }
        String column = rows.field(rows.indexOf(words.get(0))).name();
        switch (transform) {
            case "identity" -> spec.identity(column);
            case "year", "years" -> spec.year(column);
            case "month", "months" -> spec.month(column);
            case "day", "days" -> spec.day(column);
            case "hour", "hours" -> spec.hour(column);
            case "bucket" -> spec.bucket(column, Integer.parseInt(number.orElseThrow()));
            case "truncate" -> spec.truncate(column, Integer.parseInt(number.orElseThrow()));
            default ->
                throw new IllegalArgumentException("the transforms are year, month, day, hour, bucket and truncate");
        }
    }

    /** Loads a table, or creates it, and changes its schema so that it can take some rows. */
    public Table open(OpenCatalog catalog, String name, Schema rows) throws IOException {
        Optional<Table> found = catalog.find(name);
        Map<String, String> all = new HashMap<>(DEFAULTS);
        all.putAll(properties);
        Table table = found.isPresent() ? found.get() : catalog.create(name, spec(rows), all);
        evolve(catalog, table, rows);
        return table;
    }

    /** Adds the columns that a table lacks, and widens those that are too narrow. */
    public static void evolve(OpenCatalog catalog, Table table, Schema rows) throws IOException {
        catalog.call("change the columns of " + table.name(), () -> {
            for (int attempt = 1; ; attempt++) {
                try {
                    SchemaChange.between(table, rows).commit();
                    return true;
                } catch (CommitFailedException e) {
                    if (attempt == SCHEMA_ATTEMPTS) {
                        throw e;
                    }
                    table.refresh();
                }
            }
        });
    }

    /** Says how an existing table is partitioned, if the config asks for something else. */
    public Optional<String> difference(Table table, Schema rows) {
        return partitionBy.isBlank() || describe(spec(rows)).equalsIgnoreCase(describe(table.spec()))
                ? Optional.empty()
                : Optional.of("the table " + table.name() + " exists, and keeps its own partitions: "
                        + describe(table.spec()));
    }

    private static String describe(PartitionSpec spec) {
        return spec.isUnpartitioned()
                ? "none"
                : spec.fields().stream()
                        .map(field -> field.transform() + "(" + spec.schema().findColumnName(field.sourceId()) + ")")
                        .collect(Collectors.joining(", "));
    }
}
