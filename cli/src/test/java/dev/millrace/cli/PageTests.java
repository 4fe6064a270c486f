package dev.millrace.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.millrace.testkit.Scratch;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.nio.file.Path;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.io.TempDir;

/** The base of tests that look at a real agent's page in a browser. */
abstract class PageTests extends Commands {
    static final String DATE = "\\d{4}-\\d\\d-\\d\\d \\d\\d:\\d\\d:\\d\\d";
    static Browser browser;

    final int port = Scratch.port();

    @BeforeAll
    static void startBrowser(@TempDir Path profile) throws Exception {
        browser = new Browser(profile);
    }

    @AfterAll
    static void closeBrowser() {
        if (browser != null) {
            browser.close();
        }
    }

    /** Starts an agent, and opens its page. */
    AgentProcess show(Conf conf) throws Exception {
        AgentProcess agent = AgentProcess.start(home, conf, "--monitor", Integer.toString(port), "--no-reload-conf");
        try {
            agent.untilPrinted("The monitor is at");
            browser.open(port);
            return agent;
        } catch (Exception | AssertionError e) {
            agent.close();
            throw e;
        }
    }

    /** Returns the selector of a card, whose id is as in {@code sink.k1}. */
    static String card(String id) {
        return "[id='" + id + "']";
    }

    String get(String path) throws IOException {
        try (InputStream in =
                URI.create("http://127.0.0.1:" + port + path).toURL().openStream()) {
            return new String(in.readAllBytes(), UTF_8);
        }
    }
}
