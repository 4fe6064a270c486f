package dev.millrace.wire.kafka;

import dev.millrace.api.Probe;
import dev.millrace.api.config.Spelling;
import java.io.IOException;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ExecutionException;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.DescribeTopicsOptions;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.common.acl.AclOperation;

/** Asks the brokers about some topics, with a client's own settings. */
final class KafkaProbe {
    private KafkaProbe() {}

    static Optional<String> of(Map<String, Object> client, List<String> topics, AclOperation needed)
            throws IOException {
        Map<String, Object> config = new HashMap<>(client);
        Stream.of("default.api.timeout.ms", "request.timeout.ms")
                .forEach(key -> config.put(key, (int) Probe.PATIENCE.toMillis()));
        Admin admin = KafkaSettings.connect(config, Admin::create);
        try {
            Set<String> existing = admin.listTopics().names().get();
            for (String topic : topics) {
                if (!existing.contains(topic)) {
                    throw new IOException(
                            "there is no topic " + topic + " that this user may see" + Spelling.hint(topic, existing));
                }
            }
            for (TopicDescription topic : admin.describeTopics(
                            topics, new DescribeTopicsOptions().includeAuthorizedOperations(true))
                    .allTopicNames()
                    .get()
                    .values()) {
                if (topic.authorizedOperations() != null
                        && !topic.authorizedOperations().contains(needed)) {
                    throw new IOException("this user has no " + needed + " permission on topic " + topic.name());
                }
            }
            return Optional.of(
                    "the brokers answer" + (topics.isEmpty() ? "" : ", and have " + String.join(", ", topics)));
        } catch (ExecutionException | InterruptedException e) {
            throw new IOException("cannot use the brokers at " + config.get("bootstrap.servers"), e);
        } finally {
            admin.close(Duration.ZERO);
        }
    }
}
