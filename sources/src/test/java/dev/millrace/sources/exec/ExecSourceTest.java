package dev.millrace.sources.exec;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.millrace.api.source.Source;
import dev.millrace.testkit.Components;
import dev.millrace.testkit.SourceHarness;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ExecSourceTest {
    private final SourceHarness harness = new SourceHarness();

    @AfterEach
    void close() throws IOException {
        harness.close();
    }

    private SourceHarness run(String command, String... settings) throws IOException {
        return harness.start(Components.create(
                Source.class, "exec", Components.with(List.of("shell=/bin/sh -c", "command=" + command), settings)));
    }

    @Test
    void everyLineEndCountsAndStandardErrorIsNoEvent() throws IOException {
        assertThat(run("echo noise >&2; printf 'a\\r\\nb\\rc\\n\\nlast'", "logStdErr=true")
                        .read(5))
                .containsExactly("a", "b", "c", "", "last");
    }

    @Test
    void aCommandThatEndsIsRunAgain() throws IOException {
        assertThat(run("printf again", "restart=true", "restartThrottle=0").read(3))
                .startsWith("again", "again", "again");
    }

    @Test
    void aStopEndsTheCommandAndItsChildrenAndKeepsWhatTheyWrote(@TempDir Path folder) throws Exception {
        Path ready = folder.resolve("ready");
        run("tail -f /dev/null & echo $!; seq 1 1000; touch " + ready + "; wait");
        await().until(() -> Files.exists(ready));
        harness.reader().stop();

        assertThat(harness.bodies()).hasSize(1001).endsWith("1000");
        // A child that nobody reaps stays listed, but has no command any more.
        await().until(() -> ProcessHandle.of(Long.parseLong(harness.bodies().get(0)))
                .flatMap(child -> child.info().command())
                .isEmpty());
    }

    @Test
    void aVariableWithoutAShellIsNotShown() {
        assertThatThrownBy(() -> harness.start(Components.create(Source.class, "exec", "command=PASSWORD=s3cret true")))
                .hasMessageContaining("needs a shell")
                .hasMessageNotContaining("s3cret");
    }
}
