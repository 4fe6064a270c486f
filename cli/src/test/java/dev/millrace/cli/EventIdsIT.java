package dev.millrace.cli;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import dev.millrace.api.sink.Sink;
import dev.millrace.testkit.Components;
import dev.millrace.testkit.Events;
import dev.millrace.testkit.KafkaBroker;
import dev.millrace.testkit.SinkHarness;
import java.io.DataInputStream;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A sink that cannot take back what it sent repeats events after a kill. Their ids let the receiver see that. */
class EventIdsIT {
    @TempDir
    Path home;

    @ParameterizedTest
    @ValueSource(strings = {"spooldir", "taildir", "kafka"})
    void eventsThatWereSentButNeverCommittedComeAgainWithTheirIds(String type) throws Exception {
        Path log = Files.writeString(Files.createDirectory(home.resolve("in")).resolve("app.log"), "one\n");
        try (ServerSocket receiver = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            receiver.setSoTimeout(60_000);
            Conf conf = new Conf()
                    .source(
                            "r1",
                            type,
                            "c1",
                            Components.with(settingsOf(type, log), "interceptors=i1", "interceptors.i1.type=uuid"))
                    .channel("c1", "memory")
                    .sink("k1", "avro", "c1", "hostname=127.0.0.1", "port=" + receiver.getLocalPort());
            String first = idSentBeforeAKill(conf, receiver, "state");
            // Another agent takes a partition over.
            assertThat(idSentBeforeAKill(conf, receiver, type.equals("kafka") ? "heir" : "state"))
                    .isEqualTo(first);
        }
    }

    private List<String> settingsOf(String type, Path log) throws Exception {
        if (!type.equals("kafka")) {
            return type.equals("spooldir")
                    ? List.of("spoolDir=" + log.getParent())
                    : List.of("filegroups=g", "filegroups.g=" + log, "positionFile=" + home.resolve("positions"));
        }
        KafkaBroker kafka = KafkaBroker.shared();
        String topic = kafka.newTopic(1);
        new SinkHarness()
                .deliver(
                        Components.create(
                                Sink.class,
                                "kafka",
                                "kafka.bootstrap.servers=" + kafka.address(),
                                "kafka.topic=" + topic),
                        Events.of("one"));
        return List.of(
                "kafka.bootstrap.servers=" + kafka.address(),
                "kafka.topics=" + topic,
                "kafka.consumer.group.id=" + topic,
                "kafka.consumer.auto.offset.reset=earliest",
                "kafka.consumer.session.timeout.ms=6000",
                "kafka.consumer.heartbeat.interval.ms=1000");
    }

    /** The receiver never answers. */
    private String idSentBeforeAKill(Conf conf, ServerSocket receiver, String state) throws IOException {
        try (AgentProcess agent = AgentProcess.start(home, conf, "--state-dir", state);
                Socket socket = receiver.accept()) {
            DataInputStream in = new DataInputStream(socket.getInputStream());
            in.readLong();
            Matcher id = Pattern.compile("[0-9a-f]{8}-[-0-9a-f]{27}")
                    .matcher(new String(in.readNBytes(in.readInt()), ISO_8859_1));
            agent.close();
            assertThat(id.find()).isTrue();
            return id.group();
        }
    }
}
