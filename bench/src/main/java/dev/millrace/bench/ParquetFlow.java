package dev.millrace.bench;

import dev.millrace.testkit.DuckDb;
import dev.millrace.testkit.HdfsCluster;
import dev.millrace.testkit.KafkaBroker;
import dev.millrace.testkit.Output;
import dev.millrace.testkit.Scratch;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.IntStream;

/** JSON from Kafka into partitioned Parquet on HDFS, beside DuckDB converting the same lines from and to the local disk. */
final class ParquetFlow {
    private static final int EVENTS = 2_000_000;

    private ParquetFlow() {}

    private static String order(int id) {
        return "{\"id\":" + id + ",\"time\":\"" + Instant.ofEpochSecond(1_709_596_800L + id / 10) + "\",\"country\":\"c"
                + id % 7 + "\",\"amount\":" + id % 100 + ".5,\"items\":[\"tea\",\"cup\"]}";
    }

    static void compare(Path scratch, int runs) throws IOException, InterruptedException, SQLException {
        String topic = Race.topicOf(EVENTS, ParquetFlow::order);
        Path lines = Files.write(
                scratch.resolve("orders.jsonl"),
                IntStream.range(0, EVENTS).mapToObj(ParquetFlow::order).toList());
        List<Cost> ours = new ArrayList<>();
        List<Cost> theirs = new ArrayList<>();
        for (int run = 0; run < runs; run++) {
            Path home = Files.createTempDirectory(scratch, "run");
            ours.add(stream(topic, home));
            theirs.add(convert(lines, home.resolve("duck")));
        }
        System.out.printf(
                Locale.ROOT,
                "%-15s millrace %s | duckdb %6.1f s%n",
                "kafka-parquet",
                Cost.median(ours),
                Cost.median(theirs).wall());
    }

    private static Cost stream(String topic, Path home) throws IOException, InterruptedException, SQLException {
        Output output = HdfsCluster.shared().newFolder();
        String group = Scratch.name();
        Flow flow = Flow.of("memory", output.uri() + "/dt=%Y-%m-%d/country=%{country}")
                .reading(KafkaBroker.shared().address(), topic, group)
                .tuned(100_000)
                .sink(
                        "hdfs.fileType = Parquet",
                        "hdfs.timeZone = UTC",
                        "hdfs.idleTimeout = 1",
                        "records = " + Path.of(System.getProperty("millrace.root", "."), "conf/orders.yml"));
        try (Run agent = Run.agent(Tool.MILLRACE, home, flow)) {
            Cost cost = agent.until(() -> KafkaBroker.shared().committed(group) == EVENTS, Duration.ofMillis(200));
            agent.stop();
            check(DuckDb.table(output, home.resolve("copy")));
            return cost;
        }
    }

    private static Cost convert(Path lines, Path folder) throws IOException, SQLException {
        long began = System.nanoTime();
        DuckDb.query("copy (select *, time::date as dt from read_json('" + lines
                + "', columns = {id: bigint, time: timestamptz, country: varchar, amount: double, items: json})) to '"
                + folder + "' (format parquet, partition_by (dt, country))");
        Cost cost = new Cost((System.nanoTime() - began) / 1e9, 0, 0);
        check("read_parquet('" + folder + "/**/*.parquet')");
        return cost;
    }

    private static void check(String table) throws IOException, SQLException {
        List<String> found = DuckDb.query("select count(*), count(distinct id), sum(amount)::bigint from " + table);
        if (!found.equals(List.of(EVENTS + "|" + EVENTS + "|" + EVENTS * 50L))) {
            throw new IOException("the rows, their distinct ids and their sum are " + found);
        }
    }
}
