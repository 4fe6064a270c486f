package dev.millrace.databases;

import dev.millrace.api.config.Setting;
import dev.millrace.api.config.Settings;
import dev.millrace.api.load.Data;
import dev.millrace.api.load.Input;
import dev.millrace.api.page.BadDataException;
import dev.millrace.api.page.Origin;
import dev.millrace.api.page.Page;
import dev.millrace.api.page.PageConsumer;
import dev.millrace.api.page.PageFiller;
import dev.millrace.api.page.Schema;
import java.io.Closeable;
import java.io.IOException;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.StringJoiner;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One run of a query, as a single task unless a cluster splits it. Its transaction stays open until the output has committed. */
final class TableRead implements Input.Plan {
    /** A quoted text or a cast, which stay as they are; or a {@code :name}. */
    private static final Pattern PLACEHOLDER = Pattern.compile("'[^']*+'|\"[^\"]*+\"|::|:(\\w+)");

    private final Session session;
    private final Settings options;

    /** The user's query, without what an incremental run adds. */
    private final String rows;

    private final List<SourceColumn> columns = new ArrayList<>();

    /** The incremental columns; there are none in a full load. */
    private final List<SourceColumn> ordering;

    /** The columns that tell one row from another that ties with it. */
    private final List<SourceColumn> identity;

    private final Set<SourceColumn> nullable = new HashSet<>();
    private final Watermark watermark;

    /** Present if the rows are read over several connections. */
    private final Optional<KeyRanges> ranges;

    /** The table's key, if that is one column of integers and the query can be read in ranges of it. */
    private final Optional<String> splitKey;

    private final String table;
    private Optional<KeySplit> split;
    private List<Data> tasks = List.of(Data.NONE);

    /** The split is given on an executor that is to read one of its ranges. */
    TableRead(Session session, Optional<KeySplit> split) throws SQLException {
        this.session = session;
        this.split = split;
        options = session.options();
        session.execute(TableInput.BEFORE_SETUP);
        session.commit();
        if (options.isSet(TableInput.AFTER_SELECT)) {
            Isolation.REPEATABLE_READ.applyTo(session.connection());
        }
        table = options.isSet(TableInput.TABLE) ? session.resolve(options.get(TableInput.TABLE)) : "";
        rows = table.isEmpty()
                ? options.get(TableInput.QUERY).replaceFirst("[;\\s]+$", "")
                : "SELECT " + options.get(TableInput.SELECT) + " FROM " + session.table(table)
                        + options.find(TableInput.WHERE)
                                .map(where -> " WHERE (" + where + "\n)")
                                .orElse("");
        describe();

        List<String> key = table.isEmpty() ? List.of() : session.dialect().primaryKey(session, table);
        List<String> ordered = !options.get(TableInput.INCREMENTAL)
                ? List.of()
                : options.isSet(TableInput.INCREMENTAL_COLUMNS) ? options.texts(TableInput.INCREMENTAL_COLUMNS) : key;
        if (options.get(TableInput.INCREMENTAL) && ordered.isEmpty()) {
            throw options.invalid(TableInput.INCREMENTAL_COLUMNS, "is required, since there is no primary key");
        }
        ordering = ordered.stream()
                .map(name -> options.validate(TableInput.INCREMENTAL_COLUMNS, () -> column(name)))
                .toList();
        List<SourceColumn> keyColumns = !key.isEmpty() && schema().names().containsAll(key)
                ? key.stream().map(this::column).toList()
                : columns;
        // The incremental columns belong to a row's identity, since an updated row keeps its key and must be read
        // again.
        identity = Stream.concat(keyColumns.stream(), ordering.stream()).toList();
        watermark = new Watermark(options, !isRaw() && (key.isEmpty() || !ordered.containsAll(key)));
        if (!ordering.isEmpty()
                && watermark.start().size() != ordering.size()
                && (isRaw() || !watermark.start().isEmpty())) {
            throw options.invalid(Watermark.LAST_RECORD, "needs one value for each of " + String.join(", ", ordered));
        }
        unlockDatabase();
        splitKey = key.stream()
                .filter(name -> key.size() == 1 && ordering.isEmpty() && !options.isSet(TableInput.ORDER_BY))
                .filter(name -> KeySplit.keepsRows(options.get(TableInput.SELECT))
                        && schema().names().contains(name))
                .filter(name -> column(name).form() == SourceColumn.Form.WHOLE)
                .findAny();
        boolean isWholeTable = options.get(TableInput.SELECT).equals("*")
                && Stream.of(
                                TableInput.WHERE,
                                TableInput.BEFORE_SETUP,
                                TableInput.BEFORE_SELECT,
                                TableInput.AFTER_SELECT)
                        .noneMatch(options::isSet);
        ranges = isWholeTable && splitKey.isPresent() && split.isEmpty()
                ? session.dialect().keyRanges(session, table, splitKey.get())
                : Optional.empty();
    }

    /** Ends a transaction that has only read, where its lock would keep an output in the same database from committing. */
    private void unlockDatabase() throws SQLException {
        if (session.dialect().locksWholeDatabase()) {
            session.commit();
        }
    }

    private List<String> orderingNames() {
        return ordering.stream().map(column -> column.field().name()).toList();
    }

    private boolean isRaw() {
        return options.get(TableInput.RAW_QUERY);
    }

    private SourceColumn column(String name) {
        return columns.get(
                schema().indexOf(Session.nearest(name, schema().names()).orElse(name)));
    }

    private void describe() throws SQLException {
        String sql = isRaw() ? withParameters(new ArrayList<>()) : rows;
        try (PreparedStatement query = session.connection().prepareStatement(sql)) {
            ResultSetMetaData described = query.getMetaData();
            if (described == null) {
                throw new SQLException("the query gives no rows");
            }
            for (SqlType type : session.dialect().resultTypes(session, sql, described)) {
                int index = columns.size() + 1;
                columns.add(SourceColumn.of(session, index, described.getColumnLabel(index), type));
                if (type.isNullable()) {
                    nullable.add(columns.get(index - 1));
                }
            }
        } catch (SQLException e) {
            throw unlessMistake(e);
        }
        session.checkColumnNames(SourceColumn.COLUMN_OPTIONS, schema());
    }

    /** Throws a config error if the failure is a mistake in the user's SQL, and otherwise returns the failure. */
    private SQLException unlessMistake(SQLException failure) {
        if (SqlErrors.isMistake(failure)) {
            throw options.invalid(source(), SqlErrors.describe(failure));
        }
        return failure;
    }

    private Setting<String> source() {
        return options.isSet(TableInput.TABLE) ? TableInput.TABLE : TableInput.QUERY;
    }

    private ResultSet execute(PreparedStatement query) throws SQLException {
        try {
            return query.executeQuery();
        } catch (SQLException e) {
            throw unlessMistake(e);
        }
    }

    /** Replaces each {@code :column} in the user's query by a parameter, and adds the index of that incremental column to a list. */
    private String withParameters(List<Integer> parameters) {
        List<String> names = options.texts(TableInput.INCREMENTAL_COLUMNS);
        return PLACEHOLDER
                .matcher(rows)
                .replaceAll(found -> found.group(1) != null
                                && names.contains(found.group(1))
                                && parameters.add(names.indexOf(found.group(1)))
                        ? "?"
                        : "$0");
    }

    private String sql(Data task, List<ColumnReader> readers, ExtraColumns extras, List<Integer> parameters) {
        if (split.isPresent()) {
            return extras.addTo(rows
                    + (options.isSet(TableInput.WHERE) ? " AND " : " WHERE ")
                    + split.get().condition(task));
        }
        if (isRaw()) {
            return extras.addTo(withParameters(parameters));
        }
        if (ordering.isEmpty()) {
            return extras.addTo(rows
                    + options.find(TableInput.ORDER_BY)
                            .map(order -> " ORDER BY " + order)
                            .orElse(""));
        }
        List<String> names =
                orderingNames().stream().map(session.dialect()::quote).toList();
        String source = extras.materializes() && !watermark.start().isEmpty()
                ? narrowed(extras.asSubquery(rows), names.get(0), parameters)
                : rows;
        List<String> alternatives = new ArrayList<>();
        for (int last = 0; last < watermark.start().size(); last++) {
            StringJoiner terms = new StringJoiner(" AND ", "(", ")");
            for (int i = 0; i <= last; i++) {
                String operator = i < last ? "=" : i + 1 == names.size() && watermark.includesStart() ? ">=" : ">";
                terms.add(readers.get(ordering.get(i).index() - 1).compare(names.get(i), operator));
                parameters.add(i);
            }
            alternatives.add(terms.toString());
            // No comparison finds a row with a null, and reading it is what makes the run report it.
            if (nullable.contains(ordering.get(last))) {
                alternatives.add(names.get(last) + " IS NULL");
            }
        }
        return extras.selectFrom(source) + (alternatives.isEmpty() ? "" : " WHERE " + String.join(" OR ", alternatives))
                + " ORDER BY " + String.join(", ", names);
    }

    /** Leaves out, by a condition that can use an index, the rows that are well before the watermark. */
    private String narrowed(String query, String firstColumn, List<Integer> parameters) {
        String bound = "?";
        if (ordering.get(0).form() == SourceColumn.Form.INSTANT) {
            Instant start = ColumnReader.instant(watermark.start().get(0));
            bound = "'" + LocalDate.ofInstant(start, ZoneOffset.UTC).minusDays(1) + "'";
        } else {
            parameters.add(0);
        }
        return "SELECT * FROM (" + query + "\n) millrace_rows WHERE " + firstColumn + " >= " + bound + " OR "
                + firstColumn + " IS NULL";
    }

    @Override
    public Schema schema() {
        return new Schema(columns.stream().map(SourceColumn::field).toList());
    }

    @Override
    public List<Data> tasks() {
        return tasks;
    }

    @Override
    public void split(long taskBytes, Input.Surveyor surveyor) throws IOException {
        if (splitKey.isPresent() && session.dialect().splitsByKey()) {
            Session.run(() -> {
                KeySplit byKey = new KeySplit(
                        session.dialect().quote(splitKey.get()),
                        session.dialect().exportSnapshot(session));
                tasks = byKey.tasks(session, session.table(table), columns.size(), taskBytes);
                split = Optional.of(byKey);
            });
        }
    }

    @Override
    public Data shared() {
        return split.map(KeySplit::toData).orElse(Data.NONE);
    }

    @Override
    public long bytes(Data task) {
        return KeySplit.bytes(task);
    }

    @Override
    public Data read(Data task, PageConsumer consumer) throws IOException {
        return Session.call(() -> {
            if (split.isPresent() && !split.get().snapshot().isEmpty()) {
                session.dialect().joinSnapshot(session, split.get().snapshot());
            }
            session.execute(TableInput.BEFORE_SELECT);
            boolean hasInstants = ordering.stream().anyMatch(column -> column.form() == SourceColumn.Form.INSTANT);
            ReadDialect dialect = session.dialect().prepareToRead(session, isRaw() && hasInstants);
            ExtraColumns extras = new ExtraColumns(session.dialect(), schema().names());
            List<ColumnReader> readers = columns.stream()
                    .map(column -> dialect.reader(column, extras))
                    .toList();
            if (ranges.isPresent()) {
                ranges.get()
                        .read(
                                options.get(TableInput.TABLE),
                                (result, origin) -> readPage(result, readers, origin),
                                consumer);
                return watermark.diff();
            }
            if (watermark.tracksTies()) {
                ordering.forEach(column -> readers.get(column.index() - 1).selectTieKey(extras));
            }
            // The statement is closed with the session, since closing it alone would first fetch all remaining rows.
            PreparedStatement query = prepare(task, readers, extras);
            query.setFetchSize(options.get(TableInput.FETCH_ROWS));
            stream(
                    execute(query),
                    readers,
                    new PageFiller(
                            schema(),
                            options.find(TableInput.TABLE).orElse("the query")
                                    + split.map(byKey -> " where " + byKey.condition(task))
                                            .orElse(""),
                            consumer));
            readers.forEach(this::warnOfZeroDates);
            if (!options.isSet(TableInput.BEFORE_SELECT) && !options.isSet(TableInput.AFTER_SELECT)) {
                unlockDatabase();
            }
            return watermark.diff();
        });
    }

    private PreparedStatement prepare(Data task, List<ColumnReader> readers, ExtraColumns extras) throws SQLException {
        try {
            List<Integer> parameters = new ArrayList<>();
            PreparedStatement query = session.connection().prepareStatement(sql(task, readers, extras, parameters));
            for (int i = 0; i < parameters.size(); i++) {
                int column = parameters.get(i);
                readers.get(ordering.get(column).index() - 1)
                        .bind(query, i + 1, watermark.start().get(column));
            }
            return query;
        } catch (NumberFormatException | DateTimeException e) {
            throw options.invalid(
                    Watermark.LAST_RECORD, "does not fit the column " + String.join(" or ", orderingNames()));
        }
    }

    private void warnOfZeroDates(ColumnReader reader) {
        String name = reader.column().field().name();
        if (reader.zeroDates() > 0) {
            options.warn(
                    source(),
                    "column " + name + ": " + reader.zeroDates()
                            + (reader.zeroDates() == 1 ? " zero date" : " zero dates")
                            + " (0000-00-00) became null; to keep them, write column_options: {" + name
                            + ": {type: string}}");
        }
    }

    private void stream(ResultSet result, List<ColumnReader> readers, PageFiller pages)
            throws SQLException, IOException {
        @Nullable Object[] row = new Object[columns.size()];
        PageFiller.CellSetter setter = setter(row);
        while (fetch(result, readers, row)) {
            if (ordering.isEmpty() || isNew(result, readers, row)) {
                pages.add(setter);
            }
        }
        pages.flush();
    }

    private Page readPage(ResultSet result, List<ColumnReader> readers, Origin origin)
            throws SQLException, IOException {
        Schema schema = schema();
        Page page = new Page(schema, 1, origin);
        @Nullable Object[] row = new Object[columns.size()];
        PageFiller.CellSetter setter = setter(row);
        while (fetch(result, readers, row)) {
            PageFiller.addRow(schema, page, setter);
        }
        return page;
    }

    private static boolean fetch(ResultSet result, List<ColumnReader> readers, @Nullable Object[] row)
            throws SQLException {
        boolean hasRow = result.next();
        for (int i = 0; hasRow && i < row.length; i++) {
            row[i] = readers.get(i).fetch(result);
        }
        return hasRow;
    }

    private PageFiller.CellSetter setter(@Nullable Object[] row) {
        return (column, cells, index) -> cells.set(index, columns.get(column).load(row[column]));
    }

    private boolean isNew(ResultSet result, List<ColumnReader> readers, @Nullable Object[] row)
            throws SQLException, IOException {
        List<Object> values = new ArrayList<>();
        List<Object> keys = new ArrayList<>();
        for (SourceColumn column : ordering) {
            Object value = row[column.index() - 1];
            if (value == null || value instanceof SourceColumn.NotATime) {
                throw new BadDataException("a row has " + (value == null ? "no " : value + " as its ")
                        + column.field().name()
                        + ", so it has no place in an incremental load; fill it in, or leave such rows out with where");
            }
            values.add(value);
            if (watermark.tracksTies()) {
                keys.add(readers.get(column.index() - 1).tieKey(result, value));
            }
        }
        List<@Nullable Object> own = new ArrayList<>();
        for (SourceColumn column : identity) {
            own.add(readers.get(column.index() - 1).digested(result, row[column.index() - 1]));
        }
        return watermark.advance(values, keys, own);
    }

    @Override
    public Data diff(List<Data> reports) {
        return reports.get(0);
    }

    @Override
    public Data committed(List<Data> reports) throws IOException {
        return Session.call(() -> {
            session.execute(TableInput.AFTER_SELECT);
            session.commit();
            return Data.NONE;
        });
    }

    @Override
    public void close() throws IOException {
        try (Closeable others = ranges.orElse(null)) {
            Session.run(() -> session.dialect().abort(session.connection()));
        }
    }
}
