import org.apache.flink.configuration.Configuration;
import org.apache.flink.table.api.TableEnvironment;

/** Copies a topic of JSON into Parquet by country, exactly once. The arguments are the brokers, the topic, the columns and the folder. */
public final class FlinkJob {
    public static void main(String[] arguments) throws Exception {
        Configuration settings = new Configuration();
        settings.setString("parallelism.default", "" + Runtime.getRuntime().availableProcessors());
        settings.setString("pipeline.object-reuse", "true");
        settings.setString("execution.checkpointing.interval", "1 min");
        for (String address : new String[] {"rest.bind-address", "jobmanager.bind-host", "taskmanager.bind-host"}) {
            settings.setString(address, "127.0.0.1");
        }
        TableEnvironment tables = TableEnvironment.create(settings);
        tables.executeSql("""
                CREATE TABLE input (%3$s) WITH (
                  'connector' = 'kafka', 'properties.bootstrap.servers' = '%1$s', 'topic' = '%2$s', 'format' = 'json',
                  'scan.startup.mode' = 'earliest-offset', 'scan.bounded.mode' = 'latest-offset',
                  'properties.max.poll.records' = '10000')
                """.formatted((Object[]) arguments));
        tables.executeSql("""
                CREATE TABLE output (%3$s) PARTITIONED BY (country) WITH (
                  'connector' = 'filesystem', 'path' = '%4$s', 'format' = 'parquet', 'parquet.compression' = 'SNAPPY')
                """.formatted((Object[]) arguments));
        tables.from("input").executeInsert("output").await();
        System.exit(0);
    }
}
