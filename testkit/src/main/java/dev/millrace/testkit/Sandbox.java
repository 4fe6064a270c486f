package dev.millrace.testkit;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.net.BindException;
import java.net.ConnectException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.URI;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.kafka.clients.producer.ProducerRecord;

/** What {@code scripts/sandbox} runs. */
public final class Sandbox {
    private static final int KAFKA_PORT = port("SANDBOX_KAFKA_PORT", 19_092);
    private static final int HDFS_PORT = port("SANDBOX_HDFS_PORT", 18_020);
    private static final String KAFKA = Scratch.LOOPBACK + ":" + KAFKA_PORT;
    private static final String HDFS = "hdfs://" + Scratch.LOOPBACK + ":" + HDFS_PORT;
    private static final String USAGE = """
              scripts/sandbox                  start Kafka and HDFS; Ctrl-C ends them and deletes their data
              scripts/sandbox send [TOPIC]     send the lines of standard input, by default to the topic "events"
              scripts/sandbox ls [FOLDER]      list the files on HDFS
              scripts/sandbox cat PATH         print a file, or all files below a folder, unpacked
            SANDBOX_KAFKA_PORT and SANDBOX_HDFS_PORT choose other ports.
            """;

    private Sandbox() {}

    public static void main(String[] arguments) throws InterruptedException {
        List<String> words = List.of(arguments);
        try {
            switch (words.isEmpty() ? "start" : words.get(0)) {
                case "start" -> start();
                case "send" -> send(words.size() > 1 ? words.get(1) : "events");
                case "ls" -> list(words.size() > 1 ? words.get(1) : "/");
                case "cat" -> print(words.get(words.size() - 1));
                default -> throw new IOException("usage:\n" + USAGE);
            }
        } catch (ConnectException e) {
            System.err.println("The sandbox is not running; start it with scripts/sandbox");
            System.exit(1);
        } catch (IOException | RuntimeException e) {
            System.err.println(e.getMessage());
            System.exit(1);
        }
        System.exit(0);
    }

    private static void start() throws IOException, InterruptedException {
        requireFree(KAFKA_PORT);
        requireFree(HDFS_PORT);
        Scratch.forThisJvm(folder -> new KafkaBroker(folder, KAFKA_PORT, Map.of()))
                .createTopic("events", 4);
        HdfsCluster hdfs = Scratch.forThisJvm(folder -> new HdfsCluster(folder, HDFS_PORT));
        System.out.print("Kafka is at " + KAFKA + " and HDFS at " + hdfs.root() + ". In another terminal:\n"
                + "  scripts/agent --conf-file conf/kafka-to-hdfs.conf --name agent1\n" + USAGE);
        new CountDownLatch(1).await();
    }

    private static void send(String topic) throws IOException {
        new Socket(InetAddress.getLoopbackAddress(), KAFKA_PORT).close();
        Stream<String> lines = new BufferedReader(new InputStreamReader(System.in, UTF_8)).lines();
        KafkaBroker.send(KAFKA, lines.map(line -> new ProducerRecord<>(topic, line.getBytes(UTF_8))));
    }

    private static void list(String path) throws IOException {
        files(hdfs(), path).forEach(name -> System.out.println("/" + name));
    }

    private static void print(String path) throws IOException {
        Output hdfs = hdfs();
        for (String name : files(hdfs, path)) {
            System.out.writeBytes(hdfs.text(name).getBytes(UTF_8));
        }
        System.out.flush();
    }

    /** The file at an absolute path, or the files below it. */
    private static List<String> files(Output hdfs, String path) throws IOException {
        String prefix = ("/" + path + "/").replaceAll("/+", "/");
        if (!hdfs.fileSystem().exists(new Path(prefix))) {
            throw new IOException("There is no " + path + " on HDFS");
        }
        return hdfs.names().stream()
                .filter(name -> ("/" + name + "/").startsWith(prefix))
                .toList();
    }

    private static Output hdfs() throws IOException {
        return new Output(FileSystem.get(URI.create(HDFS), new Configuration()), HDFS + "/");
    }

    private static void requireFree(int port) throws IOException {
        try {
            new ServerSocket(port, 1, InetAddress.getLoopbackAddress()).close();
        } catch (BindException e) {
            throw new IOException("Port " + port + " is in use. Is a sandbox running already?", e);
        }
    }

    private static int port(String variable, int usual) {
        String given = System.getenv(variable);
        return given == null ? usual : Integer.parseInt(given);
    }
}
