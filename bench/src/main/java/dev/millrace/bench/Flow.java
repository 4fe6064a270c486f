package dev.millrace.bench;

import java.nio.file.Path;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The config of an agent named a, with one source, channel and sink. Flume and Millrace get the same. */
record Flow(List<String> keys) {
    private static final int BATCH = 10_000;

    static Flow of(String channel, String folder) {
        return new Flow(List.of("sources = r", "channels = c", "sinks = k"))
                .source("channels = c")
                .with("channels.c.", "type = " + channel)
                .sink(
                        "type = hdfs",
                        "channel = c",
                        "hdfs.path = " + folder,
                        "hdfs.fileType = DataStream",
                        "hdfs.rollInterval = 600",
                        "hdfs.rollSize = 134217728",
                        "hdfs.rollCount = 0",
                        "hdfs.minBlockReplicas = 1");
    }

    static Flow toKafka(String brokers, String topic) {
        return new Flow(List.of("sources = r", "channels = c", "sinks = k"))
                .source("channels = c", "batchSize = " + BATCH)
                .with("channels.c.", "type = memory", "capacity = " + 10 * BATCH, "transactionCapacity = " + BATCH)
                .sink(
                        "type = kafka",
                        "channel = c",
                        "kafka.bootstrap.servers = " + brokers,
                        "kafka.topic = " + topic,
                        "flumeBatchSize = " + BATCH);
    }

    Flow tailing(Path pattern) {
        return source(
                "type = TAILDIR", "filegroups = g", "filegroups.g = " + pattern, "positionFile = ./positions.json");
    }

    Flow reading(String brokers, String topic, String group) {
        return source(
                "type = org.apache.flume.source.kafka.KafkaSource",
                "kafka.bootstrap.servers = " + brokers,
                "kafka.topics = " + topic,
                "kafka.consumer.group.id = " + group,
                "kafka.consumer.auto.offset.reset = earliest");
    }

    /** With batches as large as suits Flume. */
    Flow tuned(int capacity) {
        return source("batchSize = " + BATCH)
                .with("channels.c.", "capacity = " + capacity, "transactionCapacity = " + BATCH)
                .sink("hdfs.batchSize = " + BATCH);
    }

    Flow source(String... settings) {
        return with("sources.r.", settings);
    }

    Flow sink(String... settings) {
        return with("sinks.k.", settings);
    }

    /** Of two settings with one key, the later wins. */
    Flow with(String prefix, String... settings) {
        return new Flow(Stream.concat(keys.stream(), Stream.of(settings).map(prefix::concat))
                .toList());
    }

    @Override
    public String toString() {
        return keys.stream().map(key -> "a." + key + "\n").collect(Collectors.joining());
    }
}
