package dev.millrace.bulk;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.millrace.bulk.run.Meter;
import dev.millrace.storage.LocalFiles;
import dev.millrace.testkit.HdfsCluster;
import dev.millrace.testkit.Output;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Predicate;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Crashes a file load at every step of its commit and of its recovery. */
class FileCommitProtocolTest extends FaultyLoads {
    private static final List<String> OLD = List.of("0,old0", "0,old1", "0,old2");
    private static final List<String> NEW = List.of("1,a", "2,b");

    private Path root;
    private int scenes;
    private Output out;
    private String config;

    /** Begins anew, with three old parts and two files to load, of which one has a row to reject. */
    private void arrange(boolean onHdfs) throws IOException {
        root = root == null ? folder : root;
        folder = root.resolve("scene" + scenes++);
        out = onHdfs ? HdfsCluster.shared().newFolder() : output();
        for (int part = 0; part < OLD.size(); part++) {
            String name = "p00" + part + ".00.csv";
            if (onHdfs) {
                try (var file = out.fileSystem().create(out.path(name))) {
                    file.writeBytes(OLD.get(part) + "\n");
                }
            } else {
                put("out/" + name, OLD.get(part) + "\n");
            }
        }
        put("in/a", "1,a\nx,bad\n");
        put("in/b", "2,b\n");
        config = in(", stop_on_invalid_record: false") + out(out.uri() + "/p") + "exec: {max_threads: 1}";
    }

    private List<String> visibleLines() throws IOException {
        List<String> lines = new ArrayList<>();
        for (String name : out.names()) {
            if (!name.startsWith(".")) {
                lines.add(out.text(name).strip());
            }
        }
        return lines;
    }

    private void assertLoadedOnce(String flags) throws IOException {
        List<String> expected = new ArrayList<>(flags.contains("c") ? OLD : List.of());
        expected.addAll(NEW);
        assertThat(out.finishedLines()).as(folder.toString()).isEqualTo(expected);
        assertNothingIsLeft();
    }

    private void assertNothingIsLeft() throws IOException {
        assertThat(LocalFiles.list(folder))
                .noneMatch(file -> file.getFileName().toString().matches("\\..*|resume.yml"));
        assertThat(LocalFiles.list(folder.resolve("rejects"))).isNotEmpty().allSatisfy(file -> {
            assertThat(file.getFileName().toString()).startsWith("rejected-");
            assertThat(file).content().hasLineCount(1);
        });
    }

    /** Old rows are never gone before the new are whole, and a replacing commit never shows both. */
    private void assertSafeMeanwhile(String flags) throws IOException {
        List<String> visible = visibleLines();
        if (flags.contains("c")) {
            assertThat(visible).containsAll(OLD).doesNotHaveDuplicates();
        } else if (!visible.equals(NEW)) {
            assertThat(out.texts().stream().map(String::strip)).containsAll(OLD);
            assertThat(OLD.containsAll(visible) || NEW.containsAll(visible)).isTrue();
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "cr"})
    void aCrashAtEveryStepOfTheCommitAndOfItsRecovery(String flags) throws IOException {
        for (int first = 0; ; first++) {
            boolean crashedAgain = true;
            for (int second = 0; crashedAgain; second++) {
                arrange(false);
                if (!crashAt(commitStep(first), () -> run(config, flags))) {
                    assertThat(first).as("steps").isGreaterThan(8);
                    return;
                }
                assertSafeMeanwhile(flags);
                crashedAgain = crashAt(recoveryStep(second), () -> run(config, flags));
                if (crashedAgain) {
                    assertSafeMeanwhile(flags);
                    run(config, flags);
                }
                assertLoadedOnce(flags);
            }
        }
    }

    /** Matches that step of the recovery, which ends where the run stages a part of its own. */
    private static Predicate<String> recoveryStep(int number) {
        AtomicBoolean over = new AtomicBoolean();
        int[] next = {0};
        return step -> {
            over.compareAndSet(false, step.matches("create .*-part-\\w+]"));
            return !over.get() && next[0]++ == number;
        };
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "c"})
    void aCrashAtEveryStepOnHdfs(String flags) throws IOException {
        boolean crashed = true;
        for (int step = 0; crashed; step++) {
            arrange(true);
            crashed = crashAt(commitStep(step), () -> run(config, flags));
            assertSafeMeanwhile(flags);
            run(config, flags);
            assertLoadedOnce(flags);
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "r", "c"})
    void cleanupAfterACrashAtEveryStepFinishesTheCommit(String flags) throws IOException {
        for (int step = 0; ; step++) {
            arrange(false);
            if (!crashAt(commitStep(step), () -> run(config, flags))) {
                return;
            }
            coordinator(config, flags, new Meter()).cleanUp();
            assertLoadedOnce(flags);
        }
    }

    /** A folder in the place of a file's draft stops the run just before it writes that file. */
    @ParameterizedTest
    @ValueSource(strings = {".millrace-diff.yml.commit.new", "diff.yml.new"})
    void aStopBeforeEachOfTheCoordinatorsOwnWrites(String draft) throws IOException {
        for (int step = 0; step < 2; step++) {
            arrange(false);
            if (step == 1) {
                crashAt(commitStep(0), () -> run(config, "cr"));
            }
            Files.createDirectory(folder.resolve(draft));
            assertThatThrownBy(() -> run(config, "cr")).hasMessageContaining(draft);
            assertThatThrownBy(() -> run(config, "cr")).hasMessageContaining(draft);
            Files.delete(folder.resolve(draft));
            run(config, "cr");
            assertLoadedOnce("c");
            assertThat(LocalFiles.list(folder.resolve("rejects"))).hasSize(1);
        }
    }

    @Test
    void aCrashBetweenTheDiffAndTheEndOfTheJournal() throws IOException {
        arrange(false);
        Path journal = folder.resolve(".millrace-diff.yml.commit");
        fault = step -> {
            if (Files.exists(journal)) {
                put("saved", Files.readString(journal));
            }
        };
        run(config, "c");
        Files.move(folder.resolve("saved"), journal);

        assertThat(coordinator(config, "c", new Meter()).run().finishedEarlierCommit())
                .isTrue();
        assertLoadedOnce("c");
    }

    @Test
    void aConsumerMayTakeThePublishedPartsAfterACrashAtAnyStep() throws IOException {
        for (int step = 0; ; step++) {
            arrange(false);
            List<String> steps = new ArrayList<>();
            Predicate<String> isLast = commitStep(step);
            if (!crashAt(next -> steps.add(next) && isLast.test(next), () -> run(config, "c"))) {
                return;
            }
            // Between a part's link and its receipt nothing can prove what became of it; RecoveryTest has that case.
            String last = steps.get(steps.size() - 1);
            if (last.equals("unlink") || last.matches("(create|rename) .*-published-.*")) {
                continue;
            }
            List<String> taken = visibleLines();
            for (String name : out.names()) {
                if (!name.startsWith(".")) {
                    Files.delete(folder.resolve("out/" + name));
                }
            }
            run(config, "c");
            taken.addAll(out.finishedLines());
            assertThat(taken).containsExactly("0,old0", "0,old1", "0,old2", "1,a", "2,b");
        }
    }

    @Test
    void aFailureOfAnyRenameKeepsTheEarlierOutput() throws IOException {
        for (int failing = 0; failing < OLD.size() + NEW.size(); failing++) {
            arrange(false);
            int[] left = {failing};
            fault = step -> {
                if (step.startsWith("rename") && left[0]-- == 0) {
                    throw new IOException("the disk says no");
                }
            };
            assertThatThrownBy(() -> run(config, "")).hasMessageContaining("the disk says no");
            assertThat(out.finishedLines()).isEqualTo(OLD);
        }
    }

    @Test
    void aCrashAtEveryStepOfARollBack() throws IOException {
        boolean crashed = true;
        for (int step = 0; crashed; step++) {
            arrange(false);
            crashAt(renameTo("p001.00.csv"), () -> run(config, ""));
            for (String name : out.names()) {
                if (out.text(name).equals("2,b\n")) {
                    Files.delete(folder.resolve("out/" + name));
                }
            }
            crashed = crashAt(
                    recoveryStep(step),
                    () -> coordinator(config, "", new Meter()).cleanUp());
            coordinator(config, "", new Meter()).cleanUp();
            assertThat(visibleLines()).isEqualTo(OLD);
            run(config, "");
            assertLoadedOnce("");
        }
    }
}
