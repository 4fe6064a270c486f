package dev.millrace.spark;

import dev.millrace.api.config.Settings;
import dev.millrace.bulk.LoadConfig;
import dev.millrace.bulk.run.Cluster;
import dev.millrace.bulk.run.Messages;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.TreeMap;

/** The Spark that {@code SPARK_HOME} names, with the properties under {@code exec}. */
record SparkCluster(Settings exec) implements Cluster {
    private static final String MASTER = "spark.master";
    private static final String DEPLOY_MODE = "spark.submit.deployMode";

    private SparkHome home() throws IOException {
        String folder = System.getenv("SPARK_HOME");
        if (folder == null || !Files.isDirectory(Path.of(folder, "jars"))) {
            throw exec.invalid(
                    Settings.TYPE, "set SPARK_HOME to the folder of your Spark, which holds its jars folder");
        }
        return new SparkHome(Path.of(folder).toAbsolutePath());
    }

    private Map<String, String> properties() throws IOException {
        Map<String, String> given = exec.textMap(LoadConfig.CLUSTER_CONF);
        for (String key : given.keySet()) {
            if (!key.startsWith("spark.")) {
                throw exec.invalid(
                        LoadConfig.CLUSTER_CONF,
                        "Spark would ignore " + key + "; write a whole property, such as spark.master");
            }
        }
        if (!given.getOrDefault(DEPLOY_MODE, "client").equals("client")) {
            throw exec.invalid(
                    LoadConfig.CLUSTER_CONF,
                    "the driver must run beside this command, which keeps the load's state; remove " + DEPLOY_MODE);
        }
        Map<String, String> all = new TreeMap<>(home().defaults());
        // Replies are passed on as they come, so their total needs no limit.
        all.put("spark.driver.maxResultSize", "0");
        all.put("spark.app.name", "millrace");
        all.putAll(given);
        all.put(DEPLOY_MODE, "client");
        return all;
    }

    /** Without the property, the master may still come from {@code spark-env.sh}, which may name any cluster. */
    @Override
    public boolean sharesDisk() throws IOException {
        String master = properties().getOrDefault(MASTER, System.getenv("MASTER"));
        return master == null ? !home().hasEnvironmentScript() : master.startsWith("local");
    }

    @Override
    public Application start(String owner, boolean allowsRepeats, Messages messages) throws IOException {
        Map<String, String> properties = properties();
        if (!allowsRepeats) {
            properties.put("spark.speculation", "false");
        }
        return SparkApplication.start(home(), properties, owner, allowsRepeats, messages);
    }
}
