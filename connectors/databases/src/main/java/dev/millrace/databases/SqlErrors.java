package dev.millrace.databases;

import dev.millrace.api.Failures;
import dev.millrace.api.UnreachableException;
import java.io.EOFException;
import java.io.IOException;
import java.net.SocketException;
import java.net.SocketTimeoutException;
import java.net.UnknownHostException;
import java.security.GeneralSecurityException;
import java.sql.SQLException;
import java.util.Map;
import java.util.Objects;
import java.util.Set;

/** Classifies and describes the errors of drivers. {@link RowErrors} has those that are about a row. */
final class SqlErrors {
    /** The connection is closed or broken; or PostgreSQL is full, stopping, starting, or has ended the session. */
    private static final Set<String> UNREACHABLE_STATES =
            Set.of("08003", "08006", "53300", "57P01", "57P02", "57P03", "57P05", "25P03");

    /** The connection is closed; or MySQL is full, stopping, or has ended the session. */
    private static final Set<Integer> UNREACHABLE_CODES = Set.of(1040, 1053, 1220, 1927, 4031);

    /** The SQL has bad syntax, or names a table, column or function that does not exist: PostgreSQL's states, then MySQL's and H2's. */
    private static final Set<String> MISTAKE_STATES =
            Set.of("42601", "42P01", "42703", "42883", "42S02", "42S22", "42S04", "42001");
    /** MySQL's codes for bad syntax and an unknown function, which share their state with a lack of privileges. */
    private static final Set<Integer> MISTAKE_CODES = Set.of(1064, 1305);
    /** SQLite gives no states. These stand for its codes of bad SQL, a value that is too big, a broken constraint and a wrong type. */
    private static final Map<Integer, String> SQLITE_STATES = Map.of(1, "42601", 18, "22001", 19, "23000", 20, "22000");

    private SqlErrors() {}

    /** Returns the SQL state of an error, which is empty if it has none. */
    static String state(SQLException failure) {
        return failure.getClass().getName().equals("org.sqlite.SQLiteException")
                ? SQLITE_STATES.getOrDefault(failure.getErrorCode(), "")
                : Objects.requireNonNullElse(failure.getSQLState(), "");
    }

    /** Whether the SQL itself is wrong. */
    static boolean isMistake(SQLException failure) {
        return MISTAKE_STATES.contains(state(failure)) || MISTAKE_CODES.contains(failure.getErrorCode());
    }

    /** Converts an error to an {@link UnreachableException} if the connection is lost, and otherwise to a plain one. */
    static IOException failure(SQLException cause) {
        return isUnreachable(cause)
                ? new UnreachableException(describe(cause), null)
                : new IOException(describe(cause));
    }

    /** Whether the server does not answer, is full or is going down. Refused credentials or certificates do not count. */
    static boolean isUnreachable(SQLException failure) {
        boolean lost = false;
        for (Throwable cause : Failures.causes(failure).toList()) {
            if (cause instanceof GeneralSecurityException) {
                return false;
            }
            lost |= cause instanceof SocketException
                    || cause instanceof SocketTimeoutException
                    || cause instanceof EOFException
                    || cause instanceof UnknownHostException
                    || (cause instanceof SQLException sql
                            && (UNREACHABLE_STATES.contains(state(sql))
                                    || UNREACHABLE_CODES.contains(sql.getErrorCode())));
        }
        return lost;
    }

    /** Joins the lines of an error, since PostgreSQL names the column and the value on the later ones. */
    static String describe(SQLException failure) {
        return "the database says: "
                + String.valueOf(failure.getMessage())
                        .replaceAll("\\s*\\R\\s*", "; ")
                        .replaceAll("\\p{Cc}", "?");
    }
}
