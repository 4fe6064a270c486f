package dev.millrace.testkit;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.concurrent.ThreadLocalRandom;
import java.util.stream.Stream;

/** Ports and folders for test servers. */
public final class Scratch {
    public static final String LOOPBACK = "127.0.0.1";

    private Scratch() {}

    /** A loopback port that is free now. */
    public static int port() {
        try (ServerSocket probe = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            return probe.getLocalPort();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** A name that no other test uses, for a topic or a folder. */
    public static String name() {
        return "t" + Long.toHexString(ThreadLocalRandom.current().nextLong());
    }

    /** Starts a server in a temporary folder. The server is stopped and the folder deleted when the JVM exits. */
    static <T> T forThisJvm(Server<T> server) {
        try {
            Path folder = Files.createTempDirectory("millrace-");
            Watchdog.deleteAfterThisJvm(folder);
            T started = server.startIn(folder);
            // HDFS just ends with the JVM, since its shutdown fails once that has begun.
            if (started instanceof AutoCloseable closeable) {
                // Hadoop's ShutdownHookManager is of no use here: stopping any HDFS cluster removes all of its hooks.
                Runtime.getRuntime().addShutdownHook(new Thread(() -> stop(closeable, folder)));
            }
            return started;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static void stop(AutoCloseable server, Path folder) {
        try {
            server.close();
        } catch (Exception e) {
            System.err.println("Could not stop the server in " + folder + ": " + e);
        }
    }

    public static void delete(Path folder) throws IOException {
        try (Stream<Path> tree = Files.walk(folder)) {
            for (Path path : tree.sorted(Comparator.reverseOrder()).toList()) {
                Files.deleteIfExists(path);
            }
        }
    }

    interface Server<T> {
        T startIn(Path folder) throws IOException;
    }
}
