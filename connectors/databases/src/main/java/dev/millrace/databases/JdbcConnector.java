package dev.millrace.databases;

import dev.millrace.api.Failures;
import dev.millrace.api.UnreachableException;
import dev.millrace.api.config.Secrets;
import dev.millrace.api.config.Setting;
import dev.millrace.api.config.Settings;
import dev.millrace.api.config.ValueType;
import java.io.IOException;
import java.net.URL;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.Driver;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Reaches any database through a driver that the config names. */
final class JdbcConnector implements Connector {
    private static final Setting<Path> DRIVER_PATH = Setting.of(
                    "driver_path",
                    ValueType.PATH,
                    "The driver's jar, or a folder of jars. The drivers of SQLite, PostgreSQL and MariaDB are built in.")
            .namingFile();
    private static final Setting<String> DRIVER_CLASS = Setting.text(
                    "driver_class", "The driver's class, such as `org.sqlite.JDBC`.")
            .required();
    private static final Setting<JdbcUrl> URL = Setting.of(
                    "url",
                    new ValueType<>("URL", JdbcUrl::new),
                    "The database, such as `jdbc:sqlite:shop.db`. See [what it must support](../../databases.md#any-database-through-jdbc).")
            .required()
            .with(Setting.Trait.SECRET);
    private static final Setting<String> USER = Setting.text("user", "The user.");
    static final Setting<String> SCHEMA =
            Setting.text("schema", "The schema of the tables. By default the connection's.");

    @Override
    public String name() {
        return "jdbc";
    }

    @Override
    public List<Setting<?>> settings() {
        return Stream.concat(
                        Stream.of(DRIVER_PATH, DRIVER_CLASS, URL, USER, Session.PASSWORD, SCHEMA),
                        Session.SETTINGS.stream())
                .toList();
    }

    @Override
    public String destination(Settings options, String table) {
        return options.get(URL) + "/"
                + options.find(SCHEMA).map(schema -> schema + ".").orElse("") + table;
    }

    @Override
    public Session open(Settings options) throws IOException {
        Connection connection = connect(options, driver(options));
        boolean isOpen = false;
        try {
            boolean isSqlite = connection.getMetaData().getDatabaseProductName().equals("SQLite");
            Session session = Session.begin(
                    this, isSqlite ? new Sqlite(options) : new StandardSql(connection, options), options, connection);
            isOpen = true;
            return session;
        } catch (SQLException e) {
            throw failure(options, e);
        } finally {
            if (!isOpen) {
                Session.run(connection::close);
            }
        }
    }

    private static Driver driver(Settings options) throws IOException {
        Optional<Path> path = options.find(DRIVER_PATH);
        if (path.isPresent() && !Files.isReadable(path.get())) {
            throw options.invalid(DRIVER_PATH, "cannot read " + path.get());
        }
        ClassLoader loader = path.isPresent() ? DriverLoader.of(path.get()) : JdbcConnector.class.getClassLoader();
        try {
            return Class.forName(options.get(DRIVER_CLASS), false, loader)
                    .asSubclass(Driver.class)
                    .getConstructor()
                    .newInstance();
        } catch (ClassNotFoundException e) {
            throw options.invalid(
                    DRIVER_CLASS,
                    path.map(jar -> "is not in " + jar).orElse("is not built in; give its jar as driver_path"));
        } catch (ClassCastException e) {
            throw options.invalid(DRIVER_CLASS, "is not a JDBC driver");
        } catch (ReflectiveOperationException | LinkageError e) {
            throw options.invalid(
                    DRIVER_CLASS,
                    "cannot be loaded: " + Failures.describe(e)
                            + ". If it needs more jars, give a folder of them as driver_path");
        }
    }

    private static Connection connect(Settings options, Driver driver) throws IOException {
        // JDBC has no other way to pass this to a driver.
        DriverManager.setLoginTimeout((int)
                Math.min(Integer.MAX_VALUE, options.get(Session.CONNECT_TIMEOUT).toSeconds()));
        Connection connection;
        try {
            connection = driver.connect(options.get(URL).text(), Session.properties(options, USER));
        } catch (SQLException | RuntimeException | LinkageError e) {
            throw failure(options, e);
        }
        if (connection == null) {
            throw options.invalid(URL, "is not one that " + options.get(DRIVER_CLASS) + " takes");
        }
        return connection;
    }

    /** The result has no cause, since a driver's own messages may quote the URL. */
    private static IOException failure(Settings options, Throwable cause) {
        JdbcUrl url = options.get(URL);
        List<String> secrets = new ArrayList<>(
                Secrets.valuesIn(options.section(Session.PROPERTIES).node()));
        options.find(Session.PASSWORD).ifPresent(secrets::add);
        String message =
                "cannot connect to " + url + ": " + Secrets.hide(url.hideIn(Failures.describe(cause)), secrets);
        return cause instanceof SQLException sql && SqlErrors.isUnreachable(sql)
                ? new UnreachableException(message, null)
                : new IOException(message);
    }

    @Override
    public Optional<String> whyNotRemote(Settings options) {
        return Optional.of("SQLite is a file on this machine")
                .filter(reason -> options.get(URL).text().startsWith("jdbc:sqlite:"));
    }
}
