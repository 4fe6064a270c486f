package dev.millrace.databases;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.millrace.api.config.Setting;
import dev.millrace.api.config.Settings;
import dev.millrace.api.config.ValueType;
import dev.millrace.api.page.ColumnType;
import dev.millrace.api.page.Field;
import dev.millrace.api.page.LogicalType;
import dev.millrace.records.text.ColumnTypes;
import java.net.URLEncoder;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Types;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** PostgreSQL, whose transactions can include DDL. Rows are written with COPY. */
class Postgres extends ServerDialect {
    private static final Setting<String> SCHEMA =
            Setting.text("schema", "The schema of the tables.").byDefault("public");
    private static final Setting<Boolean> SSL = Setting.flag(
            "ssl",
            false,
            "Whether TLS is required. The server's certificate and name are verified, unless `options` has another `sslmode`.");
    private static final Setting<String> APPLICATION = Setting.text(
                    "application_name", "What the server calls the session.")
            .byDefault("millrace");
    private static final Setting<Long> STATEMENT_TIMEOUT =
            Setting.of("statement_timeout_millis", ValueType.COUNT, "The time allowed for a statement.");
    private static final Setting<String> ROLE = Setting.text("role_name", "The role to act as.");
    private static final int MAX_NAME_BYTES = 63;

    Postgres() {
        super("postgresql", 5432, "\"");
    }

    @Override
    List<Setting<?>> ownSettings() {
        return List.of(
                SCHEMA,
                SSL,
                APPLICATION,
                STATEMENT_TIMEOUT,
                ROLE,
                Setting.ignored("temp_schema", "Staging tables are beside their target."));
    }

    @Override
    Connection connect(Settings options, String database, Properties properties) throws SQLException {
        // A template gives an empty password for a variable that is not set. Without one the driver looks in .pgpass,
        // as psql does.
        properties.remove("password", "");
        properties.putIfAbsent("ApplicationName", options.get(APPLICATION));
        properties.putIfAbsent(
                "connectTimeout", "" + options.get(Session.CONNECT_TIMEOUT).toSeconds());
        properties.putIfAbsent(
                "socketTimeout", "" + options.get(Session.SOCKET_TIMEOUT).toSeconds());
        properties.putIfAbsent("tcpKeepAlive", "true");
        // From binary values the driver makes a text of its own, such as 0E-8 for 0.00000000.
        properties.putIfAbsent("binaryTransfer", "false");
        properties.putIfAbsent("binaryTransferDisable", "POINT,BOX");
        if (options.get(SSL)) {
            properties.putIfAbsent("sslmode", "verify-full");
            if (properties.getProperty("sslmode").startsWith("verify") && !properties.containsKey("sslrootcert")) {
                properties.putIfAbsent("sslfactory", "org.postgresql.ssl.DefaultJavaSSLFactory");
            }
        }
        return requireNonNull(new org.postgresql.Driver()
                .connect(
                        "jdbc:postgresql://" + address(options) + "/" + URLEncoder.encode(database, UTF_8),
                        properties));
    }

    @Override
    void initialize(Session session) throws SQLException {
        Settings options = session.options();
        Map<String, String> values =
                new HashMap<>(Map.of("search_path", quote(options.get(SCHEMA)) + ", public", "TimeZone", "UTC"));
        options.find(STATEMENT_TIMEOUT).ifPresent(millis -> values.put("statement_timeout", millis.toString()));
        options.find(ROLE).ifPresent(role -> values.put("role", role));
        for (Map.Entry<String, String> value : values.entrySet()) {
            session.query("SELECT set_config(?, ?, false)", value.getKey(), value.getValue());
        }
    }

    /** The server cuts a long name at the last whole character that fits, wherever it meets one. */
    @Override
    String storedName(String name) {
        CharBuffer characters = CharBuffer.wrap(name);
        UTF_8.newEncoder().encode(characters, ByteBuffer.allocate(MAX_NAME_BYTES), true);
        return name.substring(0, characters.position());
    }

    @Override
    List<String> computedColumns(Session session, String name) throws SQLException {
        return columns(session, name, "is_generated = 'ALWAYS'");
    }

    @Override
    List<String> identityColumns(Session session, String name) throws SQLException {
        return columns(session, name, "identity_generation = 'ALWAYS'");
    }

    @Override
    String schema(Settings options) {
        return options.get(SCHEMA);
    }

    @Override
    String typeOf(ColumnType type, boolean isKey) {
        return switch (type) {
            case BOOLEAN -> "BOOLEAN";
            case LONG -> "BIGINT";
            case DOUBLE -> "DOUBLE PRECISION";
            case STRING -> "TEXT";
            case TIMESTAMP -> "TIMESTAMP WITH TIME ZONE";
            case JSON -> "JSON";
        };
    }

    @Override
    Optional<String> exactType(Field field, boolean isKey) {
        if (field.logicalType() instanceof LogicalType.ListOf list
                && list.element().type() != ColumnType.JSON) {
            return Optional.of(TargetColumn.definition(this, list.element(), false) + "[]");
        }
        return Optional.ofNullable(
                switch (ColumnTypes.nameOf(field)) {
                    case INT -> "INTEGER";
                    case FLOAT -> "REAL";
                    case BINARY -> "BYTEA";
                    case DATE -> "DATE";
                    case TIME -> "TIME";
                    case LOCAL_TIMESTAMP -> "TIMESTAMP";
                    default -> null;
                });
    }

    @Override
    Optional<String> decimalType(LogicalType.Decimal decimal) {
        return Optional.of(
                decimal.precision() == 0 ? "NUMERIC" : "NUMERIC(" + decimal.precision() + ", " + decimal.scale() + ")");
    }

    @Override
    boolean isInstant(String typeName) {
        return typeName.equals("timestamptz");
    }

    @Override
    ReadDialect prepareToRead(Session session, boolean userComparesInstants) {
        return new StandardReads(Types.OTHER);
    }

    @Override
    Optional<ParallelScan> parallelScan(Session session, String name, String keyColumn) throws SQLException {
        return ParallelScan.of(session, name, keyColumn);
    }

    @Override
    void lock(Session session, String name) throws SQLException {
        session.query("SELECT pg_advisory_lock(hashtext(?))", name);
    }

    @Override
    boolean hasTransactionalDdl() {
        return true;
    }

    @Override
    void createStaging(Session session, String staging, String columns, Optional<String> model, boolean numbered)
            throws SQLException {
        session.execute("CREATE UNLOGGED TABLE " + staging
                + model.map(table -> " AS SELECT " + columns + ", 0::BIGINT AS " + Staging.ORIGIN + " FROM " + table
                                + " t WITH NO DATA")
                        .orElse(" (" + columns + ", " + Staging.ORIGIN + " BIGINT)"));
        if (numbered) {
            session.execute("ALTER TABLE " + staging + " ADD " + Staging.ROW_NUMBER + " BIGSERIAL");
        }
    }

    @Override
    void checkDeferredConstraints(Session session) throws SQLException {
        session.execute("SET CONSTRAINTS ALL IMMEDIATE");
    }

    /** A task's rows lie together, so a block range index finds them, and it takes only one scan to build. */
    @Override
    void indexRanges(Session session, String name) throws SQLException {
        session.execute("CREATE INDEX IF NOT EXISTS " + quote(name + "_places") + " ON " + session.table(name)
                + " USING brin (" + Staging.ORIGIN + ") WITH (pages_per_range = 16)");
        session.execute("ANALYZE " + session.table(name) + " (" + Staging.ORIGIN + ")");
    }

    @Override
    RowWriter writer(RowWriter.Destination into) {
        return new CopyWriter(into);
    }

    /** Runs an UPDATE and an INSERT, because ON CONFLICT would need a unique index on the keys. */
    @Override
    void merge(Session session, Target target, String staging, List<String> rules) throws SQLException {
        List<String> keys = target.mergeKeys();
        List<String> names = target.names();
        String stagedKeys = session.quoteAll(
                keys.stream().map(key -> Staging.column(names.indexOf(key))).toList());
        // A null equals no key, so rows with one are all kept.
        String nullKeys = keys.stream()
                .map(key -> Staging.column(names.indexOf(key)) + " IS NULL")
                .collect(Collectors.joining(" OR ", "CASE WHEN ", " THEN " + Staging.ROW_NUMBER + " END"));
        String renamed = IntStream.range(0, names.size())
                .mapToObj(i -> Staging.column(i) + " AS " + quote(names.get(i)))
                .collect(Collectors.joining(", "));
        String last = "(SELECT " + renamed + " FROM (SELECT DISTINCT ON (" + stagedKeys + ", " + nullKeys + ") * FROM "
                + staging + " ORDER BY " + stagedKeys + ", " + nullKeys + ", " + Staging.ROW_NUMBER
                + " DESC) latest) S";
        String same = keys.stream()
                .map(key -> target.table() + "." + quote(key) + " = S." + quote(key))
                .collect(Collectors.joining(" AND "));
        List<String> assignments = rules.isEmpty()
                ? names.stream()
                        .filter(name -> !keys.contains(name))
                        .map(name -> quote(name) + " = S." + quote(name))
                        .toList()
                : rules;
        if (!assignments.isEmpty()) {
            session.execute("UPDATE " + target.table() + " SET " + String.join(", ", assignments) + " FROM " + last
                    + " WHERE " + same);
        }
        session.execute(target.insertInto(session, target.table()) + " SELECT * FROM " + last
                + " WHERE NOT EXISTS (SELECT 1 FROM " + target.table() + " WHERE " + same + ")");
    }

    @Override
    boolean splitsByKey() {
        return true;
    }

    /** Other servers that speak this protocol may have no such function. */
    @Override
    String exportSnapshot(Session session) throws SQLException {
        session.commit();
        session.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ");
        return session.query("SELECT version()").get(0).startsWith("PostgreSQL")
                ? session.query("SELECT pg_export_snapshot()").get(0)
                : "";
    }

    /** The time limit ends a wait behind a statement that itself waits for the exporting session, which the server cannot see as a deadlock. */
    @Override
    void joinSnapshot(Session session, String snapshot) throws SQLException {
        session.commit();
        session.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ; SET TRANSACTION SNAPSHOT '" + snapshot
                + "'; SET LOCAL lock_timeout = '1min'");
    }
}
