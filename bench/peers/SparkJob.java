import java.util.Map;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.streaming.Trigger;

/** Copies a topic of JSON into Parquet by country, exactly once. The arguments are the brokers, the topic, the columns and the folder. */
public final class SparkJob {
    public static void main(String[] arguments) throws Exception {
        Map<String, Object> settings = Map.of(
                "spark.master", "local[*]",
                "spark.ui.enabled", false,
                "spark.driver.host", "127.0.0.1",
                "spark.driver.bindAddress", "127.0.0.1",
                "spark.sql.session.timeZone", "UTC");
        try (SparkSession spark = SparkSession.builder().config(settings).getOrCreate()) {
            spark.readStream()
                    .format("kafka")
                    .options(Map.of(
                            "kafka.bootstrap.servers", arguments[0],
                            "subscribe", arguments[1],
                            "startingOffsets", "earliest",
                            "kafka.max.poll.records", "10000"))
                    .load()
                    .selectExpr("from_json(string(value), '" + arguments[2] + "') AS row")
                    .select("row.*")
                    .writeStream()
                    .partitionBy("country")
                    .option("checkpointLocation", "checkpoints")
                    .trigger(Trigger.AvailableNow())
                    .format("parquet")
                    .start(arguments[3])
                    .awaitTermination();
        }
    }
}
