package dev.millrace.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.millrace.testkit.HdfsCluster;
import dev.millrace.testkit.KafkaBroker;
import dev.millrace.testkit.Output;
import java.time.Duration;
import java.util.Collections;
import org.junit.jupiter.api.Test;

class PageTroublesIT extends PageTests {
    private Conf jsonLog() {
        return new Conf()
                .tail(
                        home.resolve("app.log"),
                        "c1",
                        "interceptors=i1",
                        "interceptors.i1.type=json",
                        "interceptors.i1.headers.user=user")
                .channel("c1", "memory")
                .sink("k1", "null", "c1");
    }

    private static String waiting(int letters) {
        return "millrace_dead_letters_waiting{agent=\"a1\",kind=\"source\",name=\"r1\"} " + letters + "\n";
    }

    @Test
    void aRefusedReloadShowsUntilAGoodOne() throws Exception {
        try (AgentProcess agent = show(jsonLog())) {
            jsonLog()
                    .sink("k2", "http", "c9", "endpoint=htp://kim:s3cret@127.0.0.1:1")
                    .writeIn(home);
            expect(1, "reload");
            browser.until("#health", "Reload refused");
            assertThat(browser.text("#reload"))
                    .containsPattern("The reload at " + DATE + " was refused")
                    .containsPattern("agent.conf:\\d+: error: .*c9");
            assertThat(get("/status")).doesNotContain("s3cret");
            assertThat(get("/metrics/prometheus")).contains("millrace_config_reload_failed{agent=\"a1\"} 1\n");
            assertThat(succeed("top")).contains("was refused", "c9");
            browser.screenshot("refused-reload");

            jsonLog().writeIn(home);
            succeed("reload");
            browser.until("#health", "Healthy");
            assertThat(browser.text("#notices")).isEmpty();
            assertThat(get("/metrics/prometheus")).contains("millrace_config_reload_failed{agent=\"a1\"} 0\n");
        }
    }

    @Test
    void deadLettersAreCountedOnDiskAndThePagesCommandResendsThem() throws Exception {
        put("app.log", "a private body\n".repeat(3));
        try (AgentProcess agent = show(jsonLog())) {
            browser.until(card("source.r1"), "Dead-lettered 3");
            agent.stop();
        }
        try (AgentProcess agent = show(jsonLog())) {
            assertThat(get("/metrics/prometheus")).contains(waiting(3));
            assertThat(browser.text("#health")).isEqualTo("3 dead letters");
            assertThat(browser.text("#dead-letters")).contains("source r1 3 events: its body is not JSON");
            assertThat(get("/status")).doesNotContain("private body");
            browser.screenshot("dead-letters");
            String resend = browser.text("#dead-letters pre").replaceFirst("^millrace ", "");

            succeed(resend);
            agent.untilPrinted("Sent the dead letters");
            assertThat(get("/metrics/prometheus")).contains(waiting(3));

            new Conf()
                    .tail(home.resolve("app.log"), "c1")
                    .channel("c1", "memory")
                    .sink("k1", "null", "c1")
                    .writeIn(home);
            succeed("reload");
            succeed(resend);
            browser.until("#health", "Healthy");
            browser.until(card("sink.k1"), "Delivered 3");
            assertThat(get("/metrics/prometheus")).contains(waiting(0));
        }
    }

    @Test
    void aStuckHdfsSinkShowsWithTheKafkaLagBehindIt() throws Exception {
        KafkaBroker kafka = KafkaBroker.shared();
        String topic = kafka.newTopic(1);
        kafka.send(topic, 1, Collections.nCopies(900, "line"));
        Output output = HdfsCluster.shared().newFolder();
        output.fileSystem().create(output.path("blocked")).close();
        Conf conf = new Conf()
                .source(
                        "r1",
                        "org.apache.flume.source.kafka.KafkaSource",
                        "c1",
                        "kafka.bootstrap.servers=" + kafka.address(),
                        "kafka.topics=" + topic,
                        "kafka.consumer.group.id=" + topic,
                        "kafka.consumer.auto.offset.reset=earliest",
                        "batchSize=50")
                .channel("c1", "memory")
                .files("k1", output, "c1", "hdfs.path=" + output.uri() + "/blocked/%Y%m%d", "hdfs.successDelay=60");
        try (AgentProcess agent = show(conf)) {
            browser.until("#health", "Stuck: k1");
            browser.until(card("sink.k1"), "No events yet", "Delivered 0", "blocked");
            browser.until(card("channel.c1"), "Oldest event");
            // The lag counts all that the channel has no room for, whether the source has fetched it or not.
            browser.until(card("source.r1"), "Received 900");
            kafka.send(topic, 1, Collections.nCopies(50, "line"));
            await().atMost(Duration.ofSeconds(60)).pollInSameThread().untilAsserted(() -> {
                int held = Integer.parseInt(browser.text(card("channel.c1") + " dd"));
                assertThat(browser.text(card("source.r1"))).endsWith("Kafka lag " + (950 - held));
            });
            browser.screenshot("stuck-hdfs");

            output.fileSystem().delete(output.path("blocked"), false);
            browser.until(card("sink.k1"), "Delivered 950", "Last error, at ", "Watermark");
            assertThat(browser.text(card("sink.k1")))
                    .containsPattern("Watermark " + DATE)
                    .containsPattern("Last error, at " + DATE);
            browser.until(card("source.r1"), "Kafka lag 0");
            browser.until("#health", "Healthy");
        }
    }

    @Test
    void aFullDiskShowsUntilThereIsRoom() throws Exception {
        try (SmallDisk disk = SmallDisk.mountAt(home.resolve("disk"));
                AgentProcess agent = show(new Conf()
                        .tail(home.resolve("app.log"), "c1")
                        .channel("c1", "memory")
                        .files("k1", Output.local(disk.path().resolve("out")), "c1"))) {
            put("disk/other", "The filler alone would just fit.");
            disk.fill();
            put("app.log", "line\n");
            browser.until("#health", "Stuck: k1");
            browser.until(card("sink.k1"), "No space left", disk.path().toString());
            browser.screenshot("full-disk");
            disk.free();
            browser.until("#health", "Healthy");
            browser.until(card("sink.k1"), "Delivered 1");
        }
    }
}
