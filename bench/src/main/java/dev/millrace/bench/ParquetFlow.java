package dev.millrace.bench;

import dev.millrace.testkit.HdfsCluster;
import dev.millrace.testkit.KafkaBroker;
import dev.millrace.testkit.Output;
import dev.millrace.testkit.Scratch;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.Iterator;
import java.util.stream.Stream;
import org.apache.hadoop.fs.FileSystem;

/** The agent, Flink or Spark copies the orders from a topic of JSON into Parquet on HDFS, with a folder for each country. */
record ParquetFlow(Orders orders, String topic) implements Race.Work {
    static ParquetFlow of(Orders orders) throws IOException, SQLException {
        try (Stream<String> lines = Files.lines(orders.file("jsonl"))) {
            Iterator<String> next = lines.iterator();
            return new ParquetFlow(orders, Race.topicOf(orders.rows(), any -> next.next()));
        }
    }

    @Override
    public Cost by(Tool tool, Path home) throws Exception {
        Output output = HdfsCluster.shared().newFolder();
        Cost cost;
        if (tool == Tool.MILLRACE) {
            cost = stream(output, home);
        } else {
            try (Run job =
                    new Run(tool, home, KafkaBroker.shared().address(), topic, Orders.SQL_COLUMNS, output.uri())) {
                cost = job.untilEnd();
            }
        }
        FileSystem hdfs = output.fileSystem();
        hdfs.copyToLocalFile(
                true,
                output.path(""),
                new org.apache.hadoop.fs.Path(home.resolve("copy").toUri()),
                true);
        orders.check(Orders.table("parquet", home.resolve("copy/country=*/[!._]*")));
        return cost;
    }

    /** The time includes the stop, which finishes the files. */
    private Cost stream(Output output, Path home) throws IOException, InterruptedException {
        Path records = Files.writeString(home.resolve("records.yml"), "parser: " + Orders.parser("jsonl"));
        Flow flow = Flow.of("memory", output.uri() + "/country=%{country}")
                .reading(KafkaBroker.shared().address(), topic, Scratch.name())
                .tuned(100_000)
                .sink("hdfs.fileType = Parquet", "records = " + records);
        return Run.untilTaken(home, flow, orders.rows());
    }
}
