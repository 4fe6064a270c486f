package dev.millrace.cli;

import dev.millrace.api.Threads;
import java.util.stream.Stream;
import org.apache.logging.log4j.Level;
import org.apache.logging.log4j.core.config.Configurator;
import org.jspecify.annotations.Nullable;

/** Chooses the log's settings. It must run before the first logger is made. */
final class Logging {
    private static final String CONFIG = "log4j2.configurationFile";

    /** This logger reports an error whenever the Kafka reader ends a poll early to stay within its memory. */
    private static final String KAFKA_FETCHES = "org.apache.kafka.clients.consumer.internals.CompletedFetch";

    private static @Nullable Thread setUp;

    private Logging() {}

    /** The user's own log4j2 file wins, unless the tutorials' {@code -Dflume.root.logger=LEVEL,console} is given. */
    static void configure() {
        System.setProperty("log4j2.shutdownHookEnabled", "false"); // The agent logs while it stops.
        String[] tutorial = System.getProperty("flume.root.logger", "").split(",", 2);
        boolean console = tutorial.length == 2 && tutorial[1].contains("console");
        if (console) {
            System.setProperty(
                    "millrace.log.level", Level.toLevel(tutorial[0], Level.INFO).name());
        }
        boolean named = System.getProperty(CONFIG) != null || System.getProperty("log4j.configurationFile") != null;
        boolean found =
                Stream.of("xml", "properties").anyMatch(kind -> Logging.class.getResource("/log4j2." + kind) != null);
        if (!named && (console || !found)) {
            System.setProperty(CONFIG, "classpath:millrace-log4j2.xml");
        }
    }

    /** Sets the log up on another core, while the command line is read. */
    static void startEarly() {
        Thread thread = Threads.daemon("log set-up", () -> Configurator.setLevel(KAFKA_FETCHES, Level.OFF));
        setUp = thread;
        thread.start();
    }

    /** Waits for {@link #startEarly}. Until that has ended, Log4j drops everything below an error. */
    static void awaitSetUp() throws InterruptedException {
        if (setUp != null) {
            setUp.join();
        }
    }
}
