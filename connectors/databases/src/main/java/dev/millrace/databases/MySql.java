package dev.millrace.databases;

import dev.millrace.api.config.Setting;
import dev.millrace.api.config.Settings;
import dev.millrace.api.config.ValueType;
import dev.millrace.api.page.ColumnType;
import dev.millrace.api.page.Field;
import dev.millrace.api.page.LogicalType;
import dev.millrace.records.text.ColumnTypes;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.time.ZoneId;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Properties;
import java.util.Set;
import java.util.stream.Collectors;

/** MySQL and MariaDB, through MariaDB's driver. Sessions are strict, so no value is cut to fit. */
class MySql extends ServerDialect {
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
    private static final int MAX_NAME = 64;
    private static final int LOCK_SECONDS = 1800;

    /** A collation that ignores trailing blanks. {@link #createTable} swaps it for an exact one where the server has one. */
    private static final String PADDED = "utf8mb4_bin";

    private static final String TEXT_KEY = "VARCHAR(255) CHARACTER SET utf8mb4 COLLATE " + PADDED;

    /** The codes with which MySQL and MariaDB refuse a table that has no primary key. */
    private static final Set<Integer> PRIMARY_KEY_REQUIRED = Set.of(3750, 1173);

    /** Adding 1 to it is an error, which is how an expression can stop its statement. */
    private static final String LARGEST_NUMBER = "18446744073709551615";

    private static final int OUT_OF_RANGE = 1690;

    MySql() {
        super("mysql", 3306, "`");
    }

    @Override
    List<Setting<?>> ownSettings() {
        return List.of(SSL, Setting.ignored("use_legacy_datetime_code", "Zones come from the config alone."));
    }

    @Override
    Connection connect(Settings options, String database, Properties properties) throws SQLException {
        System.setProperty("mariadb.logging.disable", "true"); // It would repeat each error that we report.
        properties.putIfAbsent("database", database);
        properties.putIfAbsent("sslMode", options.get(SSL));
        properties.putIfAbsent("allowLocalInfile", "false");
        properties.putIfAbsent("allowMultiQueries", "true");
        properties.putIfAbsent("useBulkStmts", "true");
        properties.putIfAbsent("yearIsDateType", "false");
        properties.putIfAbsent(
                "connectTimeout", "" + options.get(Session.CONNECT_TIMEOUT).toMillis());
        properties.putIfAbsent(
                "socketTimeout", "" + options.get(Session.SOCKET_TIMEOUT).toMillis());
        // Without TLS, MySQL 8 takes a password only if it is encrypted with the server's public key.
        properties.putIfAbsent("allowPublicKeyRetrieval", "true");
        MySqlZone.PROPERTIES.forEach(properties::remove);
        return DriverManager.getConnection("jdbc:mariadb://" + address(options) + "/", properties);
    }

    @Override
    void initialize(Session session) throws SQLException {
        session.execute("SET net_write_timeout = 3600, sql_mode = CONCAT(@@sql_mode, ',STRICT_ALL_TABLES')");
        MySqlZone.apply(session);
        FixedOffset.enter(session);
    }

    @Override
    String storedName(String name) {
        if (name.length() > MAX_NAME) {
            throw new IllegalArgumentException("the name " + name + " is longer than the " + MAX_NAME
                    + " characters that MySQL allows; shorten it (a column's, with a rename filter)");
        }
        return name;
    }

    @Override
    List<String> computedColumns(Session session, String name) throws SQLException {
        return columns(session, name, "generation_expression <> ''");
    }

    @Override
    String typeOf(ColumnType type, boolean isKey) {
        return switch (type) {
            case BOOLEAN -> "BOOLEAN";
            case LONG -> "BIGINT";
            case DOUBLE -> "DOUBLE";
            case STRING -> isKey ? TEXT_KEY : "LONGTEXT CHARACTER SET utf8mb4";
            case TIMESTAMP -> "DATETIME(6)";
            case JSON -> "JSON";
        };
    }

    @Override
    Optional<String> exactType(Field field, boolean isKey) {
        return Optional.ofNullable(
                switch (ColumnTypes.nameOf(field)) {
                    case INT -> "INT";
                    case FLOAT -> "FLOAT";
                    case BINARY -> isKey ? "VARBINARY(255)" : "LONGBLOB";
                    case DATE -> "DATE";
                    case TIME -> "TIME(6)";
                    default -> null;
                });
    }

    @Override
    Optional<String> decimalType(LogicalType.Decimal decimal) {
        return Optional.of("DECIMAL(" + decimal.precision() + ", " + decimal.scale() + ")")
                .filter(any -> decimal.precision() > 0
                        && decimal.precision() <= MAX_PRECISION
                        && decimal.scale() <= MAX_SCALE);
    }

    @Override
    boolean isInstant(String typeName) {
        return typeName.equals("timestamp");
    }

    @Override
    Optional<ZoneId> declaredZone(Settings options) {
        return MySqlZone.declared(options);
    }

    @Override
    void executeUsersSql(Session session, String sql) throws SQLException {
        FixedOffset.leave(session);
        session.execute(sql);
        FixedOffset.enter(session);
    }

    @Override
    ReadDialect prepareToRead(Session session, boolean userComparesInstants) throws SQLException {
        return MySqlReads.of(session, userComparesInstants);
    }

    @Override
    void lock(Session session, String name) throws SQLException {
        if (!session.query("SELECT GET_LOCK(?, " + LOCK_SECONDS + ")", name).contains("1")) {
            throw new SQLException("another run of this load has not ended yet");
        }
    }

    @Override
    boolean hasTransactionalDdl() {
        return false;
    }

    /**
     * The rows are always numbered, since a server may require a primary key. The outer join lets each column hold nulls,
     * as one that the target numbers by itself must.
     */
    @Override
    void createStaging(Session session, String staging, String columns, Optional<String> model, boolean numbered)
            throws SQLException {
        String start = "CREATE TABLE " + staging + " (" + Staging.ROW_NUMBER + " BIGINT AUTO_INCREMENT PRIMARY KEY, "
                + Staging.ORIGIN + " BIGINT";
        session.execute(model.map(table -> start + ") ENGINE = InnoDB SELECT " + columns
                        + " FROM (SELECT 1) one LEFT JOIN " + table + " t ON false LIMIT 0")
                .orElse(start + ", " + columns + ") ENGINE = InnoDB"));
    }

    @Override
    String transactionalTable() {
        return " ENGINE = InnoDB";
    }

    @Override
    boolean canRollBack(Session session, String name) throws SQLException {
        return session.query(
                        "SELECT e.transactions FROM information_schema.tables t JOIN information_schema.engines e"
                                + " ON e.engine = t.engine WHERE t.table_schema = DATABASE() AND t.table_name = ?",
                        name)
                .contains("YES");
    }

    @Override
    String rangeColumn() {
        return Staging.ROW_NUMBER;
    }

    @Override
    long rangeEnd(Session session, String staging, long lastOrigin) throws SQLException {
        return session.queryLong("SELECT COALESCE(MAX(" + Staging.ROW_NUMBER + "), 0) FROM " + staging);
    }

    @Override
    RowWriter writer(RowWriter.Destination into) throws SQLException {
        return new BatchWriter(into, page -> new MySqlParameters(into.session(), into.columns(), page));
    }

    /** Without this mode, an AUTO_INCREMENT column takes 0 as a request for the next number. */
    @Override
    void prepareToWrite(Session session) throws SQLException {
        session.execute("SET sql_mode = CONCAT(@@sql_mode, ',NO_AUTO_VALUE_ON_ZERO')");
    }

    @Override
    void createTable(Session session, String name, String definitions, String tableOptions) throws SQLException {
        String collation = session
                .query("SELECT collation_name FROM information_schema.collations"
                        + " WHERE collation_name IN ('utf8mb4_0900_bin', 'utf8mb4_nopad_bin') ORDER BY 1")
                .stream()
                .findFirst()
                .orElse(PADDED);
        String exact = definitions.replace(TEXT_KEY, TEXT_KEY.replace(PADDED, collation));
        try {
            super.createTable(session, name, exact, tableOptions);
        } catch (SQLException e) {
            if (!PRIMARY_KEY_REQUIRED.contains(e.getErrorCode())) {
                throw e;
            }
            // This is the key that MySQL adds by itself under sql_generate_invisible_primary_key.
            String key = "my_row_id BIGINT UNSIGNED NOT NULL AUTO_INCREMENT INVISIBLE PRIMARY KEY, ";
            super.createTable(session, name, key + exact, tableOptions);
        }
    }

    /** One statement renames both tables at once. */
    @Override
    void swap(Session session, String fresh, String name, Optional<String> aside) throws SQLException {
        String table = session.table(name);
        session.execute("RENAME TABLE "
                + aside.map(old -> table + " TO " + session.table(old) + ", ").orElse("") + session.table(fresh)
                + " TO " + table);
    }

    @Override
    void deleteSome(Session session, String staged) throws SQLException {
        session.execute("DELETE FROM " + staged + " LIMIT 1");
    }

    /** A foreign key follows its parent through a rename, so it would end up on the table that is set aside. */
    @Override
    void checkReplaceable(Session session, String name) throws SQLException {
        List<String> children = session.query(
                "SELECT DISTINCT table_name FROM information_schema.key_column_usage"
                        + " WHERE referenced_table_schema = DATABASE() AND referenced_table_name = ?"
                        + " AND NOT (table_schema = DATABASE() AND table_name = ?)",
                name,
                name);
        refuseToReplace(name, children);
    }

    @Override
    void checkMergeKeys(Session session, Target target) throws SQLException {
        List<String> keys = target.mergeKeys();
        List<String> unique = session.query(
                "SELECT GROUP_CONCAT(column_name ORDER BY BINARY column_name SEPARATOR '\n') FROM information_schema.statistics WHERE table_schema = DATABASE() AND table_name = ? AND non_unique = 0 GROUP BY index_name",
                target.name());
        if (!unique.contains(keys.stream().sorted().collect(Collectors.joining("\n")))) {
            throw new SQLException("merging needs a primary key or a unique index on " + String.join(", ", keys));
        }
    }

    /**
     * ON DUPLICATE KEY UPDATE fires for a collision on any unique index. So the first assignment is a guard: it changes
     * nothing, and overflows if the row that was hit has another key.
     */
    @Override
    void merge(Session session, Target target, String staging, List<String> rules) throws SQLException {
        List<String> keys = target.mergeKeys();
        String same = target.columns().stream()
                .filter(column -> keys.contains(column.name()))
                .map(this::isUnchanged)
                .collect(Collectors.joining(" AND "));
        String key = quote(keys.get(0));
        String guard = key + " = IF(" + LARGEST_NUMBER + " + ((" + same + ") IS NOT TRUE), " + key + ", " + key + ")";
        List<String> assignments = rules.isEmpty()
                ? target.names().stream()
                        .map(name -> quote(name) + " = VALUES(" + quote(name) + ")")
                        .toList()
                : rules;
        try {
            session.execute(target.insertFrom(session, target.table(), staging) + " ORDER BY " + Staging.ROW_NUMBER
                    + " ON DUPLICATE KEY UPDATE " + guard + ", " + String.join(", ", assignments));
        } catch (SQLException e) {
            if (e.getErrorCode() != OUT_OF_RANGE
                    || !String.valueOf(e.getMessage()).contains(LARGEST_NUMBER)) {
                throw e;
            }
            throw new SQLException(
                    "the row collides with one that has another " + String.join(", ", keys)
                            + ": on a second unique index of " + target.name()
                            + ", or because the key's collation ignores trailing blanks",
                    "23000",
                    e);
        }
    }

    /** Whether a column's new value equals its old one, by its collation and in its trailing blanks. */
    private String isUnchanged(TargetColumn column) {
        String equal = "%1$s = VALUES(%1$s)";
        String blanks = " AND LENGTH(%1$s) + LENGTH(RTRIM(VALUES(%1$s))) = LENGTH(VALUES(%1$s)) + LENGTH(RTRIM(%1$s))";
        return (column.kind() == TargetColumn.Kind.TEXT ? equal + blanks : equal).formatted(quote(column.name()));
    }

    @Override
    boolean splitsByKey() {
        return true;
    }
}
