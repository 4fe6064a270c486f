package dev.millrace.bulk;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.millrace.bulk.run.Meter;
import dev.millrace.bulk.run.Outcome;
import dev.millrace.records.config.YamlReader;
import dev.millrace.records.config.YamlWriter;
import dev.millrace.storage.LocalFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What the world does to a file load between a crash and the next run, and what other runs do meanwhile. */
class RecoveryTest extends FaultyLoads {
    @BeforeEach
    void twoFiles() throws IOException {
        put("in/a", "1,a\n");
        put("in/b", "2,b\n");
    }

    private void deleteFromOutput(String prefix) throws IOException {
        for (Path file : LocalFiles.list(folder.resolve("out"))) {
            if (file.getFileName().toString().startsWith(prefix)) {
                Files.delete(file);
            }
        }
    }

    private Outcome runOtherConfig() throws IOException {
        put("other.yml", files().replace("/in/", "/other/"));
        put("other/a", "7,x\n");
        put("other/b", "8,y\n");
        put("other/c", "9,z\n");
        return coordinator(folder, "other.yml", "home", "", new Meter()).run();
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "c", "cr"})
    void aLoadIsTheSameThroughALinkARelativePathAndAnotherHome(String flags) throws IOException {
        crashAt(renameTo("p001.00.csv"), () -> run(files(), flags));
        Path link = Files.createSymbolicLink(folder.resolve("link"), folder);
        Path relative = Path.of("").toAbsolutePath().relativize(link);
        put("config.yml", in("") + out(relative + "/out/p"));

        assertThat(coordinator(relative, "config.yml", "other-home", flags, new Meter())
                        .run()
                        .finishedEarlierCommit())
                .isTrue();
        assertThat(output().finishedLines()).containsExactly("1,a", "2,b");
    }

    @Test
    void aDiffFileThatIsALinkStaysOne() throws IOException {
        Files.createSymbolicLink(folder.resolve("diff.yml"), folder.resolve("real.yml"));
        run(files(), "c");

        assertThat(folder.resolve("diff.yml")).isSymbolicLink();
        assertThat(folder.resolve("real.yml")).content().contains("in/b");
    }

    @ParameterizedTest
    @ValueSource(strings = {"p000.00.csv", "p001.00.csv"})
    void deletedPartsAreNoProofOfACommitAndCleanupFreesTheJob(String next) throws IOException {
        crashAt(renameTo(next), () -> run(files(), "c"));
        deleteFromOutput(".");

        for (int attempt = 0; attempt < 2; attempt++) {
            assertThatThrownBy(() -> run(files(), "c")).hasMessageContaining("millrace cleanup");
        }
        assertThat(folder.resolve("diff.yml")).doesNotExist();
        coordinator(files(), "c", new Meter()).cleanUp();
        assertThat(notes)
                .anyMatch(note -> note.contains("will be repeated"))
                .noneMatch(note -> note.contains("written"));
        run(files(), "c");
        assertThat(output().finishedLines()).containsExactly("1,a", "2,b");
    }

    @Test
    void aPartThatIsTakenBeforeItsReceiptIsInDoubt() throws IOException {
        crashAt(step -> step.contains("-published-1"), () -> run(files(), "c"));
        deleteFromOutput("p");

        assertThatThrownBy(() -> run(files(), "c")).hasMessageContaining("neither proved nor finished");
    }

    @Test
    void aReplacingLoadReadsAnInputThatHasChangedSinceItsCrash() throws IOException {
        crashAt(renameTo("p001.00.csv"), () -> run(files(), ""));
        put("in/b", "3,c\n");

        assertThat(coordinator(files(), "", new Meter()).run().outputFiles())
                .containsExactly(folder + "/out/p000.00.csv", folder + "/out/p001.00.csv");
        assertThat(output().finishedLines()).containsExactly("1,a", "3,c");
    }

    @Test
    void anotherConfigMayReplaceTheOutputAfterACrashAtAnyStep() throws IOException {
        for (int step = 0; ; step++) {
            run(files(), "");
            if (!crashAt(commitStep(step), () -> run(files(), ""))) {
                return;
            }
            runOtherConfig();
            coordinator(files(), "", new Meter()).cleanUp();
            assertThat(String.join(" ", output().finishedLines())).isIn("1,a 2,b", "7,x 8,y 9,z");
        }
    }

    @Test
    void aSecondRunOfALoadIsKeptOut() throws IOException {
        AtomicInteger refusals = new AtomicInteger();
        fault = step -> {
            if (renameTo("p001.00.csv").test(step)) {
                assertThatThrownBy(() -> run(files(), "")).hasMessageContaining("has not ended yet");
                refusals.incrementAndGet();
            }
        };
        run(files(), "");

        assertThat(refusals).hasValue(1);
        assertThat(output().finishedLines()).containsExactly("1,a", "2,b");
    }

    @Test
    void anotherConfigWithThePrefixWaitsForTheCommit() throws Exception {
        FutureTask<Outcome> other = new FutureTask<>(this::runOtherConfig);
        Thread first = Thread.currentThread();
        CountDownLatch twoTries = new CountDownLatch(2);
        fault = step -> {
            if (!Thread.currentThread().equals(first) && step.matches("create .*-lock-.*")) {
                twoTries.countDown();
            } else if (Thread.currentThread().equals(first)
                    && renameTo("p001.00.csv").test(step)) {
                new Thread(other).start();
                assertThatCode(twoTries::await).doesNotThrowAnyException();
            }
        };
        run(files(), "");
        other.get();

        assertThat(output().finishedLines()).containsExactly("7,x", "8,y", "9,z");
    }

    @Test
    void aFolderInThePlaceOfAPartChangesNothing() throws IOException {
        put("out/p000.00.csv", "0,old\n");
        put("out/p001.00.csv/inside", "0,inside\n");

        assertThatThrownBy(() -> run(files(), "")).hasMessageContaining("is a folder");
        assertThat(output().finishedLines()).containsExactly("0,old", "0,inside");
    }

    private void putFixture(String fixture, String name) throws IOException {
        put(
                name,
                new String(
                                getClass()
                                        .getResourceAsStream("/fixtures/" + fixture)
                                        .readAllBytes(),
                                UTF_8)
                        .replace("FOLDER", folder.toString()));
    }

    @Test
    void version1OfTheJournalNeedsItsPartsToBeThere() throws IOException {
        putFixture("run-1.yml", ".millrace-diff.yml.commit");
        put("out/unrelated.txt", "0,x\n");
        put("out/p000.00.csv", "1,b\n");
        assertThatThrownBy(() -> run(files(), "c")).hasMessageContaining("neither proved nor finished");

        put("out/p001.00.csv", "1,c\n");
        assertThat(run(files(), "c").read()).isZero();
    }

    /** The run had committed, and was killed before it wrote its diff. */
    @Test
    void version2OfTheJournalOpens() throws IOException {
        putFixture("run-2.yml", ".millrace-diff.yml.commit");
        run(files(), "c");

        assertThat(output().finishedLines()).containsExactly("2,b");
    }

    @Test
    void aResumeFileOfVersion1KeepsItsTasksUnderTheirOldOwner() throws IOException {
        String config = files() + "exec: {max_threads: 1}";
        put("in/b", "x,b\n");
        assertThatThrownBy(() -> run(config, "r")).hasMessageContaining("in/b:1");
        Path staged = LocalFiles.list(folder.resolve("out")).get(0);
        String old = ".millrace-0123456789ab-part-1";
        Files.writeString(Files.move(staged, staged.resolveSibling(old)), "1,kept\n");
        put("out/.millrace-0123456789ab-part-2", "torn");
        put(
                "resume.yml",
                YamlWriter.write(YamlReader.readState(folder.resolve("resume.yml")))
                        .replace("version: 2", "version: 1")
                        .replace(staged.getFileName().toString(), old)
                        .replaceAll("(?m)^ *(owner|committed|identity|length|crc32c): .*\n", ""));
        put("in/b", "2,b\n");
        run(config, "r");

        assertThat(output().finishedLines()).containsExactly("1,kept", "2,b");
    }

    @Test
    void cleanupDropsWhatARunWithoutAResumeFileHadStaged() throws IOException {
        put("out/.millrace-0123456789ab-part-1", "another load's");
        put("in/z", "bad,z\n");
        assertThatThrownBy(() -> run(files() + "exec: {max_threads: 1}", "r")).hasMessageContaining("bad");
        Files.delete(folder.resolve("resume.yml"));
        assertThat(LocalFiles.list(folder.resolve("out"))).hasSizeGreaterThan(1);

        coordinator(files(), "", new Meter()).cleanUp();

        assertThat(LocalFiles.list(folder.resolve("out")))
                .containsExactly(folder.resolve("out/.millrace-0123456789ab-part-1"));
    }
}
