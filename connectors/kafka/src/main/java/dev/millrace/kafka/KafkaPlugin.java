package dev.millrace.kafka;

import dev.millrace.api.config.ComponentType;
import dev.millrace.api.config.Plugin;
import dev.millrace.kafka.producer.KafkaProgress;
import java.util.List;

/** Offers the components that talk to Kafka. */
public final class KafkaPlugin implements Plugin {
    @Override
    public List<ComponentType<?>> types() {
        return List.of(KafkaSource.TYPE, KafkaChannel.TYPE, KafkaSink.TYPE, KafkaOutput.TYPE, KafkaProgress.FINISHER);
    }
}
