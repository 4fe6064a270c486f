package dev.millrace.bench;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;
import javax.tools.ToolProvider;

/** A program to measure. */
enum Tool {
    MILLRACE,
    FLUME,
    EMBULK,
    FLINK,
    SPARK,
    DUCKDB;

    static final Path ROOT = Path.of(System.getProperty("millrace.root", "."));
    private static final Path JDK = Path.of(System.getProperty("java.home"), "bin");

    static String jdk(String program) {
        return JDK.resolve(program).toString();
    }

    /** The command up to its subcommand or its options. */
    List<String> command(Path home) throws IOException, InterruptedException {
        if (this == MILLRACE) {
            return List.of(ROOT.resolve("scripts/millrace").toString(), "-Duser.home=" + home);
        }
        if (this == DUCKDB) {
            return List.of("duckdb", "-c");
        }
        String classpath = classpath();
        if (this == FLINK || this == SPARK) {
            return job(this == FLINK ? "FlinkJob" : "SparkJob", classpath);
        }
        if (this == FLUME) {
            return List.of(
                    jdk("java"),
                    "-Xmx1g",
                    "-Duser.home=" + home,
                    "-cp",
                    classpath,
                    "org.apache.flume.node.Application");
        }
        List<String> command = new ArrayList<>(List.of(
                jdk("java"),
                "-cp",
                classpath,
                "org.embulk.cli.Main",
                "-X",
                "m2_repo=" + classpath.replaceFirst("/org/embulk/.*", "").replaceFirst(".*:", "")));
        Stream.of(
                        "input.file=maven:org.embulk:file:0.11.1",
                        "output.file=maven:org.embulk:file:0.11.1",
                        "parser.csv=maven:org.embulk:csv:0.11.6",
                        "formatter.csv=maven:org.embulk:csv:0.11.2")
                .forEach(plugin -> command.addAll(List.of("-X", "plugins." + plugin)));
        return command;
    }

    String classpath() throws IOException, InterruptedException {
        Path list = ROOT.resolve("bench/target/" + this + ".classpath");
        if (Files.notExists(list)
                && new ProcessBuilder(
                                        "mvn",
                                        "-B",
                                        "-q",
                                        "-f",
                                        ROOT.resolve("bench/peers/" + this + ".xml")
                                                .toString(),
                                        "dependency:build-classpath",
                                        "-DincludeScope=runtime",
                                        "-Dmdep.outputFile=" + list)
                                .inheritIO()
                                .start()
                                .waitFor()
                        != 0) {
            throw new IOException("Maven could not fetch " + this);
        }
        return Files.readString(list).strip();
    }

    /** Compiles one of the jobs in {@code bench/peers}, and returns the command that runs it. */
    static List<String> job(String name, String classpath) throws IOException {
        String classes =
                Files.createDirectories(ROOT.resolve("bench/target/peers")).toString();
        String source = ROOT.resolve("bench/peers/" + name + ".java").toString();
        if (ToolProvider.getSystemJavaCompiler()
                        .run(null, null, null, "-proc:none", "-cp", classpath, "-d", classes, source)
                != 0) {
            throw new IOException(source + " does not compile");
        }
        List<String> command = new ArrayList<>(List.of(jdk("java"), "-Xmx3g", "-XX:+UseParallelGC"));
        Stream.of(
                        "java.lang",
                        "java.lang.invoke",
                        "java.net",
                        "java.nio",
                        "java.util",
                        "sun.nio.ch",
                        "sun.util.calendar")
                .forEach(internal -> command.add("--add-opens=java.base/" + internal + "=ALL-UNNAMED"));
        command.addAll(List.of("-cp", classes + ":" + classpath, name));
        return command;
    }

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }
}
