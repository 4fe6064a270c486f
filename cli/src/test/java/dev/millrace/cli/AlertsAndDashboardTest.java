package dev.millrace.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.ObjectMapper;
import dev.millrace.agent.Agent;
import dev.millrace.agent.monitor.HttpMonitor;
import dev.millrace.testkit.Components;
import dev.millrace.testkit.Events;
import dev.millrace.testkit.Installed;
import dev.millrace.testkit.KafkaBroker;
import dev.millrace.testkit.Scratch;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;

/** Checks the shipped alert rules and dashboard with Prometheus's own tool, and against a running agent. */
class AlertsAndDashboardTest extends InProcessAgents {
    private static final Path RULES = Path.of("../conf/prometheus-alerts.yml");
    private static final Path DASHBOARD = Path.of("../conf/grafana-dashboard.json");
    private static final Path MANUAL = Path.of("../docs/monitoring.md");

    private static void promtool(String input, String... arguments) throws Exception {
        Process process = new ProcessBuilder(
                        Components.with(List.of(Installed.require("promtool").toString()), arguments))
                .redirectErrorStream(true)
                .start();
        try (OutputStream in = process.getOutputStream()) {
            in.write(input.getBytes(UTF_8));
        }
        String printed = new String(process.getInputStream().readAllBytes(), UTF_8);
        assertThat(process.waitFor()).as(printed).isZero();
    }

    private static List<String> find(String regex, String text) {
        return Pattern.compile(regex)
                .matcher(text)
                .results()
                .map(match -> match.group(1))
                .distinct()
                .toList();
    }

    @Test
    void theRulesAreValidAndFireWhenTheyShould() throws Exception {
        promtool("", "check", "rules", "--lint-fatal", RULES.toString());
        promtool("", "test", "rules", "src/test/resources/monitoring/alerts-test.yml");
    }

    @Test
    void theManualListsEveryAlert() throws IOException {
        assertThat(find("`(Millrace[A-Z]\\w+)`", Files.readString(MANUAL)))
                .containsExactlyInAnyOrderElementsOf(find("alert: (\\w+)", Files.readString(RULES)));
    }

    @Test
    void everyQueryOfTheDashboardIsValid() throws Exception {
        List<String> queries = new ObjectMapper().readTree(DASHBOARD.toFile()).findValuesAsText("expr");
        assertThat(queries).isNotEmpty();
        String rules = queries.stream()
                .map(query -> "  - record: panel\n    expr: '" + query.replace("$__rate_interval", "1m") + "'\n")
                .collect(Collectors.joining("", "groups:\n- name: dashboard\n  rules:\n", ""));
        promtool(
                "",
                "check",
                "rules",
                "--lint=none",
                Files.writeString(folder.resolve("queries.yml"), rules).toString());
    }

    @Test
    void aRunningAgentServesValidMetricsAndAllThatAreNamed() throws Exception {
        List<String> named = find(
                "\\b(millrace_\\w+)", Files.readString(RULES) + Files.readString(DASHBOARD) + Files.readString(MANUAL));
        KafkaBroker kafka = KafkaBroker.shared();
        String topic = kafka.newTopic(1);
        int port = Scratch.port();
        Conf conf = new Conf()
                .tail(log(Events.numbers(0, 1000)), "c1", "interceptors=i1", "interceptors.i1.type=timestamp")
                .source(
                        "r2",
                        "org.apache.flume.source.kafka.KafkaSource",
                        "c2",
                        "kafka.bootstrap.servers=" + kafka.address(),
                        "kafka.topics=" + topic,
                        "kafka.consumer.group.id=" + topic)
                .channel("c1", "file", "dataDirs=" + folder.resolve("1"), "checkpointDir=" + folder.resolve("1"))
                .channel("c2", "memory")
                .files(
                        "k1",
                        output("out"),
                        "c1",
                        "hdfs.path=" + output("out").uri() + "/%Y-%m-%d",
                        "hdfs.successDelay=60")
                .sink("k2", "null", "c2")
                .sink("k3", "null", "c2")
                .add("sinkgroups", "g1", "sinks=k2 k3", "processor.type=failover");
        try (Agent agent = start(conf);
                HttpMonitor monitor = new HttpMonitor(new InetSocketAddress(InetAddress.getLoopbackAddress(), port))) {
            monitor.start(agent);
            await().atMost(Duration.ofSeconds(30))
                    .untilAsserted(() -> assertThat(named)
                            .filteredOn(Predicate.not(find("(?m)^(millrace_\\w+)", scrape(port))::contains))
                            .isEmpty());
            promtool(scrape(port), "check", "metrics");
        }
    }

    private static String scrape(int port) throws IOException {
        try (InputStream in = URI.create("http://127.0.0.1:" + port + "/metrics/prometheus")
                .toURL()
                .openStream()) {
            return new String(in.readAllBytes(), UTF_8);
        }
    }
}
