package dev.millrace.simulator.machine;

import static org.assertj.core.api.Assertions.assertThat;

import dev.millrace.api.Deadline;
import java.io.Closeable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.channels.FileChannel;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class MachineTest {
    private static final Duration HOUR = Duration.ofHours(1);

    private final Machine machine = new Machine(new Random(1), new Trace(null));

    @Test
    void jumpsToTheTimeoutOfAWaitThatNobodyEnds() throws InterruptedException {
        Object monitor = new Object();
        assertThat(machine.run("main", () -> {
                    synchronized (monitor) {
                        assertThat(machine.process().await(monitor, () -> false, HOUR))
                                .isFalse();
                    }
                    assertThat(Duration.ofNanos(machine.process().nanoTime()).toMinutes())
                            .isEqualTo(60);
                }))
                .isEmpty();
    }

    @Test
    void letsNoFinallyBlockOfAKilledProcessReachTheDisk() throws InterruptedException {
        Set<StandardOpenOption> create = Set.of(StandardOpenOption.CREATE);
        assertThat(machine.run("main", () -> {
                    SimulatedProcess victim = machine.newProcess();
                    victim.start("victim", () -> {
                        try (FileChannel before = OpenFile.open(machine, Machine.FIRST_DISK + "/before", create)) {
                            try (Closeable cleanup =
                                    () -> OpenFile.open(machine, Machine.FIRST_DISK + "/after", create)) {
                                victim.sleep(HOUR);
                            }
                        } catch (IOException e) {
                            throw new UncheckedIOException(e);
                        }
                    });
                    machine.process().sleep(Duration.ofSeconds(1));
                    victim.kill();
                    assertThat(machine.process().waitUntil(victim::isGone, Duration.ofSeconds(1)))
                            .isTrue();
                }))
                .isEmpty();
        assertThat(machine.disk(Machine.FIRST_DISK).files(Machine.FIRST_DISK))
                .containsOnlyKeys(Machine.FIRST_DISK + "/before");
    }

    @Test
    void reportsAThreadThatSpins() throws InterruptedException {
        assertThat(machine.run("spinner", () -> {
                    Deadline deadline = machine.process().deadline(HOUR);
                    while (!deadline.hasPassed()) {
                        Thread.onSpinWait();
                    }
                }))
                .hasValueSatisfying(failure -> assertThat(failure).hasMessageContaining("spinner spins"));
    }

    @Test
    void letsTheSeedOrderTheThreads() throws InterruptedException {
        assertThat(order(1)).isEqualTo(order(1)).isNotEqualTo(order(2));
    }

    private static List<Integer> order(long seed) throws InterruptedException {
        Machine seeded = new Machine(new Random(seed), new Trace(null));
        List<Integer> order = new ArrayList<>();
        assertThat(seeded.run(
                        "main",
                        () -> IntStream.range(0, 10)
                                .forEach(i -> seeded.process().start("thread", () -> order.add(i)))))
                .isEmpty();
        return order;
    }
}
