package dev.millrace.testkit;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.net.ConnectException;
import java.net.InetAddress;
import java.net.Socket;
import java.net.URI;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.kafka.clients.producer.ProducerRecord;

/** What {@code scripts/sandbox} runs. */
public final class Sandbox {
    private static final int KAFKA_PORT = 19_092;
    private static final int HDFS_PORT = 18_020;
    private static final String KAFKA = Scratch.LOOPBACK + ":" + KAFKA_PORT;
    private static final String HDFS = "hdfs://" + Scratch.LOOPBACK + ":" + HDFS_PORT;
    private static final String USAGE = """
              scripts/sandbox                  start Kafka and HDFS; Ctrl-C ends them and deletes their data
              scripts/sandbox send [TOPIC]     send the lines of standard input, by default to the topic "events"
              scripts/sandbox ls               list the files on HDFS
              scripts/sandbox cat FILE         print one, unpacked
            """;

    private Sandbox() {}

    public static void main(String[] arguments) throws InterruptedException {
        List<String> words = List.of(arguments);
        try {
            switch (words.isEmpty() ? "start" : words.get(0)) {
                case "start" -> start();
                case "send" -> send(words.size() > 1 ? words.get(1) : "events");
                case "ls" -> hdfs().names().forEach(name -> System.out.println("/" + name));
                case "cat" ->
                    System.out.print(hdfs().text(words.get(words.size() - 1).replaceFirst("^/", "")));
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

    private static void start() throws InterruptedException {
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

    private static Output hdfs() throws IOException {
        return new Output(FileSystem.get(URI.create(HDFS), new Configuration()), HDFS + "/");
    }
}
