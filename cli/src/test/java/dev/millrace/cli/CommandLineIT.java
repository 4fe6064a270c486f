package dev.millrace.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.millrace.testkit.HdfsCluster;
import dev.millrace.testkit.Output;
import dev.millrace.testkit.Scratch;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class CommandLineIT {
    @TempDir
    Path home;

    private Conf counting(String... sinkSettings) throws IOException {
        return new Conf()
                .source("r1", "seq", "c1", "totalEvents=2")
                .channel("c1", "memory")
                .files("k1", Output.local(home.resolve("out")), "c1", sinkSettings);
    }

    @Test
    void aTutorialsCommandWorksThroughALinkNamedFlumeNg() throws Exception {
        Path conf = Files.createDirectory(home.resolve("conf"));
        counting("hdfs.filePrefix=${sys:fromEnv}-${sys:fromLine}").writeIn(conf);
        Files.writeString(conf.resolve("flume-env.sh"), "export JAVA_OPTS=\"$JAVA_OPTS -DfromEnv=a -XX:+UseG1GC\"\n");
        Path link = Files.createSymbolicLink(home.resolve("flume-ng"), AgentProcess.SCRIPTS.resolve("millrace"));
        List<String> command = List.of(
                link.toString(),
                "agent",
                "-DfromLine=b",
                "-c",
                "conf",
                "-conf-file",
                "conf/agent.conf",
                "-Xmx64m",
                "-name",
                "a1",
                "-Dflume.root.logger=INFO,console");
        try (AgentProcess agent = new AgentProcess(home, Map.of(), command)) {
            agent.untilPrinted("writes its files under file://" + home + "/out/");
            agent.stop();
            assertThat(agent.printed().lines()).hasSizeLessThan(8);
        }

        assertThat(Output.local(home.resolve("out")).names())
                .singleElement()
                .asString()
                .matches("a-b\\.\\d+");
    }

    @Test
    void theConfFolderGivesTheLogAndHadoopConfDirTheDefaultFileSystem() throws Exception {
        Path conf = Files.createDirectory(home.resolve("conf"));
        Files.writeString(conf.resolve("log4j2.xml"), """
                <Configuration>
                  <Appenders><File name="file" fileName="flume.log"><PatternLayout pattern="%m%n"/></File></Appenders>
                  <Loggers><Root level="info"><AppenderRef ref="file"/></Root></Loggers>
                </Configuration>
                """);
        Path hadoop = Files.createDirectory(home.resolve("hadoop"));
        Files.writeString(
                hadoop.resolve("core-site.xml"),
                "<configuration><property><name>fs.defaultFS</name><value>"
                        + HdfsCluster.shared().root() + "</value></property></configuration>");
        String path = "/" + Scratch.name();
        Path file = counting("hdfs.path=" + path).writeIn(home);
        List<String> command = List.of(
                AgentProcess.SCRIPTS.resolve("agent").toString(), "--conf", "conf", "-f", file.toString(), "-n", "a1");
        try (AgentProcess agent = new AgentProcess(home, Map.of("HADOOP_CONF_DIR", hadoop.toString()), command)) {
            agent.until(() -> !HdfsCluster.shared().folder(path).names().isEmpty());
            agent.stop();
        }

        assertThat(HdfsCluster.shared().folder(path).finishedLines()).containsExactly("0", "1");
        assertThat(home.resolve("flume.log"))
                .content()
                .contains("Agent a1 has started")
                .contains("Stopped");
    }

    @Test
    void aMissingConfigFailsWithOneLine() throws Exception {
        try (AgentProcess agent = AgentProcess.millrace(home, "agent", "-n", "a1", "-f", "absent.conf")) {
            assertThat(agent.exitStatus()).isEqualTo(1);
            assertThat(agent.printed().lines())
                    .singleElement()
                    .asString()
                    .startsWith("absent.conf: error: cannot be read");
        }
    }

    @Test
    void theSampleConfigDeliversTheSampleLog() throws Exception {
        Path sample = Files.createDirectories(home.resolve("conf/sample")).resolve("access.log");
        List<String> lines = Files.readAllLines(Files.copy(Path.of("../conf/sample/access.log"), sample));
        String config = Path.of("../conf/agent.conf").toAbsolutePath().toString();
        try (AgentProcess agent = AgentProcess.millrace(
                home, "agent", "--conf-file", config, "--name", "agent1", "-Dmillrace.home=" + home)) {
            agent.untilPrinted("writes its files under");
            agent.stop();
        }
        Files.delete(home.resolve("sample-output/.positions.json"));
        Files.delete(home.resolve("sample-output/..positions.json.millrace"));

        assertThat(Output.local(home.resolve("sample-output")).finishedLines()).isEqualTo(lines);
    }

    @Test
    void aJvmOptionWithAnUnderscoreGoesToTheJvm() throws Exception {
        try (AgentProcess version = AgentProcess.millrace(home, "version", "-Xlog:gc:file=flume_gc.log::filecount=5")) {
            assertThat(version.exitStatus()).isZero();
        }

        assertThat(home.resolve("flume_gc.log")).exists();
    }
}
