package dev.millrace.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.millrace.agent.Agent;
import dev.millrace.agent.config.ConfigLoader;
import dev.millrace.agent.config.Topology;
import dev.millrace.agent.monitor.ControlSocket;
import dev.millrace.agent.monitor.Jmx;
import dev.millrace.agent.monitor.ReloadResult;
import dev.millrace.api.Deadline;
import dev.millrace.api.Scheduler;
import dev.millrace.api.config.Problems;
import dev.millrace.api.config.Registry;
import java.io.File;
import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.jar.JarEntry;
import java.util.jar.JarFile;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.slf4j.LoggerFactory;
import picocli.CommandLine.Command;

/** Loads the classes that real work needs. The launcher has the JVM archive them when this ends. */
@Command(
        name = "prepare",
        description = "Makes later starts quicker. Run it after unpacking Millrace or upgrading Java.")
final class PrepareCommand implements Callable<Integer> {
    /** The clients' classes are loaded by name, since there is no server to try them on. */
    private static final Pattern CLIENTS = Pattern.compile(String.join(
            "|",
            "dev/millrace/(?!plugins).*",
            "org/postgresql/(copy|core|jdbc|util)/.*",
            "org/apache/kafka/clients/((admin|consumer)/(internals/)?)?[^/]+",
            "org/apache/kafka/common/(config|errors|metrics|network|protocol|record|requests|utils)/.*",
            "org/apache/kafka/common/message/\\w+Data\\.class",
            "org/apache/hadoop/(conf|io/retry|ipc|net|security|metrics2/lib|thirdparty/protobuf)/[^/]+",
            "org/apache/hadoop/hdfs/(protocol(PB|/datatransfer)?/)?[^/]+",
            "org/apache/hadoop/hdfs/protocol/proto/(ClientNamenodeProtocol|Hdfs|DataTransfer)Protos.*"));

    private static final String AGENT = """
        a.sources = r
        a.channels = memory file
        a.sinks = k1 k2
        a.sources.r.type = taildir
        a.sources.r.filegroups = g
        a.sources.r.filegroups.g = HOME/a.conf
        a.sources.r.positionFile = HOME/positions
        a.sources.r.channels = memory file
        a.channels.memory.type = memory
        a.channels.file.type = file
        a.channels.file.minimumRequiredSpace = 1048576
        a.sinks.k1.type = hdfs
        a.sinks.k1.hdfs.path = file://HOME/out/%Y
        a.sinks.k1.hdfs.fileType = DataStream
        a.sinks.k1.channel = file
        a.sinks.k2.type = null
        a.sinks.k2.channel = memory
        """;

    @Override
    public Integer call() throws IOException, InterruptedException {
        Path home = Files.createTempDirectory("millrace-");
        PrintStream out = System.out;
        PrintStream err = System.err;
        System.setProperty("millrace.log.level", "off");
        System.setProperty("user.home", home.toString());
        System.setOut(new PrintStream(OutputStream.nullOutputStream(), false, UTF_8));
        System.setErr(System.out);
        try {
            tryTheAgent(home);
            tryTheLoader(home);
            loadClients();
        } finally {
            System.setOut(out);
            System.setErr(err);
            try (Stream<Path> made = Files.walk(home)) {
                for (Path path : made.sorted(Comparator.reverseOrder()).toList()) {
                    Files.delete(path);
                }
            }
        }
        return 0;
    }

    private static void tryTheAgent(Path home) throws IOException, InterruptedException {
        Path conf = Files.writeString(home.resolve("a.conf"), AGENT.replace("HOME", home.toString()));
        Registry registry = Registry.load();
        Topology topology =
                ConfigLoader.load(List.of(conf), "a", registry, new Problems()).orElseThrow();
        try (Agent agent = Agent.start(topology, registry, home.resolve("state"));
                ControlSocket control = new ControlSocket(
                        agent, () -> new ReloadResult(List.of(), Optional.of("this is a trial run")))) {
            new Jmx(agent).update();
            for (Deadline end = Deadline.in(Duration.ofSeconds(10));
                    Files.notExists(home.resolve("out")) && !end.hasPassed(); ) {
                Scheduler.system().sleep(Duration.ofMillis(50));
            }
        }
    }

    private static void tryTheLoader(Path home) throws IOException {
        Files.writeString(home.resolve("in.csv"), "id,time,price,note\n1,2024-03-05 07:08:09,1.5,\"a, b\"\n");
        Path seed = Files.writeString(
                home.resolve("seed.yml"),
                "{in: {type: file, path_prefix: 'HOME/in'}, out: {type: file, path_prefix: 'HOME/out', file_ext: csv, formatter: {type: csv}}}"
                        .replace("HOME", home.toString()));
        String config = home.resolve("config.yml").toString();
        Millrace.run("guess", seed.toString(), "-o", config);
        Millrace.run("preview", config);
        Millrace.run("run", config);
        String csv = Files.readString(Path.of(config));
        Millrace.run(
                "run",
                Files.writeString(Path.of(config), csv.replaceAll("(?s)(formatter:\\s+)type: csv", "$1type: parquet"))
                        .toString());
        String back =
                "{in: {type: file, path_prefix: 'HOME/out', parser: {type: parquet}}, out: {type: file, path_prefix: 'HOME/back', file_ext: jsonl, formatter: {type: jsonl}}}";
        Millrace.run(
                "run",
                Files.writeString(seed, back.replace("HOME", home.toString())).toString());
    }

    private static void loadClients() throws IOException {
        for (String entry : System.getProperty("java.class.path").split(File.pathSeparator, -1)) {
            if (entry.endsWith(".jar")) {
                try (JarFile jar = new JarFile(entry)) {
                    jar.stream()
                            .map(JarEntry::getName)
                            .filter(CLIENTS.asMatchPredicate())
                            .filter(name -> name.endsWith(".class"))
                            .forEach(PrepareCommand::load);
                }
            }
        }
    }

    private static void load(String file) {
        try {
            String name = file.substring(0, file.lastIndexOf('.')).replace('/', '.');
            Class.forName(name, false, PrepareCommand.class.getClassLoader());
        } catch (ClassNotFoundException | LinkageError e) {
            LoggerFactory.getLogger(PrepareCommand.class).debug("{} needs a library that is not shipped", file, e);
        }
    }
}
