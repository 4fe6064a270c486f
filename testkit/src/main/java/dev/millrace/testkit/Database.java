package dev.millrace.testkit;

import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.github.dockerjava.api.model.PortBinding;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.testcontainers.DockerClientFactory;
import org.testcontainers.containers.GenericContainer;

/** A real database server on loopback: in a container where there is a Docker engine, else the installed one. */
public enum Database {
    POSTGRESQL("postgresql", "postgres", "postgres:17", 5432, "POSTGRES_HOST_AUTH_METHOD", "trust"),
    MARIADB("mariadb", "root", "mariadb:11", 3306, "MARIADB_ALLOW_EMPTY_ROOT_PASSWORD", "1"),
    /** MySQL itself. Its server is looked for under {@code MYSQL_HOME}, under /opt/mysql, and then on the PATH. */
    MYSQL("mariadb", "root", "mysql:8.4", 3306, "MYSQL_ALLOW_EMPTY_PASSWORD", "1");

    private static final Map<Database, Integer> PORTS = new EnumMap<>(Database.class);

    private final String scheme;
    private final String user;
    private final String image;
    private final int usualPort;
    private final String trustVariable;
    private final String trustValue;

    Database(String scheme, String user, String image, int usualPort, String trustVariable, String trustValue) {
        this.scheme = scheme;
        this.user = user;
        this.image = image;
        this.usualPort = usualPort;
        this.trustVariable = trustVariable;
        this.trustValue = trustValue;
    }

    /** Whether this is MySQL or MariaDB, which share the {@code mysql} input and output. */
    public boolean speaksMySql() {
        return this != POSTGRESQL;
    }

    /** An empty database of a test's own. */
    public record Fresh(Database server, int port, String name) {
        /** The options of an input or an output, for the inside of a YAML mapping. */
        public String options() {
            return "type: " + (server.speaksMySql() ? "mysql" : "postgresql") + ", host: " + Scratch.LOOPBACK
                    + ", port: " + port + ", user: " + server.user + ", database: " + name;
        }

        /** Opens a connection, which the caller closes. */
        public Connection connect() throws SQLException {
            return server.connect(port, name);
        }

        /** Runs SQL, and gives each row as its values with bars between them. */
        public List<String> sql(String sql) throws SQLException {
            try (Connection connection = connect();
                    Statement statement = connection.createStatement()) {
                List<String> rows = new ArrayList<>();
                for (ResultSet result = statement.execute(sql) ? statement.getResultSet() : null;
                        result != null && result.next(); ) {
                    StringJoiner row = new StringJoiner("|");
                    for (int i = 1; i <= result.getMetaData().getColumnCount(); i++) {
                        row.add(result.getString(i));
                    }
                    rows.add(row.toString());
                }
                return rows;
            }
        }

        public List<String> tables() throws SQLException {
            return sql("SELECT table_name FROM information_schema.tables WHERE table_schema IN ('public', '" + name
                    + "')");
        }
    }

    public synchronized Fresh fresh() throws SQLException {
        int port = PORTS.computeIfAbsent(this, Database::start);
        String name = Scratch.name();
        new Fresh(this, port, speaksMySql() ? "" : user).sql("CREATE DATABASE " + name);
        return new Fresh(this, port, name);
    }

    private Connection connect(int port, String name) throws SQLException {
        return DriverManager.getConnection(
                "jdbc:" + scheme + "://" + Scratch.LOOPBACK + ":" + port + "/" + name + "?allowMultiQueries=true",
                user,
                "");
    }

    private int start() {
        int port = Scratch.port();
        boolean docker = (System.getenv("DOCKER_HOST") != null || Files.exists(Path.of("/var/run/docker.sock")))
                && DockerClientFactory.instance().isDockerAvailable();
        Scratch.forThisJvm(folder -> docker ? inContainer(port) : installed(folder, port));
        await().atMost(Duration.ofMinutes(1))
                .ignoreExceptions()
                .untilAsserted(() -> connect(port, speaksMySql() ? "" : user).close());
        return port;
    }

    private AutoCloseable inContainer(int port) {
        GenericContainer<?> container = new GenericContainer<>(image);
        container.addEnv(trustVariable, trustValue);
        container.addExposedPort(usualPort);
        container
                .withCreateContainerCmdModifier(command -> requireNonNull(command.getHostConfig())
                        .withPortBindings(PortBinding.parse(Scratch.LOOPBACK + ":" + port + ":" + usualPort)))
                .start();
        return container;
    }

    private AutoCloseable installed(Path folder, int port) throws IOException {
        Files.setPosixFilePermissions(folder, PosixFilePermissions.fromString("rwxrwxrwx"));
        Process server = switch (this) {
            case POSTGRESQL -> startPostgres(folder, port);
            case MARIADB -> startMariaDb(folder, port);
            case MYSQL -> startMySql(folder, port);
        };
        return () -> {
            // The data is thrown away, so only PostgreSQL, which has child processes, needs an orderly end.
            if (speaksMySql()) {
                server.destroyForcibly();
            }
            server.destroy();
            if (!server.waitFor(20, TimeUnit.SECONDS)) {
                server.destroyForcibly();
            }
        };
    }

    private static Process startPostgres(Path folder, int port) throws IOException {
        Path[] debian = IntStream.iterate(30, version -> version > 11, version -> version - 1)
                .mapToObj(version -> Path.of("/usr/lib/postgresql/" + version + "/bin"))
                .toArray(Path[]::new);
        Path initdb = Installed.require("initdb", debian).toRealPath();
        setUp(launch(folder, initdb, "-D data -U postgres -A trust -E UTF8 --no-locale --no-sync"), folder);
        return launch(
                folder, initdb.resolveSibling("postgres"), "-F -D data -h 127.0.0.1 -k " + folder + " -p " + port);
    }

    private static Process startMariaDb(Path folder, int port) throws IOException {
        String common = "--no-defaults --datadir=" + folder
                + "/data --innodb-log-file-size=16M --innodb-flush-log-at-trx-commit=0 --debug-no-sync";
        setUp(
                launch(
                        folder,
                        Installed.require("mariadb-install-db"),
                        common + " --auth-root-authentication-method=normal --skip-test-db"),
                folder);
        return launch(folder, Installed.require("mariadbd", Path.of("/usr/sbin")), common + listening(folder, port));
    }

    private static Process startMySql(Path folder, int port) throws IOException {
        // The PATH comes last, since MariaDB installs a mysqld too.
        Path mysqld = Stream.concat(Stream.ofNullable(System.getenv("MYSQL_HOME")), Stream.of("/opt/mysql"))
                .map(home -> Path.of(home, "bin", "mysqld"))
                .filter(Files::isExecutable)
                .findFirst()
                .orElseGet(() -> Installed.require("mysqld"));
        Installed.assume(!mysqld.toRealPath().endsWith("mariadbd"), "MySQL is not installed; set MYSQL_HOME");
        String common = "--no-defaults --datadir=" + folder + "/data --innodb-redo-log-capacity=16M"
                + " --innodb-flush-method=nosync --innodb-flush-log-at-trx-commit=0 --innodb-doublewrite=OFF"
                + " --skip-log-bin --performance-schema=OFF"
                + " --character-set-server=utf8mb4 --collation-server=utf8mb4_0900_ai_ci";
        setUp(launch(folder, mysqld, common + " --initialize-insecure"), folder);
        return launch(folder, mysqld, common + " --mysqlx=OFF" + listening(folder, port));
    }

    private static String listening(Path folder, int port) {
        return " --bind-address=127.0.0.1 --socket=" + folder + "/socket --port=" + port;
    }

    private static void setUp(Process process, Path folder) throws IOException {
        assertThat(process.onExit().join().exitValue())
                .as(Files.readString(folder.resolve("log")))
                .isZero();
    }

    /** Database servers refuse to run as root. */
    private static Process launch(Path folder, Path program, String arguments) throws IOException {
        List<String> command = new ArrayList<>(
                System.getProperty("user.name").equals("root")
                        ? List.of("setpriv", "--reuid=65534", "--regid=65534", "--clear-groups")
                        : List.of());
        command.add(program.toString());
        command.addAll(List.of(arguments.split(" ", -1)));
        return Watchdog.start(new ProcessBuilder(command)
                .directory(folder.toFile())
                .redirectErrorStream(true)
                .redirectOutput(folder.resolve("log").toFile()));
    }
}
