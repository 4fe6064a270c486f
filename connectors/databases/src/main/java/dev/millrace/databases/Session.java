package dev.millrace.databases;

import dev.millrace.api.config.Setting;
import dev.millrace.api.config.Settings;
import dev.millrace.api.config.ValueType;
import dev.millrace.api.page.Schema;
import dev.millrace.records.time.TimeOptions;
import java.io.IOException;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Properties;
import java.util.stream.Collectors;

/** A connection with auto-commit off, so that it is always in a transaction, if the database has transactions. */
record Session(Connector connector, Dialect dialect, Settings options, Connection connection) implements AutoCloseable {
    static final Setting<String> PASSWORD =
            Setting.text("password", "The user's password.").with(Setting.Trait.SECRET);
    static final Setting<String> PROPERTIES =
            Setting.mapping("options", "Properties of the JDBC driver.").with(Setting.Trait.SECRET);

    static final Setting<Duration> CONNECT_TIMEOUT = Setting.of(
                    "connect_timeout", ValueType.SECONDS, "The time allowed for connecting.")
            .byDefault(300);
    static final Setting<Duration> SOCKET_TIMEOUT = Setting.of(
                    "socket_timeout", ValueType.SECONDS, "The time allowed for each reply; 0 is for ever.")
            .byDefault(1800);

    /** The options that every connection has, beside its address and its credentials. */
    static final List<Setting<?>> SETTINGS =
            List.of(PROPERTIES, CONNECT_TIMEOUT, SOCKET_TIMEOUT, TimeOptions.DEFAULT_ZONE);

    /** Returns the driver's properties from a config, with the credentials. */
    static Properties properties(Settings options, Setting<String> user) {
        Properties properties = new Properties();
        properties.putAll(options.textMap(PROPERTIES));
        options.find(user).ifPresent(name -> properties.setProperty("user", name));
        options.find(PASSWORD).ifPresent(password -> properties.setProperty("password", password));
        return properties;
    }

    /** Sets up a new connection. */
    static Session begin(Connector connector, Dialect dialect, Settings options, Connection connection)
            throws SQLException {
        Session session = new Session(connector, dialect, options, connection);
        dialect.initialize(session);
        if (dialect.hasTransactions()) {
            connection.setAutoCommit(false);
        }
        return session;
    }

    /** Opens another session on the same database. */
    Session openAnother() throws IOException {
        return connector.open(options);
    }

    /** Work that can fail in the server, and has a result. */
    interface Work<T> {
        T call() throws SQLException, IOException;
    }

    /** Work that can fail in the server. */
    interface Action {
        void run() throws SQLException, IOException;
    }

    /** Does the work, and converts the server's errors with {@link SqlErrors#failure}. */
    static <T> T call(Work<T> work) throws IOException {
        try {
            return work.call();
        } catch (SQLException e) {
            throw SqlErrors.failure(e);
        }
    }

    static void run(Action action) throws IOException {
        try {
            action.run();
        } catch (SQLException e) {
            throw SqlErrors.failure(e);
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
        if (dialect.hasTransactions()) {
            connection.commit();
        }
    }

    void rollBack() throws SQLException {
        if (dialect.hasTransactions()) {
            connection.rollback();
        }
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
        return dialect.tables(this);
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

    /** Closes the connection, which rolls back what has not been committed. */
    @Override
    public void close() throws IOException {
        run(() -> dialect.close(connection));
    }
}
