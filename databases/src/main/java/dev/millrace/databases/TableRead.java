package dev.millrace.databases;

import dev.millrace.bulk.Data;
import dev.millrace.bulk.Input;
import dev.millrace.records.Feed;
import dev.millrace.records.PageFiller;
import dev.millrace.records.Schema;
import dev.millrace.records.config.Options;
import java.io.IOException;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.time.DateTimeException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One run of a query. */
final class TableRead implements Input.Plan {
    /** A quoted text or a cast, which stay as they are; or a {@code :name}. */
    private static final Pattern PLACEHOLDER = Pattern.compile("'[^']*+'|\"[^\"]*+\"|::|:(\\w+)");

    private final Session session;
    private final Options options;
    private final String rows;
    private final List<SourceColumn> columns = new ArrayList<>();
    private final List<SourceColumn> ordering;
    private final List<SourceColumn> identity;
    private final Set<SourceColumn> nullable = new HashSet<>();
    private final Bookmark bookmark;

    TableRead(Session session) throws SQLException {
        this.session = session;
        options = session.options();
        session.execute(TableInput.BEFORE_SETUP);
        session.connection().commit();
        if (options.isSet(TableInput.AFTER_SELECT)) {
            session.connection().setTransactionIsolation(Connection.TRANSACTION_REPEATABLE_READ);
        }
        String table = options.isSet(TableInput.TABLE) ? session.resolve(options.get(TableInput.TABLE)) : "";
        rows = table.isEmpty()
                ? options.get(TableInput.QUERY).replaceFirst("[;\\s]+$", "")
                : "SELECT " + options.get(TableInput.SELECT) + " FROM " + session.table(table)
                        + options.find(TableInput.WHERE)
                                .map(where -> " WHERE (" + where + "\n)")
                                .orElse("");
        describe();

        List<String> key = table.isEmpty() ? List.of() : session.primaryKey(table);
        List<String> ordered = !options.get(TableInput.INCREMENTAL)
                ? List.of()
                : options.isSet(TableInput.INCREMENTAL_COLUMNS) ? options.texts(TableInput.INCREMENTAL_COLUMNS) : key;
        if (options.get(TableInput.INCREMENTAL) && ordered.isEmpty()) {
            throw options.invalid(TableInput.INCREMENTAL_COLUMNS, "is required, since there is no primary key");
        }
        ordering = ordered.stream()
                .map(name -> options.blame(TableInput.INCREMENTAL_COLUMNS, () -> column(name)))
                .toList();
        identity = !key.isEmpty() && schema().names().containsAll(key)
                ? key.stream().map(this::column).toList()
                : columns;
        bookmark = new Bookmark(options, !isRaw() && (key.isEmpty() || !ordered.containsAll(key)));
        if (!ordering.isEmpty()
                && bookmark.start().size() != ordering.size()
                && (isRaw() || !bookmark.start().isEmpty())) {
            throw options.invalid(Bookmark.LAST_RECORD, "needs one value for each of " + String.join(", ", ordered));
        }
    }

    private boolean isRaw() {
        return options.get(TableInput.RAW_QUERY);
    }

    private SourceColumn column(String name) {
        return columns.get(
                schema().indexOf(Session.nearest(name, schema().names()).orElse(name)));
    }

    private void describe() throws SQLException {
        try (PreparedStatement query =
                session.connection().prepareStatement(isRaw() ? withParameters(new ArrayList<>()) : rows)) {
            ResultSetMetaData described = query.getMetaData();
            if (described == null) {
                throw new SQLException("the query gives no rows");
            }
            for (int i = 1; i <= described.getColumnCount(); i++) {
                columns.add(SourceColumn.of(session.dialect(), options, described, i));
                if (described.isNullable(i) != ResultSetMetaData.columnNoNulls) {
                    nullable.add(columns.get(i - 1));
                }
            }
        }
        options.sections(SourceColumn.COLUMN_OPTIONS)
                .keySet()
                .forEach(name -> options.blame(SourceColumn.COLUMN_OPTIONS, () -> schema().indexOf(name)));
    }

    /** The user's query with a parameter for each placeholder, whose place among the incremental columns is added to a list. */
    private String withParameters(List<Integer> places) {
        List<String> names = options.texts(TableInput.INCREMENTAL_COLUMNS);
        return PLACEHOLDER
                .matcher(rows)
                .replaceAll(found -> found.group(1) != null
                                && names.contains(found.group(1))
                                && places.add(names.indexOf(found.group(1)))
                        ? "?"
                        : "$0");
    }

    private String sql(List<Integer> places) {
        if (isRaw()) {
            return withParameters(places);
        }
        if (ordering.isEmpty()) {
            return rows
                    + options.find(TableInput.ORDER_BY)
                            .map(order -> " ORDER BY " + order)
                            .orElse("");
        }
        List<String> names = ordering.stream()
                .map(column -> session.dialect().quote(column.field().name()))
                .toList();
        List<String> ways = new ArrayList<>();
        for (int last = 0; last < bookmark.start().size(); last++) {
            String greater =
                    names.get(last) + (last + 1 == names.size() && bookmark.includesStart() ? " >= ?" : " > ?");
            ways.add(Stream.concat(names.subList(0, last).stream().map(name -> name + " = ?"), Stream.of(greater))
                    .collect(Collectors.joining(" AND ", "(", ")")));
            IntStream.rangeClosed(0, last).forEach(places::add);
            // No comparison would ever find such a row.
            if (nullable.contains(ordering.get(last))) {
                ways.add(names.get(last) + " IS NULL");
            }
        }
        return "SELECT * FROM (" + rows + "\n) millrace" + (ways.isEmpty() ? "" : " WHERE " + String.join(" OR ", ways))
                + " ORDER BY " + String.join(", ", names);
    }

    @Override
    public Schema schema() {
        return new Schema(columns.stream().map(SourceColumn::field).toList());
    }

    @Override
    public List<Data> tasks() {
        return List.of(Data.NONE);
    }

    @Override
    public Data read(int task, Feed feed) throws IOException {
        return Session.attempt(() -> {
            session.execute(TableInput.BEFORE_SELECT);
            List<Integer> places = new ArrayList<>();
            // It is closed with the session: closing it alone would first fetch all rows that are left.
            PreparedStatement query = session.connection().prepareStatement(sql(places));
            for (int i = 0; i < places.size(); i++) {
                try {
                    ordering.get(places.get(i))
                            .bind(query, i + 1, bookmark.start().get(places.get(i)));
                } catch (NumberFormatException | DateTimeException e) {
                    throw options.invalid(
                            Bookmark.LAST_RECORD,
                            "does not fit the column "
                                    + ordering.get(places.get(i)).field().name());
                }
            }
            query.setFetchSize(options.get(TableInput.FETCH_ROWS));
            stream(
                    query.executeQuery(),
                    new PageFiller(schema(), options.find(TableInput.TABLE).orElse("the query"), feed));
            return bookmark.diff();
        });
    }

    private void stream(ResultSet result, PageFiller pages) throws SQLException, IOException {
        @Nullable Object[] row = new Object[columns.size()];
        while (result.next()) {
            for (int i = 0; i < row.length; i++) {
                row[i] = columns.get(i).fetch(result);
            }
            if (ordering.isEmpty() || isNew(row)) {
                pages.add((column, cells, index) ->
                        cells.set(index, columns.get(column).load(row[column])));
            }
        }
        pages.flush();
    }

    private boolean isNew(@Nullable Object[] row) throws IOException {
        List<Object> values = new ArrayList<>();
        for (SourceColumn column : ordering) {
            Object value = row[column.index() - 1];
            if (value == null) {
                throw new IOException("a row has no " + column.field().name()
                        + ", so it has no place in an incremental load; fill it in, or leave such rows out with where");
            }
            values.add(value);
        }
        List<@Nullable Object> own = new ArrayList<>();
        identity.forEach(column -> own.add(row[column.index() - 1]));
        own.addAll(values); // An update keeps the key, and must be read again.

        return bookmark.advance(values, own);
    }

    @Override
    public Data diff(List<Data> reports) {
        return reports.get(0);
    }

    @Override
    public Data committed(List<Data> reports) throws IOException {
        return Session.attempt(() -> {
            session.execute(TableInput.AFTER_SELECT);
            session.connection().commit();
            return Data.NONE;
        });
    }

    @Override
    public void close() throws IOException {
        Session.attempt(() -> {
            session.connection().abort(Runnable::run);
            return true;
        });
    }
}
