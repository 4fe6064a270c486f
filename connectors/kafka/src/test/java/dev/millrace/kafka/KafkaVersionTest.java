package dev.millrace.kafka;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.millrace.api.Threads;
import dev.millrace.api.sink.Sink;
import dev.millrace.api.source.Source;
import dev.millrace.testkit.Components;
import dev.millrace.testkit.Events;
import dev.millrace.testkit.KafkaBroker;
import dev.millrace.testkit.Scratch;
import dev.millrace.testkit.SourceHarness;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.kafka.clients.admin.FeatureUpdate;
import org.apache.kafka.clients.admin.UpdateFeaturesOptions;
import org.apache.kafka.common.protocol.ApiKeys;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A real broker seems older behind a proxy that lowers the versions which it offers. */
class KafkaVersionTest {
    private static final short ABSENT = -1;

    private final Map<Short, Short> newest = new ConcurrentHashMap<>(Map.of(
            ApiKeys.DESCRIBE_CLUSTER.id, ABSENT,
            ApiKeys.DESCRIBE_TOPIC_PARTITIONS.id, ABSENT,
            ApiKeys.FETCH.id, (short) 11,
            ApiKeys.OFFSET_COMMIT.id, (short) 7,
            ApiKeys.OFFSET_FETCH.id, (short) 5,
            ApiKeys.LIST_OFFSETS.id, (short) 5,
            ApiKeys.FIND_COORDINATOR.id, (short) 2,
            ApiKeys.JOIN_GROUP.id, (short) 5));

    @Test
    void version22IsRefusedAndVersion23IsRead(@TempDir Path folder) throws Exception {
        int port = Scratch.port();
        int hidden = Scratch.port();
        try (ServerSocket proxy = new ServerSocket(0, 50, InetAddress.getLoopbackAddress());
                KafkaBroker kafka = new KafkaBroker(
                        folder,
                        port,
                        Map.of(
                                "listeners", "OLD://127.0.0.1:" + hidden,
                                "advertised.listeners",
                                        "PLAINTEXT://127.0.0.1:" + port + ",OLD://127.0.0.1:" + proxy.getLocalPort(),
                                "listener.security.protocol.map",
                                        "PLAINTEXT:PLAINTEXT,CONTROLLER:PLAINTEXT,OLD:PLAINTEXT"));
                SourceHarness harness = new SourceHarness()) {
            Threads.daemon("proxy", () -> accept(proxy, hidden)).start();
            String topic = kafka.newTopic(1);
            List<String> settings =
                    List.of("kafka.bootstrap.servers=127.0.0.1:" + proxy.getLocalPort(), "kafka.topics=" + topic);
            Source source = Components.create(Source.class, "kafka", Components.with(settings));
            kafka.send(topic, 1, List.of("before the group"));

            newest.put(ApiKeys.METADATA.id, (short) 7);
            assertThatThrownBy(source::probe).hasMessageContaining("older than Kafka 2.3");

            newest.put(ApiKeys.METADATA.id, (short) 8);
            assertThat(source.probe()).get().asString().contains("the brokers answer");
            harness.start(source).pollUntil(() -> harness.timesCaughtUp() > 0);
            kafka.send(topic, 1, List.of("a"));
            assertThat(harness.read(1)).containsExactly("a");

            newest.put(ApiKeys.PRODUCE.id, (short) 7);
            newest.put(ApiKeys.TXN_OFFSET_COMMIT.id, ABSENT);
            Sink sink = Components.create(Sink.class, "kafka", settings.get(0), "kafka.topic=" + topic);
            var agent = new KafkaSinkFixture.Agent();
            agent.deliver(sink, Events.of("b"));
            assertThat(agent.degraded).contains("do not support transactions");
            assertThat(harness.read(2)).containsExactly("a", "b");
        }
    }

    @Test
    void theConsumerProtocolIsRefusedWhereItIsOff(@TempDir Path folder) throws Exception {
        try (KafkaBroker kafka = new KafkaBroker(folder, Scratch.port(), Map.of())) {
            Source source = Components.create(
                    Source.class,
                    "kafka",
                    "kafka.bootstrap.servers=" + kafka.address(),
                    "kafka.topics.regex=.*",
                    "kafka.consumer.group.protocol=consumer");
            assertThat(source.probe()).isPresent();
            FeatureUpdate off = new FeatureUpdate((short) 0, FeatureUpdate.UpgradeType.SAFE_DOWNGRADE);
            kafka.admin()
                    .updateFeatures(Map.of("group.version", off), new UpdateFeaturesOptions())
                    .all()
                    .get();

            await().untilAsserted(() -> assertThatThrownBy(source::probe).hasMessageContaining("needs Kafka 4.0"));
        }
    }

    private void accept(ServerSocket proxy, int brokerPort) {
        try {
            while (true) {
                Socket client = proxy.accept();
                Threads.daemon("proxied", () -> relay(client, brokerPort)).start();
            }
        } catch (IOException e) {
            // The test has closed the proxy.
        }
    }

    private void relay(Socket client, int brokerPort) {
        try (client;
                Socket broker = new Socket(InetAddress.getLoopbackAddress(), brokerPort)) {
            while (true) {
                ByteBuffer request = read(client);
                write(broker, request);
                ByteBuffer response = read(broker);
                if (request.getShort(0) == ApiKeys.API_VERSIONS.id) {
                    lowerVersions(response);
                }
                write(client, response);
            }
        } catch (IOException e) {
            // One side has hung up.
        }
    }

    /** After a correlation id, an error code and a count come the entries: key, oldest, newest and an empty tag list. */
    private void lowerVersions(ByteBuffer response) {
        for (int at = 7, left = response.get(6) - 1; left > 0; left--, at += 7) {
            Short version = newest.get(response.getShort(at));
            if (version != null && version == ABSENT) {
                response.putShort(at, Short.MAX_VALUE);
            } else if (version != null) {
                response.putShort(at + 4, version);
            }
        }
    }

    private static ByteBuffer read(Socket socket) throws IOException {
        DataInputStream in = new DataInputStream(socket.getInputStream());
        return ByteBuffer.wrap(in.readNBytes(in.readInt()));
    }

    @SuppressWarnings("ByteBufferBackingArray") // Each frame wraps a whole array.
    private static void write(Socket socket, ByteBuffer frame) throws IOException {
        DataOutputStream out = new DataOutputStream(socket.getOutputStream());
        out.writeInt(frame.capacity());
        out.write(frame.array());
    }
}
