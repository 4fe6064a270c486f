package dev.millrace.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.millrace.agent.Agent;
import dev.millrace.agent.monitor.ControlSocket;
import dev.millrace.storage.LocalFiles;
import dev.millrace.testkit.Components;
import dev.millrace.testkit.Events;
import dev.millrace.testkit.HdfsCluster;
import dev.millrace.testkit.KafkaBroker;
import dev.millrace.testkit.Output;
import dev.millrace.testkit.Scratch;
import java.io.IOException;
import java.nio.file.Files;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.Test;

class AuditIT extends Commands {
    private final KafkaBroker kafka = KafkaBroker.shared();
    private final String topic = kafka.newTopic(2);

    /** The group reads into files, and drops the numbers that end in 0. */
    private Conf conf(String brokers, Output output) {
        return new Conf()
                .source(
                        "r1",
                        "kafka",
                        "c1",
                        "kafka.bootstrap.servers=" + brokers,
                        "kafka.topics=" + topic,
                        "kafka.consumer.group.id=" + topic,
                        "kafka.consumer.auto.offset.reset=earliest",
                        "interceptors=f",
                        "interceptors.f.type=regex_filter",
                        "interceptors.f.regex=0$",
                        "interceptors.f.excludeEvents=true")
                .channel("c1", "memory")
                .files("k1", output, "c1");
    }

    /** Runs an agent with a new state folder until the group's offsets add up to that many. */
    private void deliver(Conf conf, long offsets) throws Exception {
        try (Agent agent = InProcessAgents.start(conf, home.resolve("agent" + offsets))) {
            await().atMost(Duration.ofSeconds(60)).until(() -> kafka.committed(topic) == offsets);
        }
    }

    @Test
    void findsWhatTwoAgentsDeliveredAndWhatRetentionTookWithoutTheirState() throws Exception {
        Output output = HdfsCluster.shared().newFolder();
        Conf conf = conf(kafka.address(), output)
                .add("sources", "r1", "channels=c1 c2")
                .channel("c2", "memory")
                .sink(
                        "k2",
                        "kafka",
                        "c2",
                        "kafka.bootstrap.servers=" + kafka.address(),
                        "kafka.topic=" + kafka.newTopic(1),
                        "allowTopicOverride=false");
        conf.writeIn(home);
        kafka.send(topic, 1, Events.numbers(0, 100));
        deliver(conf, 100);
        assertThat(succeed("audit -f agent.conf"))
                .containsSubsequence(
                        "k1 (hdfs)",
                        topic + "-0: delivered 0-99",
                        "90 written, 10 filtered, 0 dead-lettered",
                        topic + "-1: nothing delivered",
                        "k2 (kafka)",
                        "90 written, 10 filtered, 0 dead-lettered")
                .endsWith("Complete: no holes, and nothing more to come.\n");

        kafka.send(topic, 1, Events.numbers(100, 200));
        assertThat(expect(75, "audit -f agent.conf --until 2100-01-01")).contains("100 later offsets still to come");
        kafka.admin()
                .deleteRecords(Map.of(new TopicPartition(topic, 0), RecordsToDelete.beforeOffset(150)))
                .all()
                .get();
        deliver(conf, 200);
        String[] lines = {
            "delivered 0-99, 150-199", "135 written, 15 filtered", "HOLE 100-149 (50): removed by retention"
        };
        assertThat(expect(65, "audit -f agent.conf").split("k2 \\(kafka\\)", -1))
                .hasSize(2)
                .allSatisfy(channel -> assertThat(channel).contains(lines));

        conf("127.0.0.1:" + Scratch.port(), output).writeIn(home);
        assertThat(expect(65, "audit -f agent.conf"))
                .contains("Source r1 does not answer")
                .contains(lines);
        assertThat(home.resolve(".millrace")).doesNotExist();
    }

    @Test
    void droppedEventsAdvanceTheEventTimeUnlessAnInterceptorSetsIt() throws Exception {
        long noon = Instant.parse("2024-03-05T12:00:00Z").toEpochMilli();
        KafkaBroker.send(
                kafka.address(),
                Stream.of("10", "20", "30")
                        .map(body -> new ProducerRecord<>(topic, 0, noon, null, body.getBytes(UTF_8))));
        Conf conf = conf(kafka.address(), HdfsCluster.shared().newFolder());
        deliver(conf, 3);
        kafka.send(topic, 1, List.of("40"));
        conf.writeIn(home);
        assertThat(succeed("audit -f agent.conf --until 2024-03-05T12:00Z"))
                .contains("0 written, 3 filtered", "Complete before");

        deliver(
                conf.add(
                        "sources",
                        "r1",
                        "interceptors=f t",
                        "interceptors.t.type=json",
                        "interceptors.t.timestamp.field=time"),
                4);
        kafka.send(topic, 1, List.of("50"));
        assertThat(expect(75, "audit -f agent.conf --until 2024-03-05T12:01Z")).contains("0 written, 4 filtered");
    }

    private AgentProcess asUser(String user, String line) throws IOException {
        List<String> command = List.of(AgentProcess.SCRIPTS.resolve("millrace").toString());
        return new AgentProcess(
                home, Map.of("HADOOP_USER_NAME", user), List.of(Components.with(command, line.split(" ", -1))));
    }

    @Test
    void aSinkThatIsRefusedItsRecordsShowsInCheckTheLogAndTop() throws Exception {
        Output output = HdfsCluster.shared().newFolder();
        output.fileSystem().mkdirs(output.path("_millrace"));
        output.fileSystem().setOwner(output.path("_millrace").getParent(), "kim", null);
        conf(kafka.address(), output).writeIn(home);

        try (AgentProcess check = asUser("kim", "check --connect -f agent.conf")) {
            assertThat(check.awaitEnd()).as(check::printed).isZero();
            assertThat(check.printed())
                    .contains(
                            "sink k1: warning: it keeps no commit records",
                            "r1 to k1: exactly once after a crash",
                            "r1 to k1: at least once after a lost machine");
        }
        try (AgentProcess agent = asUser("kim", "agent -f agent.conf")) {
            agent.untilPrinted("Sink k1 gives a weaker guarantee");
            agent.until(() -> Files.exists(ControlSocket.pathIn(
                    LocalFiles.list(home.resolve(".millrace")).get(0))));
            assertThat(succeed("top")).contains("DEGRADED: it keeps no commit records");
            assertThat(agent.printed()).containsOnlyOnce("weaker guarantee");
        }
    }

    @Test
    void theAgentWarnsOfAMisspeltTopicBeforeTheBrokersCreateIt() throws Exception {
        conf(kafka.address(), Output.local(home.resolve("out")))
                .add("sources", "r1", "kafka.topics=x" + topic)
                .writeIn(home);
        try (AgentProcess agent = AgentProcess.millrace(home, "agent", "-f", "agent.conf")) {
            agent.untilPrinted("which does not exist yet; did you mean " + topic + "?");
        }
    }

    @Test
    void anEventThatGivesNoRowIsFilteredAndDeadLettersAreCountedByReason() throws Exception {
        put(
                "rows.yml",
                "{parser: {type: jsonl, columns: [{name: n, type: long}]}, filters: [{type: row, where: n > 1}]}");
        Conf conf = conf(kafka.address(), HdfsCluster.shared().newFolder())
                .add(
                        "sinks",
                        "k1",
                        "hdfs.fileType=Parquet",
                        "records=" + home.resolve("rows.yml"),
                        "hdfs.rollInterval=1");
        kafka.send(topic, 1, List.of("{\"n\":1}", "{\"n\":2}", "", "{", "{", "7"));
        deliver(conf, 6);
        conf.writeIn(home);
        assertThat(succeed("audit -f agent.conf")).contains("1 written, 2 filtered, 3 dead-lettered");
        assertThat(succeed("dead-letters list --state-dir agent6/state"))
                .containsSubsequence(
                        "sink.k1:", "2 events: the value is not valid JSON", "1 event: the value is not a JSON object");
    }

    @Test
    void saysWhenNoSinkKeepsRecords() throws Exception {
        conf(kafka.address(), Output.local(home.resolve("out"))).writeIn(home);

        assertThat(expect(1, "audit -f agent.conf")).contains("Sink k1 keeps no commit records", "Cannot tell");
    }
}
