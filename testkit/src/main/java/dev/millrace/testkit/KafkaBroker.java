package dev.millrace.testkit;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintStream;
import java.io.StringReader;
import java.io.Writer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import kafka.server.KafkaConfig;
import kafka.server.KafkaRaftServer;
import kafka.tools.StorageTool;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.apache.kafka.common.utils.Time;
import org.jspecify.annotations.Nullable;

/** A real Kafka broker in this JVM, on loopback. */
public final class KafkaBroker implements AutoCloseable {
    /** Settings by which a member under {@code group.protocol = consumer} loses its partitions after three seconds. */
    public static final Map<String, String> SHORT_SESSIONS = Map.of(
            "group.consumer.min.session.timeout.ms", "3000",
            "group.consumer.session.timeout.ms", "3000",
            "group.consumer.min.heartbeat.interval.ms", "500",
            "group.consumer.heartbeat.interval.ms", "500");

    private static @Nullable KafkaBroker shared;

    private final String address;
    private final Path logs;
    private final Properties config = new Properties();
    private final Admin admin;
    private KafkaRaftServer server;

    /** Starts a broker. More settings, such as further listeners, win over the basic ones. */
    public KafkaBroker(Path folder, int port, Map<String, String> more) throws IOException {
        address = Scratch.LOOPBACK + ":" + port;
        String controller = Scratch.LOOPBACK + ":" + Scratch.port();
        logs = folder.resolve("logs");
        config.load(new StringReader("""
                node.id=1
                process.roles=broker,controller
                controller.listener.names=CONTROLLER
                group.initial.rebalance.delay.ms=0
                group.min.session.timeout.ms=1000
                group.consumer.min.heartbeat.interval.ms=200
                group.consumer.heartbeat.interval.ms=200
                offsets.topic.num.partitions=1
                offsets.topic.replication.factor=1
                transaction.state.log.num.partitions=1
                transaction.state.log.replication.factor=1
                transaction.state.log.min.isr=1
                log.cleaner.dedupe.buffer.size=4194304
                """));
        config.setProperty("log.dirs", logs.toString());
        config.setProperty("controller.quorum.voters", "1@" + controller);
        config.putAll(more);
        config.merge(
                "listeners",
                "PLAINTEXT://" + address + ",CONTROLLER://" + controller,
                (extra, basic) -> basic + "," + extra);
        Path file = folder.resolve("server.properties");
        try (Writer out = Files.newBufferedWriter(file)) {
            config.store(out, null);
        }
        String[] format = {"format", "--cluster-id=" + Uuid.randomUuid(), "--config", file.toString()};
        StorageTool.execute(format, new PrintStream(OutputStream.nullOutputStream(), false, UTF_8));
        server = start(config);
        admin = Admin.create(clientConfig(address));
    }

    private static KafkaRaftServer start(Properties config) {
        KafkaRaftServer started = new KafkaRaftServer(KafkaConfig.fromProps(config), Time.SYSTEM);
        started.startup();
        return started;
    }

    /** The size in bytes of a partition's log, which must have one segment. */
    public long logSize(TopicPartition partition) throws IOException {
        return Files.size(segment(partition));
    }

    /** Shuts the broker down cleanly, and starts it again. */
    public void restart() {
        stop();
        server = start(config);
    }

    /** Restarts the broker as after a power cut that kept only the first bytes of a partition's log. */
    public void restartWithLogCut(TopicPartition partition, long bytes) throws IOException {
        stop();
        try (FileChannel log = FileChannel.open(segment(partition), StandardOpenOption.WRITE)) {
            log.truncate(bytes);
        }
        Files.delete(logs.resolve(".kafka_cleanshutdown"));
        Files.delete(logs.resolve("recovery-point-offset-checkpoint"));
        server = start(config);
    }

    private Path segment(TopicPartition partition) {
        return logs.resolve(partition.toString()).resolve("0".repeat(20) + ".log");
    }

    /** The broker that the tests of one JVM share. */
    public static synchronized KafkaBroker shared() {
        if (shared == null) {
            shared = Scratch.forThisJvm(folder -> new KafkaBroker(folder, Scratch.port(), Map.of()));
        }
        return shared;
    }

    public String address() {
        return address;
    }

    public Admin admin() {
        return admin;
    }

    /** Makes a topic with a name of its own. */
    public String newTopic(int partitions) {
        String topic = Scratch.name();
        createTopic(topic, partitions);
        return topic;
    }

    public void createTopic(String topic, int partitions) {
        admin.createTopics(List.of(new NewTopic(topic, partitions, (short) 1)))
                .all()
                .toCompletionStage()
                .toCompletableFuture()
                .join();
    }

    /** Sends lines to the partitions in turn. */
    public void send(String topic, int partitions, List<String> lines) {
        send(
                address,
                IntStream.range(0, lines.size())
                        .mapToObj(i -> new ProducerRecord<byte[], byte[]>(
                                topic, i % partitions, null, lines.get(i).getBytes(UTF_8))));
    }

    /** Sends records, and waits until the broker has them all. */
    public static void send(String address, Stream<ProducerRecord<byte[], byte[]>> records) {
        Map<String, Object> config = clientConfig(address);
        // A new partition can refuse its first request and take the second, which would reorder them.
        config.put("max.in.flight.requests.per.connection", 1);
        config.put("batch.size", 256 << 10);
        try (var producer = new KafkaProducer<>(config, new ByteArraySerializer(), new ByteArraySerializer())) {
            for (Future<?> sent : records.map(producer::send).toList()) {
                sent.get();
            }
        } catch (ExecutionException | InterruptedException e) {
            throw new IllegalStateException("could not send to Kafka", e);
        }
    }

    /** All committed records of a topic, by partition and offset. It waits for the transactions that are open now. */
    public List<ConsumerRecord<byte[], byte[]>> records(String topic) {
        Map<String, Object> config = clientConfig(address);
        config.put("isolation.level", "read_committed");
        config.put("fetch.max.wait.ms", 20);
        try (var consumer = new KafkaConsumer<>(config, new ByteArrayDeserializer(), new ByteArrayDeserializer())) {
            List<TopicPartition> partitions = consumer.partitionsFor(topic).stream()
                    .map(info -> new TopicPartition(topic, info.partition()))
                    .toList();
            consumer.assign(partitions);
            consumer.seekToBeginning(partitions);
            var ends = admin.listOffsets(
                            partitions.stream().collect(Collectors.toMap(each -> each, each -> OffsetSpec.latest())))
                    .all()
                    .toCompletionStage()
                    .toCompletableFuture()
                    .join();
            List<ConsumerRecord<byte[], byte[]>> records = new ArrayList<>();
            while (ends.entrySet().stream()
                    .anyMatch(end ->
                            consumer.position(end.getKey()) < end.getValue().offset())) {
                consumer.poll(Duration.ofMillis(100)).forEach(records::add);
            }
            records.sort(Comparator.comparingInt(ConsumerRecord::partition));
            return records;
        }
    }

    /** The sum of a group's committed offsets. */
    public long committed(String group) {
        return admin
                .listConsumerGroupOffsets(group)
                .partitionsToOffsetAndMetadata()
                .toCompletionStage()
                .toCompletableFuture()
                .join()
                .values()
                .stream()
                .mapToLong(OffsetAndMetadata::offset)
                .sum();
    }

    private static Map<String, Object> clientConfig(String address) {
        return new HashMap<>(Map.of("bootstrap.servers", address));
    }

    @Override
    public void close() {
        admin.close(Duration.ZERO);
        stop();
    }

    private void stop() {
        server.shutdown();
        server.awaitShutdown();
    }
}
