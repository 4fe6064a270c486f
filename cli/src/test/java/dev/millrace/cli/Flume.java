package dev.millrace.cli;

import dev.millrace.storage.LocalFiles;
import dev.millrace.testkit.Events;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.stream.Stream;
import org.slf4j.Logger;

/** Flume's own file channel, running on Flume's released jars. Closing it is a clean stop. */
final class Flume implements AutoCloseable {
    private static final Path JARS = Path.of("../plugins/target").toAbsolutePath();
    private static ClassLoader loader;

    private final BiFunction<String, List<String>, List<String>> channel;
    private final List<String> dataDirs;

    @SuppressWarnings("unchecked") // The class is known.
    Flume(String... settings) throws Exception {
        Map<String, String> keys = new HashMap<>(Map.of(
                "capacity",
                "10000",
                "transactionCapacity",
                "10000",
                "checkpointInterval",
                "3600000",
                "minimumRequiredSpace",
                "1048576"));
        Stream.of(settings).map(setting -> setting.split("=", 2)).forEach(pair -> keys.put(pair[0], pair[1]));
        dataDirs = List.of(keys.get("dataDirs").split(",", -1));
        channel =
                (BiFunction<String, List<String>, List<String>>) loader().loadClass("dev.millrace.samples.FlumeChannel")
                        .getConstructor(Map.class)
                        .newInstance(keys);
    }

    private static synchronized ClassLoader loader() throws IOException {
        if (loader == null) {
            List<URL> urls =
                    new ArrayList<>(List.of(JARS.resolve("test-classes").toUri().toURL()));
            urls.add(Logger.class.getProtectionDomain().getCodeSource().getLocation());
            for (String folder : List.of("flume", "flume/file-channel", "flume-client")) {
                for (Path jar : LocalFiles.list(JARS.resolve(folder))) {
                    urls.add(jar.toUri().toURL());
                }
            }
            loader = new URLClassLoader(urls.toArray(URL[]::new), ClassLoader.getPlatformClassLoader());
        }
        return loader;
    }

    /** Runs {@code checkpoint}, or one of these in a named transaction: {@code take NAME COUNT}, {@code commit NAME}, {@code rollback NAME}. */
    List<String> run(String command) {
        return channel.apply(command, List.of());
    }

    /** Puts events whose header {@code copy} is "é" and their body. */
    void put(String transaction, List<String> bodies) {
        var unused = channel.apply("put " + transaction, bodies);
    }

    /** Commits the numbers of a range, in transactions of that size. */
    void fill(int from, int to, int step) {
        for (int first = from; first < to; first += step) {
            put("source", Events.numbers(first, Math.min(to, first + step)));
            run("commit source");
        }
    }

    List<String> deliver(int events) {
        List<String> taken = run("take sink " + events);
        run("commit sink");
        return taken;
    }

    @Override
    public void close() throws IOException {
        run("stop");
        // Flume deletes these only when its process ends.
        for (String dataDir : dataDirs) {
            Files.delete(Path.of(dataDir, "in_use.lock"));
        }
    }
}
