package dev.millrace.bench;

import dev.millrace.testkit.Scratch;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;

/** Measures the loader on a Spark cluster of two executor processes. */
final class OnSpark {
    private static final String MASTER = "local-cluster[2,1,1024]";
    private static final int ROWS = 6_000_000;

    private final Path scratch;
    private final Map<String, String> environment;

    OnSpark(Path scratch) throws IOException, InterruptedException {
        this.scratch = scratch;
        Path jars = Files.createDirectories(scratch.resolve("spark/jars"));
        for (String jar : Tool.SPARK.classpath().split(File.pathSeparator, -1)) {
            Files.createSymbolicLink(jars.resolve(Path.of(jar).getFileName()), Path.of(jar));
        }
        environment =
                Map.of("SPARK_HOME", scratch + "/spark", "SPARK_SCALA_VERSION", "2.13", "SPARK_LOCAL_IP", "127.0.0.1");
    }

    /** Times CSV into Parquet from each command's start to its end, beside Spark's own reader and writer. */
    void race(int runs) throws Exception {
        Orders orders = new Orders(scratch, ROWS);
        Path csv = orders.file("csv");
        List<Cost> ours = new ArrayList<>();
        List<Cost> sparks = new ArrayList<>();
        for (int round = 0; round < runs; round++) {
            Path home = Files.createTempDirectory(scratch, "run");
            try (Run run = load(home, csv.toString(), Orders.parser("csv"), "parquet", "")) {
                ours.add(run.untilEnd());
            }
            orders.check(Orders.table("parquet", home.resolve("out/*.parquet")));
            try (Run run = new Run(
                    Tool.job("SparkCsvJob", Tool.SPARK.classpath()),
                    environment,
                    home,
                    MASTER,
                    csv.toString(),
                    Orders.SQL_COLUMNS,
                    home + "/theirs")) {
                sparks.add(run.untilEnd());
            }
            orders.check(Orders.table("parquet", home.resolve("theirs/*.parquet")));
            Scratch.delete(home);
        }
        double ourTime = Cost.median(ours).wall();
        double theirTime = Cost.median(sparks).wall();
        System.out.printf(
                Locale.ROOT,
                "%,d rows of CSV into Parquet on %s: Millrace %.1f s, Spark %.1f s, %.2fx%n",
                ROWS,
                MASTER,
                ourTime,
                theirTime,
                theirTime / ourTime);
    }

    /** Measures the coordinator and Spark's driver in a load of so many tasks, each of which makes a part from a file of one row. */
    void manyTasks(int tasks) throws Exception {
        Path home = Files.createTempDirectory(scratch, "run");
        Path in = Files.createDirectory(home.resolve("in"));
        for (int task = 0; task < tasks; task++) {
            Files.writeString(in.resolve(task + ".csv"), String.format(Locale.ROOT, "%09d\n", task));
        }
        try (Run run = load(home, "in/", "{type: csv, columns: [{name: id, type: long}]}", "csv", "task_size: 10,")) {
            Cost driver = new Cost(0, 0, 0);
            for (; run.isAlive(); LockSupport.parkNanos(Duration.ofMillis(200).toNanos())) {
                driver = run.childCost(driver);
                run.cost();
            }
            System.out.printf(
                    Locale.ROOT,
                    "%,d tasks%n  millrace       %s%n  Spark's driver %s%n",
                    tasks,
                    run.untilEnd(),
                    driver);
        }
        try (Stream<Path> parts = Files.list(home.resolve("out"))) {
            if (parts.count() != tasks) {
                throw new IOException("the load has not made one part for each task");
            }
        }
    }

    private Run load(Path home, String prefix, String parser, String format, String options)
            throws IOException, InterruptedException {
        Files.writeString(home.resolve("load.yml"), """
                in: {type: file, path_prefix: '%s', parser: %s}
                out: {type: file, path_prefix: out/p, file_ext: %3$s, formatter: {type: %3$s}}
                exec: {type: spark, %4$s conf: {spark.master: '%5$s', spark.ui.enabled: false}}
                """.formatted(prefix, parser, format, options, MASTER));
        return new Run(Tool.MILLRACE.command(home), environment, home, "run", "load.yml");
    }
}
