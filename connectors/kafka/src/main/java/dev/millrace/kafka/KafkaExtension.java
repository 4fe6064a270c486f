package dev.millrace.kafka;

import dev.millrace.records.config.Component;
import dev.millrace.records.config.Extension;
import java.util.List;

/** Offers the loader's Kafka output. */
public final class KafkaExtension implements Extension {
    @Override
    public List<Component<?>> components() {
        return List.of(KafkaOutput.TYPE);
    }
}
