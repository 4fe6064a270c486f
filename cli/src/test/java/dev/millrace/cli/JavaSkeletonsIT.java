package dev.millrace.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.millrace.testkit.Installed;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class JavaSkeletonsIT extends Commands {
    @Test
    void allSixBuildAgainstTheApiJarAloneAndLoad() throws Exception {
        String[] categories = {"input", "filter", "output", "interceptor", "source", "sink"};
        skeletons("java", categories);
        for (String category : categories) {
            assertThat(home.resolve("millrace-" + category + "-mine/pom.xml"))
                    .content()
                    .containsOnlyOnce("<dependency>")
                    .contains("/millrace-api.jar");
        }
        put(
                "pom.xml",
                Stream.of(categories)
                        .map(category -> "<module>millrace-" + category + "-mine</module>")
                        .collect(Collectors.joining(
                                "",
                                "<project><modelVersion>4.0.0</modelVersion><groupId>t</groupId><artifactId>t</artifactId><version>1</version><packaging>pom</packaging><modules>",
                                "</modules></project>")));
        Process maven = new ProcessBuilder(Installed.require("mvn").toString(), "-B", "-q", "package")
                .directory(home.toFile())
                .redirectErrorStream(true)
                .start();
        String printed = new String(maven.getInputStream().readAllBytes(), UTF_8);
        assertThat(maven.waitFor()).as(printed).isZero();
        String jars = Stream.of(categories)
                .map(category -> "millrace-" + category + "-mine/target")
                .collect(Collectors.joining(":"));

        put("config.yml", "in: {type: mine}\nfilters: [{type: mine, value: v}]\nout: {type: mine}");
        assertThat(succeed("run config.yml --plugins-path " + jars)).startsWith("[1, v]\n[2, v]\n");
        try (AgentProcess agent = AgentProcess.start(
                home,
                new Conf()
                        .source("r1", "mine", "c1", "interceptors=i1", "interceptors.i1.type=mine")
                        .channel("c1", "memory")
                        .sink("k1", "mine", "c1"),
                "--plugins-path",
                jars)) {
            agent.untilPrinted("{length=5} hello");
        }
    }
}
