package dev.millrace.simulator;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.millrace.testkit.Installed;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Checks the Promela model of the takeover protocol with Spin. */
class TakeoverModelTest {
    private static final Path MODEL = Path.of("src/test/promela/takeover.pml").toAbsolutePath();

    @TempDir
    Path folder;

    @Test
    void keepsThePromisesInEveryState() throws Exception {
        assertThat(check("ALL_RULES", 2, "-O1"))
                .contains("errors: 0")
                .doesNotContain("Search not completed", "max search depth too small", "out of memory");
    }

    @ParameterizedTest
    @CsvSource({"NO_FENCE, 1", "NO_LOOK_UP, 1", "NO_PREPARE, 1", "TRUST_OWN, 2", "EARLY_DROP, 2", "EARLY_CLEAN, 2"})
    void deliversAnEventTwiceWithoutOneRule(String macro, int faults) throws Exception {
        assertThat(check(macro, faults, "-O0")).containsPattern("assertion violated.*(published&|unlisted&next)");
    }

    private String check(String macro, int faults, String optimization) throws Exception {
        String spin = Installed.require("spin").toString();
        String gcc = Installed.require("gcc").toString();
        run(spin, "-D" + macro, "-DFAULTS=" + faults, "-a", MODEL.toString());
        run(gcc, optimization, "-w", "-DSAFETY", "-DNOFAIR", "-DPERMUTED", "-o", "pan", "pan.c");
        // The order of the search changes only how soon it meets a violation.
        return run(folder.resolve("pan").toString(), "-w22", "-n", "-p_reverse");
    }

    private String run(String... command) throws Exception {
        Process process = new ProcessBuilder(command)
                .directory(folder.toFile())
                .redirectErrorStream(true)
                .start();
        String output = new String(process.getInputStream().readAllBytes(), UTF_8);
        assertThat(process.waitFor()).as(output).isZero();
        return output;
    }
}
