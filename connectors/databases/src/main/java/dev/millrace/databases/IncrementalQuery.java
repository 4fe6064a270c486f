package dev.millrace.databases;

import dev.millrace.api.config.Settings;
import dev.millrace.api.load.Data;
import dev.millrace.api.page.BadDataException;
import java.io.IOException;
import java.math.BigInteger;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Types;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.StringJoiner;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Selects the rows after the {@link Watermark} in the order of the incremental columns, and moves the watermark along them. */
final class IncrementalQuery {
    private final Session session;
    private final Settings options;
    private final SourceQuery query;

    /** The incremental columns. */
    private final List<SourceColumn> ordering;

    /** The columns that tell one row from another that ties with it. */
    private final List<SourceColumn> identity;

    private final Watermark watermark;

    /** Whether the read stops at {@link #highest}, since lower values may still be committed among the rows after it. */
    private boolean isBounded;

    /** The highest value of the first incremental column, as the server's text. It is null if there was no row. */
    private @Nullable String highest;

    IncrementalQuery(Session session, SourceQuery query) {
        this.session = session;
        this.query = query;
        options = session.options();
        List<String> key = query.primaryKey();
        List<String> ordered =
                options.isSet(TableInput.INCREMENTAL_COLUMNS) ? options.texts(TableInput.INCREMENTAL_COLUMNS) : key;
        if (ordered.isEmpty()) {
            throw options.invalid(TableInput.INCREMENTAL_COLUMNS, "is required, since there is no primary key");
        }
        ordering = ordered.stream()
                .map(name -> options.validate(TableInput.INCREMENTAL_COLUMNS, () -> query.column(name)))
                .toList();
        List<SourceColumn> keyColumns = !key.isEmpty() && query.schema().names().containsAll(key)
                ? key.stream().map(query::column).toList()
                : query.columns();
        // The incremental columns belong to a row's identity, since an updated row keeps its key and must be reread.
        identity = Stream.concat(keyColumns.stream(), ordering.stream()).toList();
        watermark = new Watermark(options, !query.isRaw() && (key.isEmpty() || !ordered.containsAll(key)));
        if (watermark.start().size() != ordering.size()
                && (query.isRaw() || !watermark.start().isEmpty())) {
            throw options.invalid(Watermark.LAST_RECORD, "needs one value for each of " + String.join(", ", ordered));
        }
    }

    /** Whether the user's own SQL takes an instant as a parameter. */
    boolean userComparesInstants() {
        return query.isRaw() && ordering.stream().anyMatch(column -> column.form() == SourceColumn.Form.INSTANT);
    }

    /** Limits the read to the rows among which none can be committed late, where the server allows that. See {@link OpenWriters}. */
    void awaitWriters() throws SQLException, IOException {
        if (query.isRaw() || !OpenWriters.canBeAwaited(session)) {
            return;
        }
        String first = session.dialect().quote(orderingNames().get(0));
        highest = query.firstValue("SELECT " + first + " FROM (" + query.sql() + "\n) " + ExtraColumns.SUBQUERY
                + " WHERE " + first + " IS NOT NULL ORDER BY 1 DESC LIMIT 1");
        isBounded = true;
        List<String> columns = query.currentColumns();
        OpenWriters.await(session);
        if (!query.currentColumns().equals(columns)) {
            throw new IOException("the input's columns have changed during the run; run again");
        }
        warnIfIdsHaveRestarted();
    }

    /** A table that was restored, or emptied with RESTART IDENTITY, gives its new rows ids that the watermark has passed. */
    private void warnIfIdsHaveRestarted() {
        if (highest == null
                || options.isSet(TableInput.WHERE)
                || watermark.start().isEmpty()) {
            return;
        }
        String last = watermark.start().get(0);
        if (ordering.get(0).form() == SourceColumn.Form.WHOLE
                && last.matches("-?\\d+")
                && new BigInteger(highest).compareTo(new BigInteger(last)) < 0) {
            options.warn(
                    Watermark.LAST_RECORD,
                    "the highest " + orderingNames().get(0) + " in " + query.table() + " is " + highest
                            + ", but earlier runs have read up to " + last
                            + ". If the table was restored or refilled, its new rows are being passed over");
        }
    }

    /** Prepares the statement, and binds the watermark's values. */
    PreparedStatement prepare(RowReader reader, ExtraColumns extras) throws SQLException {
        if (watermark.tracksTies()) {
            ordering.forEach(column -> reader.of(column).selectTieKey(extras));
        }
        try {
            List<Integer> parameters = new ArrayList<>();
            PreparedStatement statement = session.connection()
                    .prepareStatement(
                            query.isRaw()
                                    ? extras.addTo(query.withParameters(parameters))
                                    : sql(reader, extras, parameters));
            for (int i = 0; i < parameters.size(); i++) {
                int column = parameters.get(i);
                reader.of(ordering.get(column))
                        .bind(statement, i + 1, watermark.start().get(column));
            }
            if (isBounded) {
                statement.setObject(parameters.size() + 1, highest, Types.OTHER);
            }
            return statement;
        } catch (NumberFormatException | DateTimeException e) {
            throw options.invalid(
                    Watermark.LAST_RECORD, "does not fit the column " + String.join(" or ", orderingNames()));
        }
    }

    private List<String> orderingNames() {
        return ordering.stream().map(column -> column.field().name()).toList();
    }

    /** Returns the query, and adds to a list the index of the incremental column that each of its parameters stands for. */
    private String sql(RowReader reader, ExtraColumns extras, List<Integer> parameters) {
        List<String> names =
                orderingNames().stream().map(session.dialect()::quote).toList();
        String source = extras.materializes() && !watermark.start().isEmpty()
                ? narrowed(extras.asSubquery(query.sql()), names.get(0), parameters)
                : query.sql();
        List<String> alternatives = new ArrayList<>();
        for (int last = 0; last < watermark.start().size(); last++) {
            StringJoiner terms = new StringJoiner(" AND ", "(", ")");
            for (int i = 0; i <= last; i++) {
                String operator = i < last ? "=" : i + 1 == names.size() && watermark.includesStart() ? ">=" : ">";
                terms.add(reader.of(ordering.get(i)).compare(names.get(i), operator));
                parameters.add(i);
            }
            alternatives.add(terms.toString());
            // No comparison finds a row with a null, and reading it is what makes the run report it.
            if (query.isNullable(ordering.get(last))) {
                alternatives.add(names.get(last) + " IS NULL");
            }
        }
        StringJoiner where = new StringJoiner(") AND (", " WHERE (", ")").setEmptyValue("");
        if (!alternatives.isEmpty()) {
            where.add(String.join(" OR ", alternatives));
        }
        if (isBounded) {
            where.add(names.get(0) + " <= ?"
                    + (query.isNullable(ordering.get(0)) ? " OR " + names.get(0) + " IS NULL" : ""));
        }
        return extras.selectFrom(source) + where + " ORDER BY " + String.join(", ", names);
    }

    /** Leaves out, by a condition that can use an index, the rows that are well before the watermark. */
    private String narrowed(String rows, String firstColumn, List<Integer> parameters) {
        String bound = "?";
        if (ordering.get(0).form() == SourceColumn.Form.INSTANT) {
            Instant start = ColumnReader.instant(watermark.start().get(0));
            bound = "'" + LocalDate.ofInstant(start, ZoneOffset.UTC).minusDays(1) + "'";
        } else {
            parameters.add(0);
        }
        return "SELECT * FROM (" + rows + "\n) millrace_rows WHERE " + firstColumn + " >= " + bound + " OR "
                + firstColumn + " IS NULL";
    }

    /** Moves the watermark to a row, and says whether an earlier run has not loaded it yet. */
    boolean isNew(ResultSet result, RowReader reader, @Nullable Object[] row) throws SQLException, IOException {
        List<Object> values = new ArrayList<>();
        List<Object> keys = new ArrayList<>();
        for (SourceColumn column : ordering) {
            Object value = row[column.index() - 1];
            if (value == null || value instanceof SourceColumn.NotATime) {
                throw new BadDataException("a row has " + (value == null ? "no " : value + " as its ")
                        + column.field().name()
                        + ", so it has no place in an incremental load; fill it in, or leave such rows out with where"
                        + (value == null ? ": " + column.field().name() + " IS NOT NULL" : ""));
            }
            values.add(value);
            if (watermark.tracksTies()) {
                keys.add(reader.of(column).tieKey(result, value));
            }
        }
        List<@Nullable Object> own = new ArrayList<>();
        for (SourceColumn column : identity) {
            own.add(reader.of(column).digested(result, row[column.index() - 1]));
        }
        return watermark.advance(values, keys, own);
    }

    Data diff() {
        return watermark.diff();
    }
}
