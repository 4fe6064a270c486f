package dev.millrace.databases;

import dev.millrace.api.config.Setting;
import dev.millrace.api.config.Settings;
import dev.millrace.api.config.Spelling;
import dev.millrace.api.page.Field;
import dev.millrace.api.page.Schema;
import dev.millrace.records.text.CellPrinter;
import dev.millrace.records.time.TimeFormat;
import dev.millrace.records.time.TimeOptions;
import dev.millrace.records.time.TimePrinter;
import java.sql.SQLException;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The table that a load writes.
 *
 * @param table its name for SQL
 * @param exists whether the load writes into a table that is there, and not one that it makes
 * @param identities those of the columns that are {@code GENERATED ALWAYS AS IDENTITY}
 * @param mergeKeys the columns by which rows are merged; empty unless the mode merges
 */
record Target(
        String name,
        String table,
        boolean exists,
        TableOutput.Mode mode,
        List<TargetColumn> columns,
        List<String> identities,
        List<String> mergeKeys) {
    static final Setting<String> TABLE =
            Setting.text("table", "The table. It is made if it is missing.").required();
    static final Setting<String> COLUMN_OPTIONS = Setting.mapping(
            "column_options",
            "By column: the SQL `type` to make it with; the `timezone` of a local time; the `timestamp_format` of a time in a text column.");
    static final Setting<String> MERGE_KEYS =
            Setting.list("merge_keys", "The columns by which rows are merged. By default the primary key.");
    static final Setting<String> CONSTRAINT =
            Setting.text("create_table_constraint", "SQL for the end of a new table's column list.");
    static final Setting<String> TABLE_OPTION = Setting.text("create_table_option", "SQL to follow that list.");

    private static final Setting<String> TYPE = Setting.text("type", "");
    private static final Setting<TimeFormat> FORMAT =
            Setting.of("timestamp_format", TimeFormat.TYPE, "").byDefault("%Y-%m-%d %H:%M:%S.%6N");

    static Target of(Session session, Schema schema, TableOutput.Mode mode) throws SQLException {
        Settings options = session.options();
        Dialect dialect = session.dialect();
        String name = session.resolve(options.validate(TABLE, () -> dialect.storedName(options.get(TABLE))));
        boolean exists = mode != TableOutput.Mode.REPLACE && session.tables().contains(name);
        Map<String, String> types = exists ? dialect.columnTypes(session, name) : Map.of();
        session.checkColumnNames(COLUMN_OPTIONS, schema);
        List<String> computed = exists ? dialect.computedColumns(session, name) : List.of();
        Map<String, Field> filledBy = new HashMap<>();
        List<TargetColumn> columns = new ArrayList<>();
        for (Field field : schema.fields()) {
            Settings own = options.section(COLUMN_OPTIONS)
                    .section(Setting.text(field.name(), ""))
                    .check(List.of(TYPE, FORMAT, TimeOptions.ZONE, Setting.ignored("value_type", "")));
            String stored = options.validate(TABLE, () -> dialect.storedName(field.name()));
            String column = !exists
                    ? stored
                    : Session.nearest(stored, List.copyOf(types.keySet()))
                            .orElseThrow(() -> options.invalid(
                                    TABLE,
                                    "it has no column named " + field.name()
                                            + "; add one, or use a rename or remove_columns filter"
                                            + Spelling.hint(field.name(), types.keySet())));
            if (computed.contains(column)) {
                throw options.invalid(
                        TABLE,
                        "the server computes its column " + column + ", which is GENERATED ALWAYS;"
                                + " leave it out with the filter {type: remove_columns, remove: [" + field.name()
                                + "]}");
            }
            Field other = filledBy.put(column, field);
            if (other != null) {
                throw options.invalid(
                        TABLE,
                        "both " + other.name() + " and " + field.name() + " would go into its column " + column
                                + "; give one another name with a rename filter");
            }
            String definition = Optional.ofNullable(types.get(column))
                    .or(() -> own.find(TYPE))
                    .orElseGet(() -> TargetColumn.definition(
                            dialect, field, options.texts(MERGE_KEYS).contains(field.name())));
            TargetColumn.Kind kind = TargetColumn.Kind.of(dialect, definition);
            // Between two columns without a zone a value keeps its date and time, even one that the output's zone
            // skips.
            boolean hasNoZone = kind == TargetColumn.Kind.LOCAL_TIME
                    && CellPrinter.zonelessTimes(field).isPresent();
            ZoneId zone =
                    hasNoZone ? ZoneOffset.UTC : own.find(TimeOptions.ZONE).orElse(session.zone());
            TimePrinter times = kind == TargetColumn.Kind.TEXT && !own.isSet(FORMAT)
                    ? CellPrinter.zonelessTimes(field).orElse(new TimePrinter(own.get(FORMAT), zone))
                    : new TimePrinter(own.get(FORMAT), zone);
            columns.add(new TargetColumn(column, field, definition, kind, times));
        }
        List<String> identities = new ArrayList<>(exists ? dialect.identityColumns(session, name) : List.of());
        identities.retainAll(filledBy.keySet());
        Target target = new Target(name, session.table(name), exists, mode, columns, identities, List.of());
        return mode.merges()
                ? new Target(name, target.table, exists, mode, columns, identities, target.findMergeKeys(session))
                : target;
    }

    List<String> names() {
        return columns.stream().map(TargetColumn::name).toList();
    }

    /**
     * Does what must come before the first row: it creates or empties the table, and runs {@code before_load}.
     *
     * @param into the name of the target, or of a table that will take its place
     */
    void prepare(Session session, String into) throws SQLException {
        if (!exists) {
            create(session, into);
        }
        if (mode == TableOutput.Mode.TRUNCATE_INSERT) {
            session.execute("DELETE FROM " + table);
        }
        session.execute(TableOutput.BEFORE_LOAD);
        if (mode.merges()) {
            session.dialect().checkMergeKeys(session, this);
        }
    }

    /** Creates a table for these columns, unless it exists. The config's merge keys become its primary key. */
    private void create(Session session, String newTable) throws SQLException {
        Settings options = session.options();
        Optional<String> constraint = options.find(CONSTRAINT)
                .or(() -> Optional.of(options.texts(MERGE_KEYS))
                        .filter(keys -> !keys.isEmpty())
                        .map(keys -> "PRIMARY KEY (" + session.quoteAll(keys) + ")"));
        String definitions = Stream.concat(
                        columns.stream()
                                .map(column -> session.dialect().quote(column.name()) + " " + column.definition()),
                        constraint.stream())
                .collect(Collectors.joining(", "));
        String tableOptions = options.find(TABLE_OPTION).orElse("");
        session.dialect().createTable(session, newTable, definitions, tableOptions);
    }

    /** The start of an INSERT of these columns. The rows' own values go into identity columns, as they do with COPY. */
    String insertInto(Session session, String into) {
        return "INSERT INTO " + into + " (" + session.quoteAll(names()) + ")"
                + (identities.isEmpty() ? "" : " OVERRIDING SYSTEM VALUE");
    }

    /** The statement that copies a staging table into a table with these columns. */
    String insertFrom(Session session, String into, String staging) {
        return insertInto(session, into) + " SELECT " + String.join(", ", Staging.columns(columns.size())) + " FROM "
                + staging;
    }

    private List<String> findMergeKeys(Session session) throws SQLException {
        Settings options = session.options();
        List<String> keys = options.isSet(MERGE_KEYS)
                ? options.texts(MERGE_KEYS)
                : exists ? session.dialect().primaryKey(session, name) : List.of();
        if (keys.isEmpty()) {
            throw options.invalid(MERGE_KEYS, "is required, since the table has no primary key");
        }
        List<String> columnKeys = keys.stream()
                .map(key -> Session.nearest(
                                options.validate(
                                        MERGE_KEYS, () -> session.dialect().storedName(key)),
                                names())
                        .orElseThrow(() -> options.invalid(MERGE_KEYS, "the rows have no column named " + key)))
                .toList();
        for (String identity : identities) {
            if (!columnKeys.contains(identity) && !options.isSet(TableOutput.MERGE_RULE)) {
                throw options.invalid(
                        MERGE_KEYS,
                        "a merge cannot update " + identity + ", which is GENERATED ALWAYS AS IDENTITY;"
                                + " merge by it, remove it with a remove_columns filter, or write a merge_rule that leaves it alone");
            }
        }
        return columnKeys;
    }
}
