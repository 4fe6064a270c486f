package dev.millrace.testkit;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.util.Map;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.ByteArraySerializer;

/** Sends numbered JSON events to the partitions of a topic in turn, each once and equally many to each, until it is closed. */
public final class SteadyLoad implements AutoCloseable {
    public static final int PARTITIONS = 6;

    /** The records file by which a sink turns the events into rows that a {@link Tally} can read. */
    public static final String RECORDS =
            "parser: {type: jsonl, columns: [{name: id, type: long}, {name: text, type: string}]}";

    private static final int TICK_MILLIS = 300;
    private static final int EVENTS_PER_TICK = 10 * PARTITIONS;

    private final ScheduledExecutorService timer = Executors.newSingleThreadScheduledExecutor();
    private final AtomicInteger sent = new AtomicInteger();
    private final AtomicInteger acknowledged = new AtomicInteger();
    private final KafkaProducer<byte[], byte[]> producer;

    @SuppressWarnings("FutureReturnValueIgnored") // Closing compares the acknowledgements with what was sent.
    public SteadyLoad(String brokers, String topic) {
        producer = new KafkaProducer<>(
                Map.of("bootstrap.servers", brokers, "max.in.flight.requests.per.connection", 1),
                new ByteArraySerializer(),
                new ByteArraySerializer());
        Runnable tick = () -> {
            for (int i = 0; i < EVENTS_PER_TICK; i++) {
                int id = sent.getAndIncrement();
                producer.send(
                        new ProducerRecord<>(
                                topic, id % PARTITIONS, null, event(id).getBytes(UTF_8)),
                        (where, failure) -> acknowledged.addAndGet(failure == null ? 1 : 0));
            }
        };
        timer.scheduleWithFixedDelay(tick, 0, TICK_MILLIS, TimeUnit.MILLISECONDS);
    }

    static String event(int id) {
        return "{\"id\":" + id + ",\"text\":\""
                + Long.toHexString(id * 0x9e3779b97f4a7c15L).repeat(4) + "\"}";
    }

    public int sent() {
        return sent.get();
    }

    @Override
    public void close() throws IOException, InterruptedException {
        timer.shutdown();
        timer.awaitTermination(2, TimeUnit.MINUTES);
        producer.close();
        if (acknowledged.get() != sent.get()) {
            throw new IOException("Kafka took only " + acknowledged + " of " + sent + " events");
        }
    }
}
