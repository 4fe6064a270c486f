package dev.millrace.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.millrace.agent.Agent;
import dev.millrace.testkit.Events;
import dev.millrace.testkit.KafkaBroker;
import dev.millrace.testkit.Scratch;
import dev.millrace.wire.AvroOutput;
import dev.millrace.wire.avro.AvroRpc;
import java.net.InetAddress;
import java.net.Socket;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class FlumeCountersTest extends InProcessAgents {
    private final int port = Scratch.port();

    @Test
    void aCommitIsCompleteOrAnUnderflowAndAnIdleSinkFindsItsChannelEmpty() throws Exception {
        try (Agent agent = start(new Conf()
                .tail(log(Events.numbers(0, 50)), "c1")
                .channel("c1", "memory")
                .files("k1", output("out"), "c1", "hdfs.batchSize=10"))) {
            awaitCount(agent, "SINK.k1.BatchCompleteCount", 1);
            awaitCount(agent, "SINK.k1.EventDrainSuccessCount", 50);
            long complete = count(agent, "SINK.k1.BatchCompleteCount");
            log(List.of("one more"));
            awaitCount(agent, "SINK.k1.BatchUnderflowCount", 1);
            awaitCount(agent, "SINK.k1.BatchEmptyCount", 1);
            assertThat(count(agent, "SINK.k1.BatchCompleteCount")).isEqualTo(complete);
            assertThat(count(agent, "SOURCE.r1.AppendBatchAcceptedCount")).isEqualTo(2);
            assertThat(count(agent, "SINK.k1.RollbackCount") + count(agent, "SINK.k1.ConnectionFailedCount"))
                    .isZero();
        }
    }

    @Test
    void aSinkWithoutItsDestinationCountsFailedConnectionsAndRollbacks() throws Exception {
        try (Agent agent = start(new Conf()
                .tail(log(List.of("one")), "c1 c2 c3")
                .channel("c1", "file", "dataDirs=" + folder.resolve("1"), "checkpointDir=" + folder.resolve("1"))
                .channel("c2", "file", "dataDirs=" + folder.resolve("2"), "checkpointDir=" + folder.resolve("2"))
                .channel("c3", "file", "dataDirs=" + folder.resolve("3"), "checkpointDir=" + folder.resolve("3"))
                .sink("k1", "avro", "c1", "hostname=127.0.0.1", "port=" + port)
                .sink("k2", "http", "c2", "endpoint=http://127.0.0.1:" + port)
                .files("k3", blocked("file"), "c3"))) {
            for (String sink : List.of("k1", "k2", "k3")) {
                awaitCount(agent, "SINK." + sink + ".ConnectionFailedCount", 1);
            }
            awaitCount(agent, "SINK.k1.RollbackCount", 1);
        }
    }

    @Test
    void aSingleAppendIsCountedApartFromABatch() throws Exception {
        try (Agent agent = start(new Conf()
                .source("r1", "avro", "c1", "bind=127.0.0.1", "port=" + port)
                .channel("c1", "memory"))) {
            await().ignoreExceptions().untilAsserted(() -> new Socket(InetAddress.getLoopbackAddress(), port).close());
            try (Socket socket = new Socket(InetAddress.getLoopbackAddress(), port)) {
                socket.getOutputStream().write(AvroRpc.packet(1, AvroRpc.call(true, Events.of("a"))));
                for (int serial = 2; serial < 4; serial++) {
                    socket.getOutputStream()
                            .write(AvroRpc.packet(
                                    serial,
                                    new AvroOutput().number(0).text("append").event(Events.of("b"), 0)));
                }
                awaitCount(agent, "SOURCE.r1.EventAcceptedCount", 3);
            }
            assertThat(Stream.of("AppendReceived", "AppendAccepted", "AppendBatchReceived", "AppendBatchAccepted")
                            .map(name -> count(agent, "SOURCE.r1." + name + "Count")))
                    .containsExactly(2L, 2L, 1L, 1L);
        }
    }

    @Test
    void aKafkaChannelShowsTheTimersOfItsReaderAndWriter() throws Exception {
        KafkaBroker kafka = KafkaBroker.shared();
        String topic = kafka.newTopic(1);
        try (Agent agent = start(new Conf()
                .source("r1", "seq", "c1", "totalEvents=100")
                .channel(
                        "c1",
                        "org.apache.flume.channel.kafka.KafkaChannel",
                        "kafka.bootstrap.servers=" + kafka.address(),
                        "kafka.topic=" + topic,
                        "kafka.consumer.group.id=" + topic)
                .sink("k1", "null", "c1"))) {
            for (String timer : List.of("KafkaEventSendTimer", "KafkaEventGetTimer", "KafkaCommitTimer")) {
                awaitCount(agent, "CHANNEL.c1." + timer, 1);
            }
            awaitCount(agent, "SOURCE.c1 reader.KafkaEmptyCount", 1);
        }
    }
}
