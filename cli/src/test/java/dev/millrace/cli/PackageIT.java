package dev.millrace.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.millrace.storage.LocalFiles;
import dev.millrace.testkit.Output;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Assumptions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class PackageIT {
    @TempDir
    Path home;

    @Test
    void theTarballRunsTheSampleOutsideTheCheckout() throws Exception {
        Optional<Path> tarball = LocalFiles.list(Path.of("target").toAbsolutePath()).stream()
                .filter(file -> file.toString().endsWith(".tar.gz"))
                .findFirst();
        Assumptions.assumeTrue(System.getProperty("quick") == null, "a quick build makes no packages");
        assertThat(new ProcessBuilder("tar", "xzf", tarball.orElseThrow().toString(), "--strip-components=1")
                        .directory(home.toFile())
                        .start()
                        .waitFor())
                .isZero();
        try (AgentProcess agent = new AgentProcess(
                home, Map.of(), List.of(home.resolve("bin/agent").toString(), "-f", "conf/agent.conf"))) {
            agent.untilPrinted("writes its files under file://" + home);
            agent.stop();
        }
        Files.delete(home.resolve("sample-output/.positions.json"));
        Files.delete(home.resolve("sample-output/..positions.json.millrace"));
        assertThat(Output.local(home.resolve("sample-output")).finishedLines())
                .isEqualTo(Files.readAllLines(Path.of("../conf/sample/access.log")));
        assertThat(home.resolve("lib/ruby/jruby-complete.jar")).exists();
        assertThat(home.resolve("conf/prometheus-alerts.yml")).exists();
        assertThat(home.resolve("conf/grafana-dashboard.json")).exists();
    }
}
