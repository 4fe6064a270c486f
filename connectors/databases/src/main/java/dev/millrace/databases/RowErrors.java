package dev.millrace.databases;

import dev.millrace.api.page.BadDataException;
import java.sql.SQLException;
import java.util.Set;
import java.util.regex.Pattern;

/** Recognizes and rewrites the errors with which a server refuses a row. */
final class RowErrors {
    /** A bad value, a broken constraint or view condition, a key too large for its index, or a trigger's objection. */
    private static final Pattern STATES = Pattern.compile("(22|23|44|45)...|54000|P0001");

    /** MySQL gives no specific state for a truncated value, a bad string or a broken check. */
    private static final Set<Integer> MYSQL_CODES = Set.of(1265, 1366, 3819);

    private static final String FOREIGN_KEY = "23503";

    /** MySQL counts the rows of its statement, which are not those of the user's file. */
    private static final Pattern STATEMENT_ROW = Pattern.compile(" at row \\d+");

    private RowErrors() {}

    static boolean isRowError(SQLException failure) {
        return STATES.matcher(SqlErrors.state(failure)).matches() || MYSQL_CODES.contains(failure.getErrorCode());
    }

    /** Throws the failure again, unless it is about a row. */
    static void rethrowOthers(SQLException failure) throws SQLException {
        if (!isRowError(failure)) {
            throw failure;
        }
    }

    /** Whether two statements were refused for the same reason. */
    static boolean areAlike(SQLException one, SQLException other) {
        return reason(one).equals(reason(other));
    }

    /**
     * Leaves out the details, which may show defaults that change with each try. Those of a foreign key stay: part of a
     * task's rows can break one merely because the parent comes later.
     */
    private static String reason(SQLException failure) {
        String message =
                STATEMENT_ROW.matcher(String.valueOf(failure.getMessage())).replaceAll("");
        return FOREIGN_KEY.equals(failure.getSQLState())
                ? message
                : message.lines().findFirst().orElse("");
    }

    /** Builds the error for a row at a place in the input. It uses the target's names, and not a staging table's. */
    static BadDataException at(String place, SQLException failure, Target target) {
        String reason = STATEMENT_ROW.matcher(SqlErrors.describe(failure)).replaceAll("");
        return new BadDataException(place + ": " + Staging.inNamesOf(target, reason));
    }
}
