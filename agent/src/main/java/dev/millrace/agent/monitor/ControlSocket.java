package dev.millrace.agent.monitor;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.millrace.agent.Agent;
import dev.millrace.agent.state.EventJson;
import dev.millrace.api.Batch;
import dev.millrace.api.Deadline;
import dev.millrace.api.Threads;
import dev.millrace.storage.LocalFiles;
import java.io.BufferedReader;
import java.io.Closeable;
import java.io.IOException;
import java.io.OutputStream;
import java.net.SocketException;
import java.net.StandardProtocolFamily;
import java.net.UnixDomainSocketAddress;
import java.nio.channels.Channels;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A socket in the state folder that only its owner can open. A client sends one line. {@code status} and {@code tap
 * NAME} are answered with lines of JSON, and {@code reload} with the config's problems and then {@link #RELOADED}. If a
 * request fails, the last line begins with {@link #REFUSAL}.
 */
public final class ControlSocket implements Closeable {
    public static final String REFUSAL = "error: ";
    public static final String RELOADED = "reloaded";

    private static final Logger LOG = LoggerFactory.getLogger(ControlSocket.class);
    private static final Duration TAP_INTERVAL = Duration.ofMillis(500);
    private static final int EVENTS_PER_INTERVAL = 5;
    /** Linux takes 107 bytes for a socket's path. */
    private static final int MAX_PATH = 100;

    private final Agent agent;
    private final Supplier<ReloadResult> reloader;
    private final Path path;
    private final ServerSocketChannel server = ServerSocketChannel.open(StandardProtocolFamily.UNIX);

    private interface Use {
        void of(UnixDomainSocketAddress address) throws IOException;
    }

    /** Listens. The reloader is called on a client's thread, and returns once the reload has ended. */
    public ControlSocket(Agent agent, Supplier<ReloadResult> reloader) throws IOException {
        this.reloader = reloader;
        this.agent = agent;
        path = pathIn(agent.environment().state().path());
        LocalFiles.createPrivateFolder(LocalFiles.parent(path));
        Files.deleteIfExists(path);
        withAddress(path, server::bind);
        Files.setPosixFilePermissions(path, PosixFilePermissions.fromString("rw-------"));
        Threads.daemon("control", this::accept).start();
    }

    public static Path pathIn(Path stateFolder) {
        return stateFolder.resolve("control/socket");
    }

    /** Whether an agent listens in a folder. One that was killed leaves its socket behind. */
    public static boolean answers(Path stateFolder) {
        try (BufferedReader answer = ask(stateFolder, "status")) {
            return true;
        } catch (IOException e) {
            return false;
        }
    }

    /** Sends a request, and gives the lines of the answer. */
    public static BufferedReader ask(Path stateFolder, String request) throws IOException {
        SocketChannel channel = SocketChannel.open(StandardProtocolFamily.UNIX);
        try {
            withAddress(pathIn(stateFolder), channel::connect);
        } catch (SocketException e) {
            channel.close();
            throw new IOException("no agent answers in " + stateFolder + "; does it run, and as this user?", e);
        }
        channel.write(UTF_8.encode(request + "\n"));
        return new BufferedReader(Channels.newReader(channel, UTF_8));
    }

    /** A long path is reached through a short link. */
    private static void withAddress(Path socket, Use use) throws IOException {
        if (socket.toString().getBytes(UTF_8).length <= MAX_PATH) {
            use.of(UnixDomainSocketAddress.of(socket));
            return;
        }
        Path link =
                Files.createSymbolicLink(Path.of("/tmp", "millrace-" + UUID.randomUUID()), LocalFiles.parent(socket));
        try {
            use.of(UnixDomainSocketAddress.of(link.resolve(socket.getFileName())));
        } finally {
            Files.delete(link);
        }
    }

    private void accept() {
        while (server.isOpen()) {
            try {
                SocketChannel client = server.accept();
                Threads.daemon("control client", () -> serve(client)).start();
            } catch (IOException e) {
                LOG.debug("The control socket took no client", e);
                LockSupport.parkNanos(TAP_INTERVAL.toNanos());
            }
        }
    }

    private void serve(SocketChannel client) {
        try (client;
                OutputStream out = Channels.newOutputStream(client)) {
            String request = String.valueOf(new BufferedReader(Channels.newReader(client, UTF_8)).readLine());
            Status status = Status.of(agent);
            String name = request.replaceFirst("^tap ", "");
            Optional<Status.Part> part = status.parts().stream()
                    .filter(each -> each.name().equals(name) || each.id().equalsIgnoreCase(name))
                    .findFirst();
            if (request.equals("status")) {
                out.write((Reports.json(status, id -> List.of()) + "\n").getBytes(UTF_8));
            } else if (request.equals("reload")) {
                reload(out);
            } else if (part.isPresent()) {
                tap(part.get().id(), out);
            } else {
                out.write((REFUSAL + "the agent has no component named " + name + "; it has "
                                + status.parts().stream().map(Status.Part::name).collect(Collectors.joining(", "))
                                + "\n")
                        .getBytes(UTF_8));
            }
        } catch (IOException | InterruptedException e) {
            LOG.debug("A client of the control socket has gone", e);
        }
    }

    private void reload(OutputStream out) throws IOException {
        ReloadResult result = reloader.get();
        StringBuilder answer = new StringBuilder();
        result.problems().forEach(problem -> answer.append(problem).append('\n'));
        answer.append(result.refusal().map(why -> REFUSAL + why).orElse(RELOADED))
                .append('\n');
        out.write(answer.toString().getBytes(UTF_8));
    }

    /** The flow never waits for a tap: it only offers a batch, of which a few events are shown. */
    private void tap(String id, OutputStream out) throws IOException, InterruptedException {
        BlockingQueue<Batch> offered = new ArrayBlockingQueue<>(1);
        while (server.isOpen()) {
            Deadline next = Deadline.in(TAP_INTERVAL);
            // Anew each time, since a reload may have replaced the component.
            try (Closeable tap = agent.environment().vitals(id).tap(offered)) {
                for (int left = EVENTS_PER_INTERVAL; !next.hasPassed(); ) {
                    Batch batch = left == 0 ? null : offered.poll(next.left().toNanos(), TimeUnit.NANOSECONDS);
                    if (batch == null) {
                        LockSupport.parkNanos(next.left().toNanos());
                        continue;
                    }
                    Batch shown = batch.slice(0, Math.min(left, batch.size()));
                    left -= shown.size();
                    EventJson.write(out, shown, Map.of());
                }
            }
            // An empty line, which fails once the client has gone.
            out.write('\n');
        }
    }

    @Override
    public void close() throws IOException {
        try (server) {
            Files.deleteIfExists(path);
        }
    }
}
