package dev.millrace.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.millrace.storage.LocalFiles;
import dev.millrace.testkit.Output;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.api.Assumptions;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class PackageIT {
    @TempDir
    static Path home;

    @BeforeAll
    static void unpackTheTarball() throws Exception {
        Optional<Path> tarball = LocalFiles.list(Path.of("target").toAbsolutePath()).stream()
                .filter(file -> file.toString().endsWith(".tar.gz"))
                .findFirst();
        Assumptions.assumeTrue(System.getProperty("quick") == null, "a quick build makes no packages");
        assertThat(new ProcessBuilder("tar", "xzf", tarball.orElseThrow().toString(), "--strip-components=1")
                        .directory(home.toFile())
                        .start()
                        .waitFor())
                .isZero();
    }

    @Test
    void theManualNamesTheCommandsWhereThePackageHasThem() throws IOException {
        try (Stream<Path> files = Files.walk(home)) {
            assertThat(files.filter(file -> file.toString().matches(".*(README\\.md|/docs/.*\\.md|\\.conf)")))
                    .isNotEmpty()
                    .allSatisfy(file -> assertThat(file)
                            .content()
                            .doesNotContain("scripts/millrace", "scripts/agent", "/scripts:"));
        }
        assertThat(home.resolve("README.md")).content().contains("bin/agent --conf-file conf/agent.conf");
        assertThat(home.resolve("docs/bulk.md")).content().contains("bin/millrace run");
        assertThat(home.resolve("docs/guides/logrotate.md")).content().contains("PATH=$PWD/bin:$PATH");
        assertThat(home.resolve("docs/monitor.png")).hasSameBinaryContentAs(Path.of("../docs/monitor.png"));
    }

    @Test
    void theTarballRunsTheSampleOutsideTheCheckout() throws Exception {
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
