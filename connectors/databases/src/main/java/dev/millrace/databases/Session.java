package dev.millrace.databases;

import dev.millrace.api.Failures;
import dev.millrace.api.UnreachableException;
import dev.millrace.api.config.Setting;
import dev.millrace.api.config.Settings;
import dev.millrace.api.config.ValueType;
import dev.millrace.api.page.Schema;
import dev.millrace.records.time.TimeOptions;
import java.io.EOFException;
import java.io.IOException;
import java.net.SocketException;
import java.net.SocketTimeoutException;
import java.net.UnknownHostException;
import java.security.GeneralSecurityException;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Properties;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Collectors;

/** A connection with auto-commit off, so that it is always in a transaction. */
record Session(Dialect dialect, Settings options, Connection connection) implements AutoCloseable {
    static final Setting<String> HOST = Setting.of(
                    "host",
                    ValueType.TEXT.map(host -> {
                        if (!host.matches("[\\w.:\\[\\]-]+")) {
                            throw new IllegalArgumentException("write only a host's name or address");
                        }
                        return host;
                    }),
                    "The server.")
            .required();
    private static final Setting<String> USER =
            Setting.text("user", "The user.").required();
    private static final Setting<String> PASSWORD =
            Setting.text("password", "The user's password.").with(Setting.Trait.SECRET);
    private static final Setting<String> DATABASE =
            Setting.text("database", "The database.").required();

    static final Setting<String> PROPERTIES =
            Setting.mapping("options", "Properties of the JDBC driver.").with(Setting.Trait.SECRET);

    /** The connection is closed or broken; or PostgreSQL is full, stopping, starting, or has ended the session. */
    private static final Set<String> UNREACHABLE_STATES =
            Set.of("08003", "08006", "53300", "57P01", "57P02", "57P03", "57P05", "25P03");

    /** The connection is closed; or MySQL is full, stopping, or has ended the session. */
    private static final Set<Integer> UNREACHABLE_CODES = Set.of(1040, 1053, 1220, 1927, 4031);

    static final Setting<Duration> CONNECT_TIMEOUT = Setting.of(
                    "connect_timeout", ValueType.SECONDS, "The time allowed for connecting.")
            .byDefault(300);
    static final Setting<Duration> SOCKET_TIMEOUT = Setting.of(
                    "socket_timeout", ValueType.SECONDS, "The time allowed for each reply; 0 is for ever.")
            .byDefault(1800);

    /** Names the database by its host and its name. */
    static String database(Settings options) {
        return options.get(HOST) + "/" + options.get(DATABASE);
    }

    /** The options of a connection, followed by a component's own. */
    static List<Setting<?>> settings(Dialect dialect, Setting<?>... own) {
        List<Setting<?>> all = new ArrayList<>(List.of(HOST, USER, PASSWORD, DATABASE, dialect.port));
        all.addAll(dialect.settings());
        all.addAll(List.of(PROPERTIES, CONNECT_TIMEOUT, SOCKET_TIMEOUT, TimeOptions.DEFAULT_ZONE));
        all.add(Setting.ignored("driver_path", "The driver is built in."));
        all.addAll(List.of(own));
        return all;
    }

    static Session open(Dialect dialect, Settings options) throws IOException {
        Properties properties = new Properties();
        properties.putAll(options.textMap(PROPERTIES));
        properties.setProperty("user", options.get(USER));
        options.find(PASSWORD).ifPresent(password -> properties.setProperty("password", password));
        try {
            Session session =
                    new Session(dialect, options, dialect.connect(options, options.get(DATABASE), properties));
            dialect.initialize(session);
            session.connection.setAutoCommit(false);
            return session;
        } catch (SQLException e) {
            String message = "cannot connect to " + dialect.name + " at " + options.get(HOST);
            throw isUnreachable(e) ? new UnreachableException(message, e) : new IOException(message, e);
        }
    }

    /** Work that can fail in the server, and has a result. */
    interface Work<T> {
        T call() throws SQLException, IOException;
    }

    /** Work that can fail in the server. */
    interface Action {
        void run() throws SQLException, IOException;
    }

    /** Does the work, and converts the server's errors with {@link #failure}. */
    static <T> T call(Work<T> work) throws IOException {
        try {
            return work.call();
        } catch (SQLException e) {
            throw failure(e);
        }
    }

    static void run(Action action) throws IOException {
        try {
            action.run();
        } catch (SQLException e) {
            throw failure(e);
        }
    }

    /** Creates an object that takes over this session. If that fails, the session is closed. */
    <T> T handOver(Work<T> newOwner) throws IOException {
        try {
            return call(newOwner);
        } catch (IOException | RuntimeException e) {
            close();
            throw e;
        }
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
                            && (UNREACHABLE_STATES.contains(String.valueOf(sql.getSQLState()))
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

    /** Fails if a key of an option such as {@code column_options} is not the name of a column. */
    void checkColumnNames(Setting<String> option, Schema schema) {
        options.sections(option).keySet().forEach(name -> options.validate(option, () -> schema.indexOf(name)));
    }

    /** The zone of dates and local times in columns that name none. */
    ZoneId zone() {
        return dialect.declaredZone(options)
                .filter(any -> !options.isSet(TimeOptions.DEFAULT_ZONE))
                .orElseGet(() -> options.get(TimeOptions.DEFAULT_ZONE));
    }

    /** A table's name, quoted and with its schema. */
    String table(String name) {
        String schema = dialect.schema(options);
        return (schema == null ? "" : dialect.quote(schema) + ".") + dialect.quote(name);
    }

    String quoteAll(List<String> names) {
        return names.stream().map(dialect::quote).collect(Collectors.joining(", "));
    }

    void commit() throws SQLException {
        connection.commit();
    }

    void execute(String sql) throws SQLException {
        try (Statement statement = connection.createStatement()) {
            statement.setEscapeProcessing(false);
            statement.execute(sql);
        }
    }

    /** Runs the user's SQL from an option, if that is set. */
    void execute(Setting<String> option) throws SQLException {
        if (options.isSet(option)) {
            dialect.executeUsersSql(this, options.get(option));
        }
    }

    /** The first column of a query's rows. */
    List<String> query(String sql, String... parameters) throws SQLException {
        try (PreparedStatement statement = connection.prepareStatement(sql)) {
            for (int i = 0; i < parameters.length; i++) {
                statement.setString(i + 1, parameters[i]);
            }
            ResultSet rows = statement.executeQuery();
            List<String> values = new ArrayList<>();
            while (rows.next()) {
                values.add(rows.getString(1));
            }
            return values;
        }
    }

    long queryLong(String sql) throws SQLException {
        return Long.parseLong(query(sql).get(0));
    }

    /** Lists the tables and views. */
    List<String> tables() throws SQLException {
        return query("SELECT table_name FROM information_schema.tables WHERE table_schema = ?", schemaOrDatabase());
    }

    /** Lists those columns of a table that meet a condition on {@code information_schema.columns}. */
    List<String> columns(String table, String condition) throws SQLException {
        return query(
                "SELECT column_name FROM information_schema.columns WHERE table_schema = ? AND table_name = ? AND "
                        + condition,
                schemaOrDatabase(),
                table);
    }

    private String schemaOrDatabase() throws SQLException {
        return Objects.requireNonNullElse(dialect.schema(options), connection.getCatalog());
    }

    /** Finds the table that a config means: that of the same name, or else the only one that differs in letter case alone. */
    String resolve(String name) throws SQLException {
        return nearest(name, tables()).orElse(name);
    }

    static Optional<String> nearest(String name, List<String> names) {
        List<String> alike = names.stream().filter(name::equalsIgnoreCase).toList();
        return alike.contains(name)
                ? Optional.of(name)
                : alike.stream().filter(only -> alike.size() == 1).findFirst();
    }

    List<String> primaryKey(String table) throws SQLException {
        try (ResultSet columns =
                connection.getMetaData().getPrimaryKeys(connection.getCatalog(), dialect.schema(options), table)) {
            SortedMap<Integer, String> key = new TreeMap<>();
            while (columns.next()) {
                key.put(columns.getInt("KEY_SEQ"), columns.getString("COLUMN_NAME"));
            }
            return List.copyOf(key.values());
        }
    }

    /** Closes the connection, which rolls back what has not been committed. */
    @Override
    public void close() throws IOException {
        run(connection::close);
    }
}
