package dev.millrace.spark;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.millrace.spark.remote.Driver;
import dev.millrace.storage.LocalFiles;
import java.io.IOException;
import java.io.StringReader;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** An installation of Spark. It needs only its {@code jars} folder. */
record SparkHome(Path folder) {
    private static final Pattern CORE_JAR = Pattern.compile("spark-core_(\\d+\\.\\d+).*\\.jar");

    private Path conf() {
        return Optional.ofNullable(System.getenv("SPARK_CONF_DIR"))
                .map(Path::of)
                .orElse(folder.resolve("conf"));
    }

    boolean hasEnvironmentScript() {
        return Files.exists(conf().resolve("spark-env.sh"));
    }

    /** Reads {@code spark-defaults.conf}, which Spark itself passes over when it is given another file of properties. */
    Map<String, String> defaults() throws IOException {
        Path file = conf().resolve("spark-defaults.conf");
        Properties properties = new Properties();
        if (Files.exists(file)) {
            properties.load(new StringReader(Files.readString(file)));
        }
        return properties.stringPropertyNames().stream()
                .collect(Collectors.toMap(
                        key -> key, key -> properties.getProperty(key).strip()));
    }

    /** Returns the command that submits the {@link Driver}: {@code spark-submit} if there is one, or else what it would run. */
    ProcessBuilder submit(Path properties, Path socket) throws IOException {
        Path jar = Path.of(URI.create(SparkHome.class
                .getProtectionDomain()
                .getCodeSource()
                .getLocation()
                .toString()));
        List<String> arguments = List.of(
                "--properties-file", properties.toString(), "--class", Driver.NAME, jar.toString(), socket.toString());
        Path script = folder.resolve("bin/spark-submit");
        if (Files.isExecutable(script)) {
            return process(Stream.concat(Stream.of(script.toString()), arguments.stream()), socket);
        }
        String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();
        Stream<String> launcher = Stream.of(
                java,
                "-Xmx128m",
                "-cp",
                folder.resolve("jars") + "/*",
                "org.apache.spark.launcher.Main",
                "org.apache.spark.deploy.SparkSubmit");
        Process builder = process(Stream.concat(launcher, arguments.stream()), socket)
                .redirectErrorStream(true)
                .start();
        String printed = new String(builder.getInputStream().readAllBytes(), UTF_8);
        // The launcher prints a line with a NUL, and then the words of the command, each followed by a NUL.
        int start = printed.indexOf("\0\n");
        if (start < 0) {
            throw new IOException(
                    "Spark's launcher failed: " + printed.lines().findFirst().orElse(""));
        }
        return process(
                Stream.of(printed.substring(start + 2, printed.length() - 1).split("\0", -1)), socket);
    }

    private ProcessBuilder process(Stream<String> command, Path socket) throws IOException {
        ProcessBuilder process = new ProcessBuilder(command.toList());
        Map<String, String> environment = process.environment();
        environment.put("SPARK_HOME", folder.toString());
        environment.putIfAbsent("JAVA_HOME", System.getProperty("java.home"));
        environment.putIfAbsent("SPARK_SCALA_VERSION", scalaVersion());
        // Spark copies the shipped files into its temporary folder, which a killed driver would leave behind.
        String temporary = " \"-Djava.io.tmpdir=" + LocalFiles.parent(socket) + "\"";
        environment.merge("SPARK_SUBMIT_OPTS", temporary, String::concat);
        return process;
    }

    private String scalaVersion() throws IOException {
        return LocalFiles.list(folder.resolve("jars")).stream()
                .map(jar -> CORE_JAR.matcher(String.valueOf(jar.getFileName())))
                .filter(Matcher::matches)
                .map(name -> name.group(1))
                .findFirst()
                .orElseThrow(() -> new IOException(folder + "/jars has no spark-core jar; check SPARK_HOME"));
    }
}
