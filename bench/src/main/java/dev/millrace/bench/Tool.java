package dev.millrace.bench;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;

/** A program to measure. */
enum Tool {
    MILLRACE,
    FLUME,
    EMBULK;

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
        String classpath = classpath();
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

    private String classpath() throws IOException, InterruptedException {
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

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }
}
