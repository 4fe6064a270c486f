package dev.millrace.kafka.producer;

import dev.millrace.api.Deadline;
import dev.millrace.api.Scheduler;
import dev.millrace.api.UnreachableException;
import dev.millrace.kafka.client.KafkaClients;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ExecutionException;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.AdminClientConfig;
import org.apache.kafka.clients.admin.ListConsumerGroupOffsetsOptions;
import org.apache.kafka.clients.admin.ListConsumerGroupOffsetsSpec;
import org.apache.kafka.clients.admin.ListTopicsOptions;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.KafkaFuture;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.AuthorizationException;
import org.apache.kafka.common.errors.TransactionalIdNotFoundException;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;
import org.apache.kafka.common.errors.UnsupportedVersionException;
import org.apache.kafka.common.internals.Topic;

/** Asks a cluster about transactions and commit records, and fences other producers. */
final class TransactionAdmin implements AutoCloseable {
    private static final Duration RETRY_PAUSE = Duration.ofMillis(50);

    /** The default replication factor of the topics in which Kafka keeps transactions and offsets. */
    private static final int USUAL_REPLICAS = 3;

    private final Admin admin;
    private final Duration timeout;

    TransactionAdmin(ProducerSettings settings) throws IOException {
        timeout = settings.callTimeout();
        Map<String, Object> config = new HashMap<>(settings.config());
        config.put(AdminClientConfig.DEFAULT_API_TIMEOUT_MS_CONFIG, (int) timeout.toMillis());
        config.put(AdminClientConfig.REQUEST_TIMEOUT_MS_CONFIG, (int) timeout.toMillis());
        config.remove(AdminClientConfig.RETRIES_CONFIG);
        admin = KafkaClients.create(config, Admin::create);
    }

    /** Calls that need Kafka's coordinators. */
    interface Attempt<T> {
        T run() throws IOException;
    }

    /**
     * Runs the first calls of a transactional producer, and tells a refusal from an outage.
     *
     * @param workedBefore whether transactions are known to have worked, so that a timeout can only be an outage
     * @throws RefusedException if the cluster will not let this producer use transactions
     */
    <T> T attempt(String transactionalId, boolean workedBefore, Attempt<T> calls) throws IOException {
        // Brokers that answer before and after a timeout show that it was the coordinator which did not.
        int brokers = await(admin.describeCluster().nodes()).size();
        try {
            return calls.run();
        } catch (UnreachableException e) {
            for (String topic : List.of(Topic.TRANSACTION_STATE_TOPIC_NAME, Topic.GROUP_METADATA_TOPIC_NAME)) {
                if (!workedBefore && isMissing(topic, brokers)) {
                    throw new RefusedException("the brokers cannot create the topic " + topic
                            + "; its replication factor may be above their number, " + brokers);
                }
            }
            throw e;
        } catch (IOException e) {
            throw RefusedException.in(e, transactionalId)
                    .map(IOException.class::cast)
                    .orElse(e);
        }
    }

    /** A topic that this user may not see counts as missing only if the cluster is too small for Kafka's defaults. */
    private boolean isMissing(String topic, int brokers) throws IOException {
        try {
            await(admin.describeTopics(List.of(topic)).allTopicNames());
            return false;
        } catch (IOException e) {
            if (e.getCause() instanceof AuthorizationException) {
                return brokers < USUAL_REPLICAS;
            } else if (e.getCause() instanceof UnknownTopicOrPartitionException) {
                return true;
            }
            throw e;
        }
    }

    /** Fails if this user may not see a transactional id. Unlike a real use of the id, it fences nobody. */
    void describe(String transactionalId) throws IOException {
        try {
            await(admin.describeTransactions(List.of(transactionalId)).all());
        } catch (IOException e) {
            if (!(e.getCause() instanceof TransactionalIdNotFoundException
                    || e.getCause() instanceof UnsupportedVersionException)) {
                throw e;
            }
        }
    }

    /** Ends the open transaction of an id, and keeps its producer from committing another. */
    void fence(String transactionalId) throws IOException {
        await(admin.fenceProducers(List.of(transactionalId)).all());
    }

    /**
     * Chooses the partition under which a record is stored. Kafka accepts an offset only for one that exists, and the
     * configured topic need not, since events may name their own.
     */
    TopicPartition recordKey(String configured) throws IOException {
        Set<String> topics = await(
                admin.listTopics(new ListTopicsOptions().listInternal(true)).names());
        return topics.stream()
                .min(Comparator.comparing((String topic) -> !topic.equals(configured))
                        .thenComparing(topic -> !topic.equals(Topic.GROUP_METADATA_TOPIC_NAME))
                        .thenComparing(Comparator.naturalOrder()))
                .map(topic -> new TopicPartition(topic, 0))
                .orElseThrow(() -> new RefusedException("this user can see no topic to store a commit record under"));
    }

    /** Reads a sink's last record. If a transaction that holds a later one is still open, it waits for the outcome. */
    CommitRecord read(RecordLocation location) throws IOException {
        for (Deadline deadline = Deadline.in(timeout);
                !deadline.hasPassed();
                Scheduler.system().sleep(RETRY_PAUSE)) {
            Optional<CommitRecord> record = readIfStable(location);
            if (record.isPresent()) {
                return record.get();
            }
        }
        throw new UnreachableException("a transaction on the group " + location.group(0) + " is still open", null);
    }

    private Optional<CommitRecord> readIfStable(RecordLocation location) throws IOException {
        String group = location.group(0);
        Optional<TopicPartition> key =
                await(admin.listConsumerGroupOffsets(group).partitionsToOffsetAndMetadata()).entrySet().stream()
                        .filter(entry -> entry.getValue() != null)
                        .max(Comparator.comparingLong(entry -> entry.getValue().offset()))
                        .map(Map.Entry::getKey);
        if (key.isEmpty()) {
            return Optional.of(CommitRecord.NONE);
        }
        List<String> parts = new ArrayList<>();
        long sequence = -1;
        do {
            var request = Map.of(
                    location.group(parts.size()),
                    new ListConsumerGroupOffsetsSpec().topicPartitions(List.of(key.get())));
            // The admin client does not retry an offset that is not stable. It leaves that offset out.
            Map<TopicPartition, OffsetAndMetadata> answer = await(
                    admin.listConsumerGroupOffsets(request, new ListConsumerGroupOffsetsOptions().requireStable(true))
                            .partitionsToOffsetAndMetadata());
            OffsetAndMetadata part = answer.get(key.get());
            if (part == null && answer.containsKey(key.get())) {
                // The record is expiring, or someone has deleted a part. The next one must still outrank it.
                return Optional.of(new CommitRecord(Math.max(0, sequence), "", List.of()));
            } else if (part == null || (sequence >= 0 && part.offset() != sequence)) {
                return Optional.empty();
            }
            sequence = part.offset();
            parts.add(part.metadata());
        } while (parts.size() < CommitRecord.partCount(group, parts.get(0)));
        return Optional.of(CommitRecord.decode(group, sequence, parts));
    }

    private static <T> T await(KafkaFuture<T> answer) throws IOException {
        try {
            return answer.get();
        } catch (ExecutionException e) {
            throw KafkaClients.failure(Objects.requireNonNullElse(e.getCause(), e));
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new InterruptedIOException("interrupted while waiting for Kafka");
        }
    }

    @Override
    public void close() {
        admin.close(Duration.ZERO);
    }
}
