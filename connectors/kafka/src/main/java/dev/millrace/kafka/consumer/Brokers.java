package dev.millrace.kafka.consumer;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.millrace.kafka.client.KafkaClients;
import java.io.IOException;
import java.net.URLEncoder;
import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.stream.Collectors;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.AdminClientConfig;
import org.apache.kafka.clients.admin.ListConsumerGroupOffsetsOptions;
import org.apache.kafka.clients.admin.ListConsumerGroupOffsetsSpec;
import org.apache.kafka.clients.admin.ListOffsetsOptions;
import org.apache.kafka.clients.admin.ListOffsetsResult;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.KafkaFuture;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.errors.InterruptException;
import org.apache.kafka.common.errors.RetriableException;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;
import org.jspecify.annotations.Nullable;

/**
 * Queries the brokers through an admin client, for what a consumer cannot find out or would queue behind its fetches.
 * Like a consumer, it throws a {@code RetriableException} if they do not answer in time.
 */
final class Brokers implements AutoCloseable {
    /** How long one call to Kafka may take. */
    static final Duration CALL_TIMEOUT = Duration.ofSeconds(2);

    /** A topic as it is now. */
    record Topic(TopicIdentity identity, List<TopicPartition> partitions) {}

    private final Admin admin;
    private final Duration timeout;

    Brokers(Map<String, Object> consumerConfig, Duration timeout) throws IOException {
        this.timeout = timeout;
        Map<String, Object> config = new HashMap<>(consumerConfig);
        // Unlike a consumer, this client refuses a value below request.timeout.ms.
        config.remove(AdminClientConfig.DEFAULT_API_TIMEOUT_MS_CONFIG);
        admin = KafkaClients.create(config, Admin::create);
    }

    /** Returns how many brokers can lead that many partitions at once. For no partitions it counts all brokers. */
    int maxLeaders(int partitions) {
        int brokers = await(admin.describeCluster().nodes()).size();
        return partitions == 0 ? brokers : Math.min(brokers, partitions);
    }

    static List<TopicPartition> partitionsOf(Map<String, Topic> topics) {
        return topics.values().stream()
                .flatMap(topic -> topic.partitions().stream())
                .toList();
    }

    Set<String> topicNames() {
        return await(admin.listTopics().names());
    }

    /** Describes those of the topics that exist. */
    Map<String, Topic> describe(Collection<String> names) {
        KafkaFuture<String> clusterId = admin.describeCluster().clusterId();
        Map<String, Topic> topics = new HashMap<>();
        for (var answer : admin.describeTopics(names).topicNameValues().entrySet()) {
            try {
                topics.put(answer.getKey(), topic(await(clusterId), await(answer.getValue())));
            } catch (UnknownTopicOrPartitionException e) {
                // It is left out.
            }
        }
        return topics;
    }

    private static Topic topic(@Nullable String clusterId, TopicDescription description) {
        Uuid id = description.topicId();
        return new Topic(
                new TopicIdentity(
                        clusterId == null ? TopicIdentity.NO_ID : URLEncoder.encode(clusterId, UTF_8),
                        id == null || id.equals(Uuid.ZERO_UUID) ? TopicIdentity.NO_ID : id.toString()),
                description.partitions().stream()
                        .map(info -> new TopicPartition(description.name(), info.partition()))
                        .toList());
    }

    /** Asks the group's coordinator for its commits. A partition that has none is left out. */
    Map<TopicPartition, OffsetAndMetadata> committed(String group, Collection<TopicPartition> partitions) {
        var request = Map.of(group, new ListConsumerGroupOffsetsSpec().topicPartitions(partitions));
        var options = new ListConsumerGroupOffsetsOptions().timeoutMs((int) timeout.toMillis());
        var commits = new HashMap<>(
                await(admin.listConsumerGroupOffsets(request, options).partitionsToOffsetAndMetadata(group)));
        commits.values().removeIf(Objects::isNull);
        return commits;
    }

    /** Looks offsets up, with their leader epochs. A partition that has no such offset is left out. */
    Map<TopicPartition, OffsetAndMetadata> offsets(
            Collection<TopicPartition> partitions, OffsetSpec which, IsolationLevel isolation) {
        return await(list(partitions, which, isolation).all()).entrySet().stream()
                .filter(entry -> entry.getValue().offset() >= 0)
                .collect(Collectors.toMap(
                        Map.Entry::getKey,
                        entry -> new OffsetAndMetadata(
                                entry.getValue().offset(), entry.getValue().leaderEpoch(), "")));
    }

    /**
     * Returns the offset of each partition's oldest record. It has no leader epoch, since no earlier record was read.
     */
    Map<TopicPartition, OffsetAndMetadata> oldest(Collection<TopicPartition> partitions) {
        var oldest = new HashMap<>(offsets(partitions, OffsetSpec.earliest(), IsolationLevel.READ_UNCOMMITTED));
        oldest.replaceAll((id, at) -> new OffsetAndMetadata(at.offset()));
        return oldest;
    }

    /** Returns the start of each log whose leader answers, so that an offline partition does not hold the others up. */
    Map<TopicPartition, Long> availableLogStarts(Collection<TopicPartition> partitions) {
        ListOffsetsResult answers = list(partitions, OffsetSpec.earliest(), IsolationLevel.READ_UNCOMMITTED);
        try {
            await(answers.all());
        } catch (RetriableException e) {
            // The caller asks again for the missing ones.
        }
        return partitions.stream()
                .filter(id -> answers.partitionResult(id).isDone()
                        && !answers.partitionResult(id).isCompletedExceptionally())
                .collect(Collectors.toMap(
                        id -> id, id -> await(answers.partitionResult(id)).offset()));
    }

    /** Asks for offsets, and returns without waiting for the answer. */
    ListOffsetsResult list(Collection<TopicPartition> partitions, OffsetSpec which, IsolationLevel isolation) {
        return admin.listOffsets(
                partitions.stream().collect(Collectors.toMap(id -> id, id -> which)),
                new ListOffsetsOptions(isolation).timeoutMs((int) timeout.toMillis()));
    }

    <T> T await(KafkaFuture<T> answer) {
        try {
            return answer.get(timeout.toMillis(), TimeUnit.MILLISECONDS);
        } catch (TimeoutException e) {
            throw new org.apache.kafka.common.errors.TimeoutException("the brokers do not answer", e);
        } catch (ExecutionException e) {
            throw e.getCause() instanceof KafkaException cause ? cause : new KafkaException(e.getCause());
        } catch (InterruptedException e) {
            throw new InterruptException(e);
        }
    }

    @Override
    public void close() {
        admin.close(Duration.ZERO);
    }
}
