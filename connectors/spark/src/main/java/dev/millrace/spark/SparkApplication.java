package dev.millrace.spark;

import dev.millrace.api.config.Node;
import dev.millrace.api.config.Origin;
import dev.millrace.api.config.Secrets;
import dev.millrace.bulk.run.Cluster;
import dev.millrace.bulk.run.ClusterWorker;
import dev.millrace.bulk.run.Messages;
import dev.millrace.spark.remote.Link;
import dev.millrace.spark.remote.Link.Job;
import dev.millrace.storage.LocalFiles;
import java.io.IOException;
import java.io.Writer;
import java.net.StandardProtocolFamily;
import java.net.UnixDomainSocketAddress;
import java.nio.channels.ServerSocketChannel;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import org.apache.commons.io.FileUtils;
import org.jspecify.annotations.Nullable;

/** The coordinator's end of a Spark application. */
final class SparkApplication implements Cluster.Application {
    private final Path folder;
    private final Shipment shipment;
    private final DriverProcess driver;
    private final ServerSocketChannel server;
    private final boolean allowsRepeats;
    private final Messages messages;
    private @Nullable Link link;

    private SparkApplication(
            Path folder, DriverProcess driver, ServerSocketChannel server, boolean allowsRepeats, Messages messages) {
        this.folder = folder;
        this.driver = driver;
        this.server = server;
        this.allowsRepeats = allowsRepeats;
        this.messages = messages;
        shipment = new Shipment(folder);
        driver.onExit(server);
    }

    /** Returns at once, so that the first job's files are packed while Spark starts. */
    static SparkApplication start(
            SparkHome home, Map<String, String> properties, String owner, boolean allowsRepeats, Messages messages)
            throws IOException {
        Path folder = newFolder(owner);
        ServerSocketChannel server = ServerSocketChannel.open(StandardProtocolFamily.UNIX);
        try {
            Path socket = folder.resolve("socket");
            server.bind(UnixDomainSocketAddress.of(socket));
            Properties file = new Properties();
            file.putAll(properties);
            try (Writer out = Files.newBufferedWriter(folder.resolve("spark.properties"))) {
                file.store(out, null);
            }
            ProcessBuilder command = home.submit(folder.resolve("spark.properties"), socket);
            List<String> secrets = Secrets.valuesIn(Node.of(properties, Origin.GENERATED));
            return new SparkApplication(
                    folder, new DriverProcess(command, secrets, messages), server, allowsRepeats, messages);
        } catch (IOException | RuntimeException e) {
            try (server) {
                FileUtils.deleteQuietly(folder.toFile());
                throw e;
            }
        }
    }

    /** Makes a folder that only this user can open, and deletes those of the load's killed runs. */
    private static Path newFolder(String owner) throws IOException {
        String prefix = "millrace-spark-" + owner + "-";
        Path folder = Files.createTempDirectory(prefix);
        for (Path other : LocalFiles.list(LocalFiles.parent(folder))) {
            if (String.valueOf(other.getFileName()).startsWith(prefix)
                    && !other.equals(folder)
                    && Files.isDirectory(other, LinkOption.NOFOLLOW_LINKS)
                    && Files.getOwner(other).equals(Files.getOwner(folder))) {
                FileUtils.deleteQuietly(other.toFile());
            }
        }
        return folder;
    }

    @Override
    public String ship(Path file) throws IOException {
        return shipment.ship(file);
    }

    @Override
    public boolean run(String title, String context, List<String> requests, Cluster.Receiver receiver)
            throws IOException {
        List<String> classPath = shipment.shipClassPath();
        String archive = shipment.pack().map(path -> path.toUri().toString()).orElse("");
        Job job = new Job(
                title,
                archive,
                new Link.Worker(classPath, ClusterWorker.class.getName(), context),
                requests,
                allowsRepeats);
        for (Object event = exchange(job); ; event = exchange(null)) {
            if (event instanceof Link.Started started) {
                messages.note("Running on Spark " + started.version() + " as " + started.id());
            } else if (event instanceof Link.Reply reply) {
                receiver.accept(reply.request(), reply.bytes());
            } else if (event instanceof Link.Done done) {
                return done.hadOtherAttempts();
            } else {
                throw new IOException("Spark has given up: " + driver.safe(((Link.Failed) event).reason()));
            }
        }
    }

    /** Sends a job, if there is one, and returns the driver's next message. */
    private Object exchange(@Nullable Job job) throws IOException {
        try {
            Link open = link != null ? link : new Link(server.accept());
            link = open;
            if (job != null) {
                open.send(job);
            }
            return open.receive();
        } catch (IOException e) {
            disconnect();
            throw driver.failure();
        }
    }

    private void disconnect() throws IOException {
        try (server) {
            if (link != null) {
                link.close();
            }
        }
    }

    @Override
    public void close() throws IOException {
        try (driver) {
            disconnect();
        } finally {
            FileUtils.deleteQuietly(folder.toFile());
        }
    }
}
