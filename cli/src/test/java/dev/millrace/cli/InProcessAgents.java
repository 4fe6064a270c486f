package dev.millrace.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.millrace.agent.Agent;
import dev.millrace.agent.config.ConfigLoader;
import dev.millrace.agent.config.Topology;
import dev.millrace.agent.monitor.Status;
import dev.millrace.api.Scheduler;
import dev.millrace.api.config.Problems;
import dev.millrace.api.config.Registry;
import dev.millrace.testkit.Output;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.io.TempDir;

/** The base of tests that run whole agents in the test's JVM. */
abstract class InProcessAgents {
    @TempDir
    Path folder;

    Agent start(Conf conf) throws Exception {
        return start(conf, folder);
    }

    static Agent start(Conf conf, Path home) throws Exception {
        return start(conf, home, Scheduler.system());
    }

    static Agent start(Conf conf, Path home, Scheduler scheduler) throws Exception {
        Problems problems = new Problems();
        Optional<Topology> topology = ConfigLoader.load(List.of(conf.writeIn(home)), "a1", Registry.load(), problems);
        assertThat(problems.all()).isEmpty();
        return Agent.start(topology.orElseThrow(), Registry.load(), home.resolve("state"), scheduler);
    }

    Output output(String name) throws IOException {
        return Output.local(folder.resolve(name));
    }

    /** An output that cannot be written until the file of that name is deleted. */
    Output blocked(String name) throws IOException {
        Files.createFile(folder.resolve(name));
        return output(name + "/out");
    }

    Path log(List<String> lines) throws IOException {
        return Files.write(folder.resolve("app.log"), lines, StandardOpenOption.CREATE, StandardOpenOption.APPEND);
    }

    static void awaitCount(Agent agent, String counter, long count) {
        await(counter)
                .atMost(Duration.ofSeconds(60))
                .pollInterval(Duration.ofMillis(20))
                .until(() -> count(agent, counter) >= count);
    }

    /** Reads a counter by the name that users see, such as {@code SINK.k1.EventWriteFail}. */
    static long count(Agent agent, String counter) {
        return Status.of(agent).parts().stream()
                .flatMap(part -> part.metrics().entrySet().stream()
                        .filter(value -> counter.equals(
                                part.id().inMetrics() + "." + value.getKey().name())))
                .mapToLong(Map.Entry::getValue)
                .sum();
    }
}
