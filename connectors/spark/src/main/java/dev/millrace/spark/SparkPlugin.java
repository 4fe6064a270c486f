package dev.millrace.spark;

import dev.millrace.api.config.ComponentType;
import dev.millrace.api.config.Plugin;
import dev.millrace.bulk.run.Cluster;
import java.util.List;

/** Offers Spark as the cluster of {@code exec: {type: spark}}. */
public final class SparkPlugin implements Plugin {
    @Override
    public boolean offers(Class<?> kind) {
        return kind == Cluster.class;
    }

    @Override
    public List<ComponentType<?>> types() {
        return List.of(new ComponentType<>(
                Cluster.class, List.of("spark"), "Runs tasks on Spark.", List.of(), SparkCluster::new));
    }
}
