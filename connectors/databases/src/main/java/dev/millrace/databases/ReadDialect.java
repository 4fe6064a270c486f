package dev.millrace.databases;

import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Instant;
import java.util.Optional;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** What differs between the servers when one query's values are read and compared. */
interface ReadDialect {
    /** Makes the reader of a column, which adds the extra column that it needs, if any. */
    default ColumnReader reader(SourceColumn column, ExtraColumns extras) {
        return new ColumnReader(column, this, extras);
    }

    /**
     * Where the server's own text for a column loses something, gives the SQL of its exact value from the column's name.
     * The query selects that as one of its {@link ExtraColumns}.
     */
    default Optional<UnaryOperator<String>> exactValue(SourceColumn.Form form) {
        return Optional.empty();
    }

    /** Gives the SQL of a sort key from the column's name. Keys are equal whenever the column's collation holds two strings equal. */
    default Optional<UnaryOperator<String>> collationKey() {
        return Optional.empty();
    }

    /**
     * Reads a column that holds instants.
     *
     * @param exact the index of its exact value, which is the column's own if it needs none
     */
    @Nullable
    Instant readInstant(ResultSet rows, int column, int exact) throws SQLException;

    /** The SQL that compares such a column with one parameter. */
    default String compareInstant(String column, String operator) {
        return column + " " + operator + " ?";
    }

    /** The parameter of that comparison. */
    Object instantParameter(Instant time);

    /** The SQL type with which to bind a string, so that the server converts it as it would a literal. */
    int untypedString();
}
