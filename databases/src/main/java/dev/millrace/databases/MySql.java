package dev.millrace.databases;

import dev.millrace.api.config.Setting;
import dev.millrace.api.config.ValueType;
import dev.millrace.records.ColumnType;
import dev.millrace.records.LogicalType;
import dev.millrace.records.PageWriter;
import dev.millrace.records.config.Options;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** MySQL and MariaDB, through MariaDB's driver. Sessions are in UTC, so a TIMESTAMP is an instant, and strict, so no value is cut to fit. */
final class MySql implements Dialect {
    private static final Setting<Integer> PORT =
            Setting.of("port", ValueType.PORT, "Its port.").byDefault(3306);
    private static final Setting<String> SSL = Setting.of(
                    "ssl",
                    new ValueType<>("disable, enable, verify", text -> switch (text.toLowerCase(Locale.ROOT)) {
                        case "disable", "false" -> "disable";
                        case "enable", "true" -> "trust";
                        case "verify" -> "verify-full";
                        default -> throw new IllegalArgumentException("write disable, enable or verify");
                    }),
                    "Whether TLS is used, and whether the server's certificate and name are verified.")
            .byDefault("disable");
    private static final int MAX_PRECISION = 65;
    private static final int MAX_SCALE = 30;
    private static final int LOCK_SECONDS = 1800;

    @Override
    public String name() {
        return "mysql";
    }

    @Override
    public List<Setting<?>> settings() {
        return List.of(PORT, SSL, Setting.ignored("use_legacy_datetime_code", "Zones come from the config alone."));
    }

    @Override
    public Connection connect(Options options, String host, String database, Properties properties)
            throws SQLException {
        System.setProperty("mariadb.logging.disable", "true"); // It would repeat each error that we report.
        Map.of(
                        "database",
                        database,
                        "sslMode",
                        options.get(SSL),
                        "allowLocalInfile",
                        "false",
                        "allowMultiQueries",
                        "true",
                        "useBulkStmts",
                        "true",
                        "yearIsDateType",
                        "false",
                        "connectTimeout",
                        Long.toString(options.get(Session.CONNECT_TIMEOUT).toMillis()),
                        "socketTimeout",
                        Long.toString(options.get(Session.SOCKET_TIMEOUT).toMillis()))
                .forEach(properties::putIfAbsent);
        Connection connection =
                DriverManager.getConnection("jdbc:mariadb://" + host + ":" + options.get(PORT) + "/", properties);
        new Session(this, options, connection)
                .execute(
                        "SET time_zone = '+00:00', net_write_timeout = 3600, sql_mode = CONCAT(@@sql_mode, ',STRICT_ALL_TABLES')");
        return connection;
    }

    @Override
    public String quote(String name) {
        return '`' + name.replace("`", "``") + '`';
    }

    @Override
    public String typeOf(ColumnType type, boolean isKey) {
        return switch (type) {
            case BOOLEAN -> "BOOLEAN";
            case LONG -> "BIGINT";
            case DOUBLE -> "DOUBLE";
            case STRING ->
                isKey ? "VARCHAR(255) CHARACTER SET utf8mb4 COLLATE utf8mb4_bin" : "LONGTEXT CHARACTER SET utf8mb4";
            case TIMESTAMP -> "DATETIME(6)";
            case JSON -> "JSON";
        };
    }

    @Override
    public Optional<String> decimalType(LogicalType.Decimal decimal) {
        return Optional.of("DECIMAL(" + decimal.precision() + ", " + decimal.scale() + ")")
                .filter(any -> decimal.precision() > 0
                        && decimal.precision() <= MAX_PRECISION
                        && decimal.scale() <= MAX_SCALE);
    }

    @Override
    public boolean isInstant(String typeName) {
        return typeName.equals("timestamp");
    }

    @Override
    public @Nullable Instant readInstant(ResultSet rows, int column) throws SQLException {
        LocalDateTime time = rows.getObject(column, LocalDateTime.class);
        return time == null ? null : time.toInstant(ZoneOffset.UTC);
    }

    @Override
    public Object instantParameter(Instant time) {
        return LocalDateTime.ofInstant(time, ZoneOffset.UTC);
    }

    @Override
    public int untypedString() {
        return java.sql.Types.VARCHAR;
    }

    @Override
    public void lock(Session session, String name) throws SQLException {
        if (!"1"
                .equals(session.query("SELECT GET_LOCK(?, " + LOCK_SECONDS + ")", name)
                        .get(0))) {
            throw new SQLException("another run of this load has not ended yet");
        }
    }

    @Override
    public boolean hasTransactionalDdl() {
        return false;
    }

    /** The outer join lets each column hold nulls, as one that the target numbers by itself must. */
    @Override
    public String createStagingLike(String staging, String selectList, String table) {
        return "CREATE TABLE " + staging + " ENGINE = InnoDB SELECT " + selectList + " FROM (SELECT 1) one LEFT JOIN "
                + table + " t ON false LIMIT 0";
    }

    @Override
    public String createStaging(String staging, String definitions) {
        return "CREATE TABLE " + staging + " (" + definitions + ") ENGINE = InnoDB";
    }

    @Override
    public String addRowNumbers(String staging, String column) {
        return "ALTER TABLE " + staging + " ADD " + column + " BIGINT AUTO_INCREMENT PRIMARY KEY";
    }

    @Override
    public PageWriter writer(Session session, String table, List<String> names, List<TargetColumn> columns)
            throws SQLException {
        return new BatchWriter(
                session.connection()
                        .prepareStatement("INSERT INTO " + table + " (" + session.list(names) + ") VALUES ("
                                + String.join(", ", Collections.nCopies(names.size(), "?")) + ")"),
                columns);
    }

    @Override
    public void merge(Session session, Target target, String staging, List<String> keys, List<String> rules)
            throws SQLException {
        List<String> unique = session.query(
                "SELECT GROUP_CONCAT(column_name ORDER BY BINARY column_name SEPARATOR '\n') FROM information_schema.statistics WHERE table_schema = DATABASE() AND table_name = ? AND non_unique = 0 GROUP BY index_name",
                target.name());
        if (!unique.contains(keys.stream().sorted().collect(Collectors.joining("\n")))) {
            throw new SQLException("merging needs a primary key or a unique index on " + String.join(", ", keys));
        }
        List<String> assignments = rules.isEmpty()
                ? target.names().stream()
                        .map(name -> quote(name) + " = VALUES(" + quote(name) + ")")
                        .toList()
                : rules;
        session.execute(target.insertFrom(session, target.table(), staging) + " ORDER BY " + Staging.ROW_NUMBER
                + " ON DUPLICATE KEY UPDATE " + String.join(", ", assignments));
    }
}
