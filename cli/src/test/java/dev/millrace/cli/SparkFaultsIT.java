package dev.millrace.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.millrace.storage.LocalFiles;
import dev.millrace.testkit.Database;
import dev.millrace.testkit.DuckDb;
import dev.millrace.testkit.HdfsCluster;
import dev.millrace.testkit.Output;
import dev.millrace.testkit.S3Server;
import dev.millrace.testkit.Scratch;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * A load on Spark gives the same rows as a local one and leaves nothing behind, whatever goes wrong. By default each route
 * meets one fault; {@code -Dspark.all=true} runs every combination on both versions of Spark.
 */
@Timeout(150)
class SparkFaultsIT extends SparkLoads {
    private static final int ROWS = 30_000;

    enum Route {
        CSV_TO_PARQUET_ON_HDFS,
        PARQUET_TO_ICEBERG_ON_S3,
        POSTGRESQL_TO_CSV,
        CSV_TO_POSTGRESQL,
        CSV_TO_PARTITIONS_ON_S3
    }

    enum Fault {
        NONE,
        EXECUTOR_KILLED,
        SPECULATION,
        DRIVER_KILLED,
        COMMAND_KILLED
    }

    /** A load into the destinations {@code here} and {@code there}. */
    private interface Load {
        String config(String destination) throws Exception;

        /** Returns the rows of a destination, and checks that it holds nothing else. */
        List<String> rows(String destination) throws Exception;
    }

    static Stream<Arguments> cases() {
        if (Boolean.getBoolean("spark.all")) {
            return Stream.of("4.1", "3.5")
                    .flatMap(version -> Stream.of(Route.values())
                            .flatMap(route ->
                                    Stream.of(Fault.values()).map(fault -> Arguments.of(version, route, fault))));
        }
        return Stream.of(
                Arguments.of("4.1", Route.CSV_TO_PARQUET_ON_HDFS, Fault.EXECUTOR_KILLED),
                Arguments.of("3.5", Route.PARQUET_TO_ICEBERG_ON_S3, Fault.SPECULATION),
                Arguments.of("3.5", Route.POSTGRESQL_TO_CSV, Fault.COMMAND_KILLED),
                Arguments.of("4.1", Route.CSV_TO_POSTGRESQL, Fault.SPECULATION),
                Arguments.of("3.5", Route.CSV_TO_PARTITIONS_ON_S3, Fault.DRIVER_KILLED));
    }

    @ParameterizedTest
    @MethodSource("cases")
    void theRowsAreThoseOfALocalRun(String sparkVersion, Route route, Fault fault) throws Exception {
        version = sparkVersion;
        Load load = switch (route) {
            case CSV_TO_PARQUET_ON_HDFS -> csvToParquet();
            case PARQUET_TO_ICEBERG_ON_S3 -> parquetToIceberg();
            case POSTGRESQL_TO_CSV -> tableToCsv();
            case CSV_TO_POSTGRESQL -> csvToTable();
            case CSV_TO_PARTITIONS_ON_S3 -> csvToPartitions();
        };
        put("local.yml", load.config("here"));
        succeed("run local.yml");
        if (fault == Fault.SPECULATION) {
            useTwoHosts();
            conf.putAll(Map.of(
                    "spark.speculation",
                    "true",
                    "spark.speculation.quantile",
                    "0.5",
                    "spark.speculation.efficiency.enabled",
                    "false",
                    "spark.speculation.task.duration.threshold",
                    "1s"));
        }
        Path stalled = home.resolve("stalled");
        installStallPlugin();
        put(
                "spark.yml",
                load.config("there")
                        + exec("")
                        + (fault == Fault.NONE ? "" : "filters: [{type: stall, file: " + stalled + "}]"));

        assertThat(runThrough(fault, stalled)).contains("30,000 rows read, 30,000 written");

        assertThat(load.rows("there")).hasSize(ROWS).containsExactlyElementsOf(load.rows("here"));
        assertThat(LocalFiles.list(home.resolve("tmp")))
                .noneMatch(path -> path.toString().contains("millrace-"));
        String records = sparksRecords();
        assertThat(records.split("SparkListenerTaskStart", -1)).hasSizeGreaterThan(5);
        assertThat(records.contains(S3Server.SECRET)).isFalse();
        assertThat(records.contains("\"Speculative\":true")).isEqualTo(fault == Fault.SPECULATION);
    }

    /** Returns what the run that succeeded has printed. */
    private String runThrough(Fault fault, Path stalled) throws Exception {
        try (AgentProcess run = start("run spark.yml")) {
            if (fault != Fault.NONE && fault != Fault.SPECULATION) {
                run.until(() -> Files.isSymbolicLink(stalled));
                ProcessHandle executor = ProcessHandle.of(
                                Long.parseLong(Files.readSymbolicLink(stalled).toString()))
                        .orElseThrow();
                ProcessHandle driver = executor.parent().orElseThrow();
                List<ProcessHandle> spark =
                        Stream.concat(Stream.of(driver), driver.descendants()).toList();
                assertThat(commandLine(driver)).contains("-Djava.io.tmpdir=" + home.resolve("tmp"));
                assertThat(spark).noneMatch(process -> commandLine(process).contains(S3Server.SECRET));
                (fault == Fault.EXECUTOR_KILLED
                                ? executor
                                : fault == Fault.DRIVER_KILLED
                                        ? driver
                                        : driver.parent().orElseThrow())
                        .destroyForcibly();
                if (fault != Fault.EXECUTOR_KILLED) {
                    assertThat(run.awaitEnd()).as(run::printed).isNotZero();
                    await().atMost(Duration.ofMinutes(1))
                            .until(() -> spark.stream()
                                    .allMatch(
                                            process -> process.info().command().isEmpty()));
                    return succeed("run spark.yml");
                }
            }
            assertThat(run.awaitEnd()).as(run::printed).isZero();
            return run.printed();
        }
    }

    /** Java's own call gives only the start of a long command line. */
    private static String commandLine(ProcessHandle process) {
        try {
            return Files.readString(Path.of("/proc/" + process.pid() + "/cmdline"));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static final String CSV =
            "parser: {type: csv, skip_header_lines: 1, newline: LF, columns: [{name: id, type: long}, {name: part, type: long}, {name: note, type: string}]}";

    private void putCsv() throws IOException {
        put(
                "in.csv",
                "id,part,note\n"
                        + IntStream.range(0, ROWS)
                                .mapToObj(id -> id + "," + id % 3 + ",\"row " + id + "\n" + id + ",0,\"\"inner\"\"\"\n")
                                .collect(Collectors.joining()));
    }

    private static List<String> sorted(List<String> rows) {
        return rows.stream().sorted().toList();
    }

    private Load csvToParquet() throws IOException {
        putCsv();
        HdfsCluster hdfs = HdfsCluster.shared();
        String base = "/" + Scratch.name();
        hdfs.fileSystem()
                .copyFromLocalFile(
                        new org.apache.hadoop.fs.Path(home.resolve("in.csv").toUri()),
                        new org.apache.hadoop.fs.Path(base + "/in.csv"));
        return new Load() {
            @Override
            public String config(String destination) {
                return "in: {type: file, path_prefix: '" + hdfs.root() + base + "/in.csv', " + CSV + "}\n"
                        + "out: {type: file, path_prefix: '" + hdfs.root() + base + "/" + destination
                        + "/p', file_ext: parquet, formatter: {type: parquet}}";
            }

            @Override
            public List<String> rows(String destination) throws Exception {
                assertThat(hdfs.fileSystem().listStatus(new org.apache.hadoop.fs.Path(base + "/" + destination)))
                        .allMatch(file -> file.getPath().getName().endsWith(".parquet"));
                return DuckDb.query("SELECT * FROM "
                        + DuckDb.table(hdfs.folder(base + "/" + destination), home.resolve(destination))
                        + " ORDER BY id");
            }
        };
    }

    private Load parquetToIceberg() throws Exception {
        DuckDb.query(
                "COPY (SELECT range AS id, range % 3 AS part, md5(range::text) AS note, (range / 100)::decimal(9,2) AS price FROM range("
                        + ROWS + ")) TO '" + home + "/in.parquet' (FORMAT parquet, ROW_GROUP_SIZE 2048)");
        S3Server s3 = S3Server.shared();
        options.addAll(s3.javaOptions());
        String name = Scratch.name();
        Database.Fresh database = Database.POSTGRESQL.fresh();
        String catalog = "catalog: {type: jdbc, uri: 'jdbc:postgresql://127.0.0.1:" + database.port() + "/"
                + database.name() + "', jdbc.user: postgres, warehouse: 's3://lake/" + name + "'}";
        return new Load() {
            @Override
            public String config(String destination) {
                return "in: {type: file, path_prefix: 'file://" + home + "/in.parquet', parser: {type: parquet}}\n"
                        + "out: {type: iceberg, table: db." + destination + ", partition_by: [part], " + catalog + "}";
            }

            @Override
            public List<String> rows(String destination) throws Exception {
                put(
                        "export.yml",
                        "in: {type: iceberg, table: db." + destination + ", " + catalog + "}\n"
                                + "out: {type: file, path_prefix: " + destination
                                + "/, file_ext: jsonl, formatter: {type: jsonl}}");
                succeed("run export.yml");
                // A data file that no snapshot has would add rows here.
                String files = DuckDb.table(
                        s3.download(name + "/db/" + destination + "/data/", home), home.resolve("data-" + destination));
                assertThat(DuckDb.query("SELECT count(*) FROM " + files)).containsExactly("" + ROWS);
                assertThat(s3.uploads(name)).isEmpty();
                return sorted(Output.local(home.resolve(destination)).finishedLines());
            }
        };
    }

    private Load tableToCsv() throws Exception {
        Database.Fresh database = Database.POSTGRESQL.fresh();
        database.sql(
                "CREATE TABLE t AS SELECT n::bigint * n AS id, md5(n::text) AS note, n / 100.0 AS price FROM generate_series(1, "
                        + ROWS + ") n");
        database.sql("ALTER TABLE t ADD PRIMARY KEY (id)");
        return new Load() {
            @Override
            public String config(String destination) {
                return "in: {" + database.options() + ", table: t}\n" + "out: {type: file, path_prefix: 'file://" + home
                        + "/" + destination + "/p', file_ext: csv, formatter: {type: csv, header_line: false}}";
            }

            @Override
            public List<String> rows(String destination) throws IOException {
                assertThat(LocalFiles.list(home.resolve(destination)))
                        .allMatch(file -> file.toString().endsWith(".csv"));
                return sorted(Output.local(home.resolve(destination)).finishedLines());
            }
        };
    }

    private Load csvToTable() throws Exception {
        putCsv();
        Database.Fresh database = Database.POSTGRESQL.fresh();
        return new Load() {
            @Override
            public String config(String destination) {
                return "in: {type: file, path_prefix: 'file://" + home + "/in.csv', " + CSV + "}\nout: {"
                        + database.options() + ", table: " + destination + ", mode: insert}";
            }

            @Override
            public List<String> rows(String destination) throws SQLException {
                assertThat(database.tables()).containsExactlyInAnyOrder("here", "there");
                return database.sql("SELECT * FROM " + destination + " ORDER BY id");
            }
        };
    }

    private Load csvToPartitions() throws IOException {
        putCsv();
        S3Server s3 = S3Server.shared();
        String name = Scratch.name();
        return new Load() {
            @Override
            public String config(String destination) {
                return "in: {type: file, path_prefix: 'file://" + home + "/in.csv', " + CSV
                        + "}\nout: {type: s3, bucket: lake, path_prefix: "
                        + name + "/" + destination
                        + "/p, file_ext: .jsonl, partition_by: [part], formatter: {type: jsonl}, endpoint: '"
                        + s3.endpoint()
                        + "', access_key_id: " + S3Server.KEY + ", secret_access_key: " + S3Server.SECRET + "}";
            }

            @Override
            public List<String> rows(String destination) throws IOException {
                assertThat(s3.uploads(name)).isEmpty();
                assertThat(s3.keys(name)).allMatch(key -> key.endsWith(".jsonl"));
                return sorted(s3.download(name + "/" + destination + "/", home).finishedLines());
            }
        };
    }
}
