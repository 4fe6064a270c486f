package dev.millrace.spark.remote;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import java.io.File;
import java.io.IOException;
import java.io.Serializable;
import java.net.UnixDomainSocketAddress;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.stream.Stream;
import org.apache.spark.SparkConf;
import org.apache.spark.api.java.JavaSparkContext;
import org.jspecify.annotations.Nullable;
import scala.reflect.ClassTag$;
import scala.runtime.BoxedUnit;

/** The main class of the Spark application. It runs the coordinator's jobs, and ends when the coordinator has gone. */
public final class Driver {
    /** The coordinator names this class without loading it, since it does not have Spark's classes. */
    public static final String NAME = "dev.millrace.spark.remote.Driver";

    private final Link link;
    private final BlockingQueue<Optional<Link.Job>> jobs = new LinkedBlockingQueue<>();
    private @Nullable JavaSparkContext spark;
    private volatile boolean isDisconnected;

    private Driver(Link link) {
        this.link = link;
    }

    /** The argument is the coordinator's socket, in a folder that this process deletes in case the coordinator cannot. */
    public static void main(String[] arguments) throws Exception {
        Path socket = Path.of(arguments[0]);
        Runtime.getRuntime()
                .addShutdownHook(new Thread(() -> deleteTree(socket.toFile().getParentFile())));
        new Driver(new Link(SocketChannel.open(UnixDomainSocketAddress.of(socket)))).serve();
        System.exit(0);
    }

    private static void deleteTree(File file) {
        if (!Files.isSymbolicLink(file.toPath())) {
            Stream.of(requireNonNullElse(file.listFiles(), new File[0])).forEach(Driver::deleteTree);
        }
        file.delete();
    }

    private void serve() throws IOException, InterruptedException {
        Thread receiver = new Thread(this::receiveJobs, "coordinator");
        receiver.setDaemon(true);
        receiver.start();
        try (JavaSparkContext context = new JavaSparkContext(new SparkConf())) {
            synchronized (this) {
                spark = context;
            }
            link.send(new Link.Started(context.sc().applicationId(), context.version()));
            for (Optional<Link.Job> job = jobs.take(); job.isPresent() && !isDisconnected; job = jobs.take()) {
                link.send(run(context, job.get()));
            }
        } catch (IOException e) {
            if (!isDisconnected) {
                throw e;
            }
        }
    }

    private void receiveJobs() {
        try {
            while (true) {
                jobs.add(Optional.of((Link.Job) link.receive()));
            }
        } catch (IOException gone) {
            isDisconnected = true;
            jobs.add(Optional.empty());
            synchronized (this) {
                if (spark == null) {
                    // The application may wait in a cluster's queue for ever. Spark's shutdown hooks withdraw it.
                    System.exit(0);
                } else {
                    spark.cancelAllJobs();
                }
            }
        }
    }

    /** Returns the message that ends the job. */
    private Serializable run(JavaSparkContext context, Link.Job job) throws InterruptedException {
        Attempts attempts = new Attempts();
        context.sc().addSparkListener(attempts);
        try {
            if (!job.archive().isEmpty()) {
                context.sc().addArchive(job.archive());
            }
            context.setJobGroup("millrace", job.title(), true);
            context.sc()
                    .runJob(
                            context.parallelize(job.requests(), job.requests().size())
                                    .rdd(),
                            new RemoteCall(context.broadcast(job.worker()), job.allowsRepeats()),
                            (Object request, byte[] reply) -> pass(new Link.Reply((Integer) request, reply)),
                            ClassTag$.MODULE$.<byte[]>apply(byte[].class));
            return new Link.Done(attempts.awaitEnd() != job.requests().size());
        } catch (Exception e) {
            attempts.awaitEnd();
            return e.getCause() instanceof RemoteCall.AttemptFailed last
                    ? last.reply()
                    : new Link.Failed(String.valueOf(e.getMessage()));
        } finally {
            context.sc().removeSparkListener(attempts);
        }
    }

    /** Spark calls this once for each request, with the first attempt that succeeded. */
    private BoxedUnit pass(Link.Reply reply) {
        try {
            link.send(reply);
        } catch (IOException gone) {
            isDisconnected = true;
            requireNonNull(spark).cancelAllJobs();
        }
        return BoxedUnit.UNIT;
    }
}
