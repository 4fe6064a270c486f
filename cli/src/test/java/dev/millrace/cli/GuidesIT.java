package dev.millrace.cli;

import static dev.millrace.cli.Markdown.CHECKOUT;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.millrace.storage.LocalFiles;
import dev.millrace.testkit.Database;
import dev.millrace.testkit.Installed;
import dev.millrace.testkit.Scratch;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Follows the README and each guide as a reader would, in a copy of the checkout and with free ports.
 *
 * <p>Every command of an {@code sh} block must succeed. A {@code console} block only looks at results: each command after a {@code $}
 * is repeated until it prints the lines below it, in which {@code ...} stands for any text. Other blocks are not run.
 */
class GuidesIT {
    private static final String KAFKA_PORT = String.valueOf(Scratch.port());
    private static final String HDFS_PORT = String.valueOf(Scratch.port());
    private static final Map<String, String> PORTS =
            Map.of("SANDBOX_KAFKA_PORT", KAFKA_PORT, "SANDBOX_HDFS_PORT", HDFS_PORT);

    /** All pages share one sandbox, and this test is itself part of {@code mvn verify}. */
    private static final List<String> ALREADY_RUNNING = List.of("scripts/sandbox\n", "mvn verify\n");

    @TempDir
    static Path copy;

    private static AgentProcess sandbox;

    @TempDir
    Path home;

    @BeforeAll
    static void copyTheCheckoutAndStartTheSandbox() throws IOException {
        for (String file : List.of(
                "scripts/agent",
                "scripts/millrace",
                "scripts/sandbox",
                "scripts/jvm.options",
                "conf/sample/access.log")) {
            Files.copy(CHECKOUT.resolve(file), inCopy(file), StandardCopyOption.COPY_ATTRIBUTES);
        }
        for (String config : List.of("conf/agent.conf", "conf/kafka-to-hdfs.conf")) {
            Files.writeString(inCopy(config), withFreePorts(Files.readString(CHECKOUT.resolve(config))));
        }
        for (String built : List.of("cli/target", "plugins/target", "testkit/target")) {
            Files.createSymbolicLink(inCopy(built), CHECKOUT.resolve(built));
        }
        sandbox = new AgentProcess(
                copy, PORTS, List.of(copy.resolve("scripts/sandbox").toString()));
        sandbox.untilPrinted("Kafka is at");
    }

    @AfterAll
    static void stopTheSandbox() throws InterruptedException {
        try (AgentProcess stopping = sandbox) {
            stopping.terminate();
            stopping.awaitEnd();
        }
    }

    static Stream<Path> pages() throws IOException {
        return Stream.concat(
                        Stream.of(CHECKOUT.resolve("README.md")),
                        LocalFiles.list(CHECKOUT.resolve("docs/guides")).stream())
                .map(CHECKOUT::relativize);
    }

    @ParameterizedTest
    @MethodSource("pages")
    void theCommandsGiveWhatThePageShows(Path file) throws Exception {
        String text = withFreePorts(Files.readString(CHECKOUT.resolve(file)));
        List<Markdown.CodeBlock> blocks = new Markdown(withPrograms(text)).codeBlocks();
        assertThat(blocks).extracting(Markdown.CodeBlock::language).contains("sh", "console");
        try (Terminal terminal = new Terminal(copy, home, environment())) {
            for (Markdown.CodeBlock block : blocks) {
                if (block.language().equals("sh") && !ALREADY_RUNNING.contains(block.code())) {
                    run(terminal, block.code());
                } else if (block.language().equals("console")) {
                    Pattern.compile("(?m)^\\$ (.*)\\n((?:(?!\\$ ).*\\n)*)")
                            .matcher(block.code())
                            .results()
                            .forEach(shown -> expect(terminal, shown.group(1), shown.group(2)));
                }
            }
        }
    }

    private static void run(Terminal terminal, String commands) throws IOException {
        // A reader gives an agent that runs in the foreground a terminal of its own.
        Terminal.Result result = terminal.run(commands.replaceAll("(?m)^scripts/agent .*$", "$0 &"));
        assertThat(result.status()).as("%s%s", commands, result.printed()).isZero();
    }

    private static void expect(Terminal terminal, String command, String shown) {
        Pattern expected = Pattern.compile(
                Stream.of(shown.split("\\.\\.\\.", -1)).map(Pattern::quote).collect(joining(".*")), Pattern.DOTALL);
        await().atMost(Duration.ofSeconds(90))
                .pollDelay(Duration.ZERO)
                .pollInterval(Duration.ofSeconds(1))
                .untilAsserted(() -> {
                    Terminal.Result result = terminal.run(command);
                    assertThat(result.printed()).as(command).matches(expected);
                    assertThat(result.status()).as(command).isZero();
                });
    }

    private Map<String, String> environment() {
        return Map.of(
                "PATH",
                System.getenv("PATH") + ":/usr/sbin",
                "HOME",
                home.toString(),
                "TMPDIR",
                home.toString(),
                "JAVA_HOME",
                System.getProperty("java.home"),
                "JAVA_OPTS",
                "-Duser.home=" + home + " -XX:TieredStopAtLevel=1",
                "SANDBOX_KAFKA_PORT",
                KAFKA_PORT,
                "SANDBOX_HDFS_PORT",
                HDFS_PORT);
    }

    /** Requires the programs that a page uses, and points the page at a PostgreSQL of the tests if it needs one. */
    private static String withPrograms(String page) throws SQLException {
        if (page.contains("\nlogrotate ")) {
            Installed.require("logrotate", Path.of("/usr/sbin"));
        }
        if (!page.contains("\npsql ")) {
            return page;
        }
        Installed.require("psql");
        assertThat(page).contains("PGPORT=5432");
        return page.replace(
                "PGPORT=5432", "PGPORT=" + Database.POSTGRESQL.fresh().port());
    }

    private static String withFreePorts(String text) {
        return text.replace(":19092", ":" + KAFKA_PORT).replace(":18020", ":" + HDFS_PORT);
    }

    private static Path inCopy(String file) throws IOException {
        Files.createDirectories(copy.resolve(file).getParent());
        return copy.resolve(file);
    }
}
