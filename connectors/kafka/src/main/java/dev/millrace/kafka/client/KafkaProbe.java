package dev.millrace.kafka.client;

import dev.millrace.api.Probe;
import dev.millrace.api.config.Spelling;
import java.io.IOException;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ExecutionException;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.DescribeClusterOptions;
import org.apache.kafka.clients.admin.DescribeTopicsOptions;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.errors.TimeoutException;
import org.apache.kafka.common.errors.UnsupportedVersionException;

/**
 * The connection check of {@code check --connect}. It queries the brokers with the settings of a consumer or a
 * producer.
 */
public final class KafkaProbe {
    private KafkaProbe() {}

    /**
     * Checks that the topics exist and permit an operation. For reading it also checks that the brokers are new enough.
     */
    public static Optional<String> of(Map<String, Object> client, List<String> topics, AclOperation needed)
            throws IOException {
        Map<String, Object> config = new HashMap<>(client);
        Stream.of("default.api.timeout.ms", "request.timeout.ms")
                .forEach(key -> config.put(key, (int) Probe.TIMEOUT.toMillis()));
        Admin admin = KafkaClients.create(config, Admin::create);
        try {
            Set<String> existing = admin.listTopics().names().get();
            boolean atLeast23 = isAtLeast23(admin);
            if (needed == AclOperation.READ) {
                requireReaderVersion(admin, atLeast23, KafkaSettings.usesConsumerProtocol(client));
            }
            for (String topic : topics) {
                if (!existing.contains(topic)) {
                    throw new IOException(
                            "there is no topic " + topic + " that this user may see" + Spelling.hint(topic, existing));
                }
            }
            var options = new DescribeTopicsOptions().includeAuthorizedOperations(atLeast23);
            var described =
                    admin.describeTopics(topics, options).allTopicNames().get();
            for (TopicDescription topic : described.values()) {
                if (topic.authorizedOperations() != null
                        && !topic.authorizedOperations().contains(needed)) {
                    throw new IOException("this user has no " + needed + " permission on topic " + topic.name());
                }
            }
            return Optional.of(
                    "the brokers answer" + (topics.isEmpty() ? "" : ", and have " + String.join(", ", topics)));
        } catch (ExecutionException | InterruptedException e) {
            String advice = e.getCause() instanceof TimeoutException
                    ? ", which do not answer (check the address, security.protocol and the brokers' advertised.listeners)"
                    : "";
            throw new IOException(
                    "cannot use the brokers at " + config.get("bootstrap.servers") + advice,
                    KafkaClients.failure(Objects.requireNonNullElse(e.getCause(), e)));
        } finally {
            admin.close(Duration.ZERO);
        }
    }

    /**
     * Brokers do not report their version. Kafka 2.3 added both static members and the listing of authorized
     * operations, so the latter serves as the test.
     */
    private static boolean isAtLeast23(Admin admin) throws ExecutionException, InterruptedException {
        try {
            admin.describeCluster(new DescribeClusterOptions().includeAuthorizedOperations(true))
                    .clusterId()
                    .get();
            return true;
        } catch (ExecutionException e) {
            if (e.getCause() instanceof UnsupportedVersionException) {
                return false;
            }
            throw e;
        }
    }

    private static void requireReaderVersion(Admin admin, boolean atLeast23, boolean consumerProtocol)
            throws IOException, ExecutionException, InterruptedException {
        if (!atLeast23) {
            throw new IOException("the brokers are older than Kafka 2.3, which reading needs; upgrade them");
        }
        if (consumerProtocol
                && !admin.describeFeatures()
                        .featureMetadata()
                        .get()
                        .finalizedFeatures()
                        .containsKey("group.version")) {
            throw new IOException(
                    "group.protocol = consumer needs Kafka 4.0 with the feature group.version on; use group.protocol = classic");
        }
    }
}
