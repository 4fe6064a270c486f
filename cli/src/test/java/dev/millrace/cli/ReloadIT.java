package dev.millrace.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.millrace.testkit.Events;
import dev.millrace.testkit.Output;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ReloadIT {
    @TempDir
    Path home;

    private Conf conf(int round) throws IOException {
        return new Conf()
                .tail(home.resolve("app.log"), "c1")
                .channel("c1", "memory", "capacity=" + (1000 + round))
                .files("k" + round % 3, Output.local(home.resolve("out")), "c1")
                .source("other", "seq", "c2", "totalEvents=3")
                .channel("c2", "file")
                .files("steady", Output.local(home.resolve("steady")), "c2");
    }

    private static long count(String text, String part) {
        return text.lines().filter(line -> line.contains(part)).count();
    }

    @Test
    void twentyReloadsUnderLoadSomeBrokenGiveEachLineOnce() throws Exception {
        AtomicBoolean feeding = new AtomicBoolean(true);
        AtomicInteger sent = new AtomicInteger();
        FutureTask<Boolean> feeder = new FutureTask<>(() -> {
            await().forever().pollInterval(Duration.ofMillis(5)).until(() -> {
                Ordeal.appendingTo(home.resolve("app.log")).feed(Events.numbers(sent.get(), sent.addAndGet(100)));
                return !feeding.get();
            });
            return true;
        });
        new Thread(feeder).start();
        Output output = Output.local(home.resolve("out"));
        try (AgentProcess agent = AgentProcess.start(home, conf(0), "--no-reload-conf")) {
            agent.untilPrinted("has started");
            for (int round = 1; round <= 20; round++) {
                long bytes = output.bytes();
                agent.until(() -> output.bytes() > bytes);
                (round % 4 == 0 ? conf(round).channel("c1", "memry") : conf(round)).writeIn(home);
                agent.hangUp();
                int rounds = round;
                agent.until(() -> count(agent.printed(), "Reloaded: 1 flows unchanged")
                                + count(agent.printed(), "The old flows go on")
                        == rounds);
            }
            feeding.set(false);
            feeder.get();
            agent.until(() -> output.bytes() >= Files.size(home.resolve("app.log")));
            agent.stop();
            assertThat(count(agent.printed(), "The old flows go on")).isEqualTo(5);
        } finally {
            feeding.set(false);
        }
        assertThat(output.finishedLines().stream()
                        .map(Integer::valueOf)
                        .sorted()
                        .toList()
                        .equals(IntStream.range(0, sent.get()).boxed().toList()))
                .isTrue();
        assertThat(Output.local(home.resolve("steady")).texts())
                .as("the flow that never restarted")
                .containsExactly("0\n1\n2\n");
    }

    @Test
    void aChangedFileIsNoticedButNotIfItWouldStrandABacklog() throws Exception {
        Output blocked = Output.local(Files.createFile(home.resolve("block")).resolve("out"));
        Conf first = new Conf()
                .tail(Files.writeString(home.resolve("app.log"), "kept\n"), "c1")
                .channel("c1", "file");
        try (AgentProcess agent = AgentProcess.start(home, first.files("k1", blocked, "c1"), "--poll-interval", "1")) {
            agent.untilPrinted("keeps trying");
            new Conf().channel("renamed", "file").writeIn(home);
            agent.untilPrinted("the new config is not used: the file channel c1 still holds 1 events");
            Output output = Output.local(home.resolve("out"));
            first.files("k1", output, "c1").writeIn(home);
            agent.until(() -> output.bytes() > 0);
            agent.stop();
            assertThat(output.finishedLines()).containsExactly("kept");
        }
    }
}
