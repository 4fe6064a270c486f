package dev.millrace.simulator;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

class SimulationTest {
    private static final int SEEDS = 300;

    private static List<Outcome> outcomes;

    @BeforeAll
    static void runSeeds() throws Exception {
        outcomes = run(1, SEEDS + 1, 1);
    }

    @Test
    void keepsThePromises() {
        assertThat(outcomes).hasSize(SEEDS);
        assertThat(outcomes)
                .as("replay a seed with: scripts/simulate 1 --from SEED --trace")
                .filteredOn(outcome -> !outcome.passed())
                .isEmpty();
    }

    @Test
    void provokesWhatThePromisesAreAbout() {
        assertThat(outcomes.stream()
                        .flatMap(outcome -> outcome.provoked().stream())
                        .distinct())
                .contains(
                        "replay",
                        "recovered file",
                        "power cut",
                        "crash while starting",
                        "crash while running",
                        "crash while reloading",
                        "crash while stopping",
                        "failed call",
                        "channel without space",
                        "config edit",
                        "resent dead letter",
                        "transaction in doubt that took effect",
                        "transaction in doubt that failed",
                        "takeover",
                        "clean handover",
                        "resumed stream",
                        "freeze",
                        "machine lost for good",
                        "return with state",
                        "return with old state",
                        "return without state",
                        "backlog that retention has passed",
                        "offset reset");
    }

    @Test
    void repeatsARunInAnotherJvmAndAfterOtherSeeds() throws Exception {
        assertThat(run(10, SEEDS + 1, 10))
                .isEqualTo(outcomes.stream()
                        .filter(outcome -> outcome.seed() % 10 == 0)
                        .toList());
        assertThat(outcomes).extracting(Outcome::digest).doesNotHaveDuplicates();
    }

    @Test
    void findsARepeatedEventWithoutTheFence() throws Exception {
        List<String> failures = new ArrayList<>();
        int step = Simulation.SEEDS_PER_GROUP;
        SimulatingJvm.run(step, SEEDS + 1, step, false, false, outcome -> {
            failures.add(outcome.failure());
            return !outcome.failure().contains("is repeated");
        });
        assertThat(failures).last().asString().contains("is repeated");
    }

    private static List<Outcome> run(long first, long end, int step) throws Exception {
        List<Outcome> all = new ArrayList<>();
        SimulatingJvm.run(first, end, step, false, true, all::add);
        return all;
    }
}
