import java.util.Map;
import org.apache.spark.sql.SparkSession;

/** Converts CSV into Parquet with Spark's own reader and writer. The arguments are the master, the file, its columns and the folder. */
public final class SparkCsvJob {
    public static void main(String[] arguments) throws Exception {
        Map<String, Object> settings =
                Map.of("spark.master", arguments[0], "spark.ui.enabled", false, "spark.sql.session.timeZone", "UTC");
        try (SparkSession spark = SparkSession.builder().config(settings).getOrCreate()) {
            spark.read()
                    .schema(arguments[2])
                    .options(Map.of("header", "true", "escape", "\"", "mode", "FAILFAST"))
                    .csv(arguments[1])
                    .write()
                    .parquet(arguments[3]);
        }
    }
}
