package dev.millrace.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.millrace.testkit.Components;
import dev.millrace.testkit.Output;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PluginsIT {
    private static final Path PLUGINS = Path.of("../plugins/target").toAbsolutePath();

    @TempDir
    Path home;

    private static void tool(String name, String... arguments) {
        assertThat(java.util.spi.ToolProvider.findFirst(name).orElseThrow().run(System.out, System.err, arguments))
                .isZero();
    }

    private List<String> deliver(List<String> interceptor, String... options) throws Exception {
        Output output = Output.local(home.resolve("out"));
        Conf conf = new Conf()
                .tail(
                        Files.writeString(home.resolve("app.log"), "one\nmail kim@example.org\n"),
                        "c1",
                        Components.with(interceptor, "interceptors=i1"))
                .channel("c1", "memory")
                .files("k1", output, "c1");
        try (AgentProcess agent = AgentProcess.start(home, conf, options)) {
            agent.until(() -> output.bytes() > 0);
            agent.stop();
        }
        return output.finishedLines();
    }

    @ParameterizedTest
    @CsvSource({"--plugins-path, plugins.d", "--classpath, plugins.d/mine/lib/*"})
    void anInterceptorCompiledAgainstFlumeRuns(String option, String path) throws Exception {
        Path jar = Files.createDirectories(home.resolve("plugins.d/mine/lib")).resolve("mine.jar");
        tool("jar", "cf", jar.toString(), "-C", PLUGINS.resolve("test-classes").toString(), "dev/millrace/samples");
        assertThat(deliver(List.of("interceptors.i1.type=dev.millrace.samples.Shouting$Builder"), option, path))
                .containsExactly("ONE", "MAIL KIM@EXAMPLE.ORG");
    }

    /** The jar holds the manual's Mask and the agent's three skeletons, compiled against 0.1. Never build it anew. */
    @Test
    void pluginsCompiledAgainstTheFirstReleaseRun() throws Exception {
        Files.copy(
                Path.of("src/test/resources/fixtures/plugins-0.1.jar"),
                Files.createDirectories(home.resolve("plugins.d/old/lib")).resolve("old.jar"));
        Conf conf = new Conf()
                .source("r2", "mine", "c1", "interceptors=i1", "interceptors.i1.type=mine")
                .tail(
                        Files.writeString(home.resolve("app.log"), "mail kim@example.org\n"),
                        "c1",
                        "interceptors=i1",
                        "interceptors.i1.type=mask")
                .channel("c1", "memory")
                .sink("k1", "mine", "c1");
        try (AgentProcess agent = AgentProcess.start(home, conf, "--plugins-path", "plugins.d")) {
            agent.untilPrinted("{length=5} hello");
            agent.untilPrinted("mail ***");
        }
    }

    @Test
    void theManualsNativePluginBuildsAndRuns() throws Exception {
        Matcher example =
                Pattern.compile("(?s)```java\n(.*?)```").matcher(Files.readString(Path.of("../docs/plugins.md")));
        assertThat(example.find()).isTrue();
        Path source = Files.writeString(home.resolve("Mask.java"), example.group(1));
        Path classes = home.resolve("classes");
        tool("javac", "-cp", "target/lib/millrace-api.jar", "-d", classes.toString(), source.toString());
        Files.writeString(
                Files.createDirectories(classes.resolve("META-INF/services")).resolve("dev.millrace.api.config.Plugin"),
                "example.Mask\n");
        tool(
                "jar",
                "cf",
                Files.createDirectories(home.resolve("plugins.d/mask/lib"))
                        .resolve("mask.jar")
                        .toString(),
                "-C",
                classes.toString(),
                ".");
        assertThat(deliver(
                        List.of("interceptors.i1.type=mask", "interceptors.i1.with=hidden"),
                        "--plugins-path",
                        "plugins.d"))
                .containsExactly("one", "mail hidden");
    }
}
