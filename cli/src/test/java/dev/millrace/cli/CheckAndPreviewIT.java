package dev.millrace.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.millrace.testkit.HdfsCluster;
import dev.millrace.testkit.KafkaBroker;
import dev.millrace.testkit.Output;
import dev.millrace.testkit.Scratch;
import java.util.List;
import org.junit.jupiter.api.Test;

class CheckAndPreviewIT extends Commands {
    @Test
    void checkShowsEachProblemsLineButNoSecret() throws Exception {
        new Conf()
                .source("r1", "http", "c1", "port=many", "keystore-pasword=s3cret")
                .channel("c1", "memory")
                .writeIn(home);
        assertThat(expect(1, "check -f agent.conf"))
                .contains(
                        "3 | a1.sources.r1.port = many",
                        "4 | a1.sources.r1.keystore-pasword = ...",
                        "did you mean keystore-password?")
                .endsWith("1 error\n")
                .doesNotContain("s3cret");
    }

    @Test
    void checkAndPreviewReadKafkaAndHdfsAndChangeNothing() throws Exception {
        KafkaBroker kafka = KafkaBroker.shared();
        String topic = kafka.newTopic(1);
        kafka.send(topic, 1, List.of("{\"dc\":\"seoul\",\"t\":1709622489}", "broken"));
        Output output = HdfsCluster.shared().newFolder();
        put("in/app.log", "tailed\n");
        put("spool/file", "spooled\n");
        new Conf()
                .source(
                        "kafka",
                        "kafka",
                        "c1",
                        "kafka.bootstrap.servers=" + kafka.address(),
                        "kafka.topics=" + topic,
                        "kafka.consumer.group.id=" + topic,
                        "interceptors=j",
                        "interceptors.j.type=json",
                        "interceptors.j.headers.dc=dc",
                        "interceptors.j.timestamp.field=t")
                .tail(home.resolve("in/app.log"), "c1")
                .source("spool", "spooldir", "c1", "spoolDir=spool")
                .source("seq", "seq", "c1")
                .channel("c1", "memory")
                .sink("k1", "hdfs", "c1", "hdfs.path=" + output.uri() + "/%Y-%m/%{dc}")
                .sink("k2", "avro", "c1", "hostname=127.0.0.1", "port=" + Scratch.port())
                .writeIn(home);

        assertThat(expect(1, "check --connect -f agent.conf"))
                .contains(
                        "kafka to k1: at least once after a crash, since an event may also reach k2",
                        "kafka to k2: at least once after a crash, since the sink cannot take back",
                        "seq to k1: may lose events",
                        "advice for k1: hdfs.rollCount = 10",
                        "source kafka: the brokers answer",
                        "sink k1: can write",
                        "sink k2: error: cannot connect");
        assertThat(succeed("preview -f agent.conf -n a1"))
                .contains(
                        "dc=seoul",
                        output.uri() + "/2024-03/seoul/FlumeData.",
                        "a dead letter: its body is not JSON",
                        "} tailed",
                        "} spooled");

        assertThat(kafka.committed(topic)).isZero();
        assertThat(output.names()).isEmpty();
        assertThat(home.resolve("in").toFile().list()).containsExactly("app.log");
        assertThat(home.resolve("spool/file")).exists();
        assertThat(home.resolve(".millrace")).doesNotExist();
    }
}
