package dev.millrace.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.millrace.testkit.Components;
import dev.millrace.testkit.Scratch;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import org.junit.jupiter.api.Test;

class PageIT extends PageTests {
    private static final String LONG_NAME = "clickstream_" + "of_the_european_storefront_".repeat(3) + "archive";

    /** Lists the cards that spill their content, leave the window or overlap, and the page if it scrolls sideways. */
    private static final String LAYOUT_FAULTS = """
        (() => {
          const cards = [...document.querySelectorAll('article')];
          const box = card => card.getBoundingClientRect();
          const overlap = (a, b) => a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;
          const faulty = cards.filter(card => card.scrollWidth > card.clientWidth || box(card).right > innerWidth
              || box(card).width < 300 || cards.some(other => other !== card && overlap(box(card), box(other))));
          return faulty.map(card => card.id).join() + (document.documentElement.scrollWidth > innerWidth ? 'page' : '');
        })()""";

    private void append(String log, String line, int times) throws IOException {
        Files.write(
                home.resolve(log + ".log"),
                Collections.nCopies(times, line),
                StandardOpenOption.CREATE,
                StandardOpenOption.APPEND);
    }

    private Conf tail(Conf conf, String name, String channels, String... settings) {
        Path log = home.resolve(name + ".log");
        return conf.source(
                name,
                "taildir",
                channels,
                Components.with(
                        List.of("filegroups=g", "filegroups.g=" + log, "positionFile=" + log + "-positions"),
                        settings));
    }

    private Conf plainFlow(Conf conf, String name) {
        return tail(conf, name, name).channel(name, "memory").sink(name, "null", name);
    }

    /** The first flow fans out to a failover group, a load-balancing group and a sink that is stuck. */
    private Conf twelveFlows() throws IOException {
        Conf conf = tail(new Conf(), "api", "orders search alerts")
                .channel("orders", "memory")
                .channel("search", "memory")
                .channel("alerts", "memory")
                .sink("pager", "http", "alerts", "endpoint=http://127.0.0.1:" + Scratch.port())
                .sink("primary", "null", "orders")
                .sink("spare", "null", "orders")
                .add(
                        "sinkgroups",
                        "g1",
                        "sinks=primary spare",
                        "processor.type=failover",
                        "processor.priority.primary=9")
                .sink("left", "null", "search")
                .sink("right", "null", "search")
                .add("sinkgroups", "g2", "sinks=left right", "processor.type=load_balance");
        append("api", "a private body", 5);
        plainFlow(conf, LONG_NAME);
        for (int i = 3; i <= 12; i++) {
            plainFlow(conf, "app" + i);
            append("app" + i, "line", 1234);
        }
        return conf;
    }

    private static String isInView(String selector) throws Exception {
        return browser.run("(box => box.top >= 0 && box.bottom <= innerHeight)(document.querySelector(`" + selector
                + "`).getBoundingClientRect())");
    }

    @Test
    void twelveFlowsAreReadableAtBothSizesAndTroubleStaysInView() throws Exception {
        try (AgentProcess agent = show(twelveFlows())) {
            browser.until("#health", "Stuck: pager");
            browser.until(card("sink.app12"), "Delivered 1.2K");
            browser.until(card("sink.spare"), "Standing by");
            assertThat(browser.run("document.title")).isEqualTo("Stuck: pager - a1 - Millrace");
            assertThat(browser.run("document.querySelectorAll('.flow').length")).isEqualTo("12");
            assertThat(browser.run("document.querySelectorAll('#arrows path').length"))
                    .isEqualTo("30");
            assertThat(browser.text(".group:has(" + card("sink.spare") + ")")).startsWith("Failover group g1 primary");
            assertThat(browser.text(".group:has(" + card("sink.right") + ")"))
                    .startsWith("Load-balancing group g2 left");
            assertThat(browser.text(card("sink.primary"))).doesNotContain("Standing by");
            assertThat(browser.text(card("sink.pager"))).containsPattern("Stuck: .* the last at " + DATE);
            assertThat(browser.run("document.querySelector(`" + card("sink.app12") + " dl div`).title"))
                    .isEqualTo("Delivered: 1,234");
            assertThat(browser.run(LAYOUT_FAULTS)).isEmpty();
            assertThat(succeed("top")).containsPattern("sink +spare .* standing by");
            browser.screenshot("twelve-flows-desktop");

            browser.resize(375, 667);
            assertThat(browser.text(card("sink.pager"))).contains("http sink from alerts");
            assertThat(browser.run(LAYOUT_FAULTS)).isEmpty();
            browser.screenshot("twelve-flows-phone");
            assertThat(isInView(card("sink.pager"))).isEqualTo("false");
            browser.run("document.querySelector('#health a').click()");
            assertThat(isInView(card("sink.pager"))).isEqualTo("true");

            browser.run("scrollTo(0, document.body.scrollHeight)");
            agent.close();
            browser.until("#health", "No answer");
            assertThat(browser.text("#health")).matches("No answer from the agent since " + DATE);
            assertThat(browser.run("document.title")).startsWith("No answer");
            assertThat(isInView("#health")).isEqualTo("true");
        }
    }

    @Test
    void aSelectionHoldsOnlyItsOwnCard() throws Exception {
        append("app", "line", 1);
        try (AgentProcess agent = show(plainFlow(new Conf(), "app"))) {
            browser.until(card("source.app"), "Received 1 ");
            browser.run("getSelection().selectAllChildren(document.querySelector(`" + card("source.app") + " dd`))");
            append("app", "line", 6);
            browser.until(card("sink.app"), "Delivered 7");
            assertThat(browser.run("getSelection().toString()")).isEqualTo("1");
            browser.run("getSelection().removeAllRanges()");
            browser.until(card("source.app"), "Received 7");
            assertThat(browser.text("#health")).isEqualTo("Healthy");
        }
    }

    /** Draws a card whose rate was each of these in turn, at steps of two seconds. */
    private static String paceAfter(String rates) throws Exception {
        return browser.run("""
        import('./card.js').then(({card}) => {
          const idle = steps => Array(steps).fill(0);
          return card({kind: 'sink', channels: [], events: 9, rates: [RATES]}, 2000).querySelector('.rate').textContent;
        })""".replace("RATES", rates));
    }

    @Test
    void aSlowFlowDoesNotReadAsZero() throws Exception {
        try (AgentProcess agent = show(plainFlow(new Conf(), "app"))) {
            assertThat(browser.text(card("sink.app"))).contains("No events yet");
            assertThat(paceAfter("0.5, ...idle(14), 0.5, ...idle(10)")).isEqualTo("2 events/min");
            assertThat(paceAfter("0.5, 0, 0.5, 0, 0.5")).isEqualTo("18 events/min");
            assertThat(paceAfter("1500, ...idle(14), 1500")).isEqualTo("100 events/s");
            assertThat(paceAfter("9000, 9000, ...idle(20)")).isEqualTo("No events for 40 s");
        }
    }

    @Test
    void everyEventIsAccountedFor() throws Exception {
        append("app", "debug", 3);
        append("app", "other", 5);
        append("app", "order", 20);
        Conf conf = tail(
                        new Conf(),
                        "app",
                        "orders copy",
                        "interceptors=drop kind",
                        "interceptors.drop.type=regex_filter",
                        "interceptors.drop.regex=debug",
                        "interceptors.drop.excludeEvents=true",
                        "interceptors.kind.type=regex_extractor",
                        "interceptors.kind.regex=(.+)",
                        "interceptors.kind.serializers=s",
                        "interceptors.kind.serializers.s.name=kind",
                        "selector.type=multiplexing",
                        "selector.header=kind",
                        "selector.mapping.order=orders",
                        "selector.optional.order=copy")
                .channel("orders", "memory")
                .channel("copy", "memory", "capacity=10", "transactionCapacity=10")
                .sink("k1", "null", "orders");
        try (AgentProcess agent = show(conf)) {
            browser.until(card("sink.k1"), "Delivered 20", "Last commit took");
            browser.until(card("source.app"), "Received 28", "Filtered 3", "No route 5");
            await().atMost(Duration.ofSeconds(60)).pollInSameThread().untilAsserted(() -> {
                append("app", "order", 1);
                assertThat(browser.text(card("source.app"))).contains("Optional channel skipped");
            });
            browser.until(card("channel.copy"), "Oldest event");
            browser.screenshot("accounting");
            assertThat(browser.run("""
        import('./card.js').then(({card}) =>
          card({kind: 'source', channels: [], rates: [], EventLostCount: 4}).querySelector('dl div').title)""")).isEqualTo("Lost outside: 4");
        }
    }

    @Test
    void eventsThatAwaitACommitDoNotFillTheChannel() throws Exception {
        put("records.yml", "parser: {type: jsonl, columns: [{name: id, type: long}]}");
        append("app", "{\"id\":1}", 500);
        Conf conf = tail(new Conf(), "app", "c1")
                .channel("c1", "memory", "capacity=100")
                .sink(
                        "k1",
                        "hdfs",
                        "c1",
                        "hdfs.path=" + home.resolve("out").toUri(),
                        "hdfs.fileType=Parquet",
                        "records=records.yml");
        try (AgentProcess agent = show(conf)) {
            browser.until(card("sink.k1"), "Writing", "Delivered 0", "Awaiting commit 500");
            browser.until(card("channel.c1"), "Holds 500 Capacity 100 Used 0");
            assertThat(browser.run("document.querySelector('.fill rect').getAttribute('width')"))
                    .isEqualTo("0%");
            assertThat(browser.run("document.querySelector('#arrows path:last-child').getAttribute('class')"))
                    .isEqualTo("busy");
            assertThat(get("/metrics")).contains("\"ChannelFillPercentage\":\"0.0\"");
            assertThat(succeed("top")).contains("0 of 100", "500 to commit");
        }
    }
}
