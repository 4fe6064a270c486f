package dev.millrace.databases;

import dev.millrace.api.UnreachableException;
import dev.millrace.api.config.Setting;
import dev.millrace.api.config.Settings;
import dev.millrace.api.config.ValueType;
import java.io.IOException;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Properties;

/** The dialect of a server whose driver is built in, and which a config names by its host. */
abstract class ServerDialect extends Dialect implements Connector {
    private static final Setting<String> HOST = Setting.of(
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
    private static final Setting<String> DATABASE =
            Setting.text("database", "The database.").required();

    private final String name;
    private final Setting<Integer> port;

    ServerDialect(String name, int defaultPort, String quote) {
        super(quote);
        this.name = name;
        this.port = Setting.of("port", ValueType.PORT, "Its port.").byDefault(defaultPort);
    }

    /** Declares the connection options that only this server has. */
    abstract List<Setting<?>> ownSettings();

    /** Connects. The properties hold the credentials and the user's {@code options}, which win over the dialect's defaults. */
    abstract Connection connect(Settings options, String database, Properties properties) throws SQLException;

    /** Returns {@code host:port}. */
    final String address(Settings options) {
        return options.get(HOST) + ":" + options.get(port);
    }

    @Override
    public String name() {
        return name;
    }

    @Override
    public List<Setting<?>> settings() {
        List<Setting<?>> all = new ArrayList<>(List.of(HOST, USER, Session.PASSWORD, DATABASE, port));
        all.addAll(ownSettings());
        all.addAll(Session.SETTINGS);
        all.add(Setting.ignored("driver_path", "The driver is built in."));
        return all;
    }

    @Override
    public Session open(Settings options) throws IOException {
        try {
            return Session.begin(
                    this, this, options, connect(options, options.get(DATABASE), Session.properties(options, USER)));
        } catch (SQLException e) {
            String message = "cannot connect to " + name + " at " + options.get(HOST);
            throw SqlErrors.isUnreachable(e) ? new UnreachableException(message, e) : new IOException(message, e);
        }
    }

    @Override
    public String destination(Settings options, String table) {
        String schema = schema(options);
        return address(options) + "/" + options.get(DATABASE) + "/" + (schema == null ? "" : schema + ".") + table;
    }

    @Override
    public String destinationInVersion1(Settings options, String table) {
        return options.get(HOST) + "/" + options.get(DATABASE) + "/" + table;
    }

    @Override
    List<String> tables(Session session) throws SQLException {
        return session.query(
                "SELECT table_name FROM information_schema.tables WHERE table_schema = ?", schemaOrDatabase(session));
    }

    /** Lists those columns of a table that meet a condition on {@code information_schema.columns}. */
    final List<String> columns(Session session, String table, String condition) throws SQLException {
        return session.query(
                "SELECT column_name FROM information_schema.columns WHERE table_schema = ? AND table_name = ? AND "
                        + condition,
                schemaOrDatabase(session),
                table);
    }

    private String schemaOrDatabase(Session session) throws SQLException {
        return Objects.requireNonNullElse(
                schema(session.options()), session.connection().getCatalog());
    }
}
