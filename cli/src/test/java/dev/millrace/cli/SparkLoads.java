package dev.millrace.cli;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.millrace.api.config.Plugin;
import dev.millrace.records.json.Json;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.jar.JarOutputStream;
import java.util.stream.Stream;
import java.util.zip.ZipEntry;
import org.junit.jupiter.api.AfterEach;

/** The base of tests that run loads on a real Spark, with two executor processes. */
abstract class SparkLoads extends Commands {
    String version = "4.1";
    final Map<String, String> conf = new TreeMap<>();
    final List<String> options = new ArrayList<>();
    private final List<AgentProcess> daemons = new ArrayList<>();

    /** Returns the {@code exec} section, with tasks that are small enough to split the tests' inputs. */
    String exec(String more) {
        return "\nexec: {type: spark, task_size: 100000, " + more + " conf: " + Json.text(conf) + "}\n";
    }

    /** The master comes from {@code spark-defaults.conf}, and temporary files go to {@code tmp}. */
    AgentProcess start(String line) throws IOException {
        put("spark/spark-defaults.conf", """
                spark.master local-cluster[2,1,1024]
                spark.ui.enabled false
                spark.eventLog.enabled true
                spark.eventLog.compress false
                spark.eventLog.dir %1$s/events
                spark.local.dir %1$s/spark/local
                spark.driver.extraJavaOptions -XX:TieredStopAtLevel=1 -XX:+UseSerialGC
                spark.executor.extraJavaOptions -XX:TieredStopAtLevel=1 -XX:+UseSerialGC
                """.formatted(home));
        Files.createDirectories(home.resolve("events"));
        List<String> command =
                new ArrayList<>(List.of(AgentProcess.SCRIPTS.resolve("millrace").toString()));
        command.addAll(List.of(line.split(" ", -1)));
        command.addAll(options);
        command.add("-Djava.io.tmpdir=" + Files.createDirectories(home.resolve("tmp")));
        return new AgentProcess(home, environment("127.0.0.1"), command);
    }

    private Map<String, String> environment(String address) throws IOException {
        // Spark's workers write below SPARK_HOME, so each test has its own.
        Path spark = Files.createDirectories(home.resolve("spark"));
        if (!Files.exists(spark.resolve("jars"))) {
            Files.createSymbolicLink(
                    spark.resolve("jars"),
                    Path.of("../interop/spark-" + version + "/target/jars").toRealPath());
        }
        return Map.of("SPARK_HOME", spark.toString(), "SPARK_CONF_DIR", spark.toString(), "SPARK_LOCAL_IP", address);
    }

    /** Spark runs a speculative copy only on another host, so this starts a standalone cluster with two loopback addresses. */
    void useTwoHosts() throws IOException {
        AgentProcess master = daemon("127.0.0.1", "master.Master", "--port", "0");
        master.untilPrinted("Starting Spark master at ");
        String url = master.printed().replaceFirst("(?s).*Starting Spark master at (\\S+).*", "$1");
        for (String address : List.of("127.0.0.1", "127.0.0.2")) {
            daemon(
                    address,
                    "worker.Worker",
                    "--cores",
                    "1",
                    "--memory",
                    "1g",
                    "--work-dir",
                    "spark/work-" + address,
                    url);
        }
        conf.put("spark.master", url);
    }

    private AgentProcess daemon(String address, String mainClass, String... arguments) throws IOException {
        Map<String, String> environment = new HashMap<>(environment(address));
        environment.put("SPARK_SCALA_VERSION", version.equals("3.5") ? "2.12" : "2.13");
        List<String> command = new ArrayList<>(List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-XX:TieredStopAtLevel=1",
                "-Xmx256m",
                "-Dspark.master.rest.enabled=false",
                "-cp",
                "spark/jars/*",
                "org.apache.spark.deploy." + mainClass,
                "--host",
                address,
                "--webui-port",
                "0"));
        command.addAll(List.of(arguments));
        daemons.add(new AgentProcess(home, environment, command));
        return daemons.get(daemons.size() - 1);
    }

    @AfterEach
    void stopDaemons() {
        daemons.forEach(AgentProcess::close);
    }

    @Override
    String expect(int status, String line) throws Exception {
        try (AgentProcess command = start(line)) {
            assertThat(command.awaitEnd()).as(command::printed).isEqualTo(status);
            return command.printed();
        }
    }

    /** Installs the {@link StallPlugin} as a user's jar. */
    void installStallPlugin() throws IOException {
        Path jar = Files.createDirectories(home.resolve("plugins")).resolve("stall.jar");
        try (JarOutputStream out = new JarOutputStream(Files.newOutputStream(jar));
                InputStream in = StallPlugin.class.getResourceAsStream("StallPlugin.class")) {
            out.putNextEntry(new ZipEntry("dev/millrace/cli/StallPlugin.class"));
            in.transferTo(out);
            out.putNextEntry(new ZipEntry("META-INF/services/" + Plugin.class.getName()));
            out.write(StallPlugin.class.getName().getBytes(UTF_8));
        }
        options.addAll(List.of("--plugins-path", "plugins"));
    }

    /** Returns all that Spark has written to its event logs and its executors' logs. */
    String sparksRecords() throws IOException {
        StringBuilder all = new StringBuilder();
        try (Stream<Path> files = Files.walk(home)) {
            for (Path file : files.filter(path -> Files.isRegularFile(path)
                            && (path.startsWith(home.resolve("events")) || path.endsWith("stderr")))
                    .toList()) {
                all.append(Files.readString(file, ISO_8859_1));
            }
        }
        return all.toString();
    }
}
