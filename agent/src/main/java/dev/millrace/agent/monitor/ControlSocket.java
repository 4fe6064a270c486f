package dev.millrace.agent.monitor;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.millrace.agent.Agent;
import dev.millrace.agent.config.ComponentId;
import dev.millrace.agent.config.Topology;
import dev.millrace.agent.state.EventJson;
import dev.millrace.api.Batch;
import dev.millrace.api.Deadline;
import dev.millrace.api.Scheduler;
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
import java.util.UUID;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.TimeUnit;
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

    private interface SocketCall {
        void accept(UnixDomainSocketAddress address) throws IOException;
    }

    /** Starts to listen. The reloader is called on a client's thread, and returns once the reload has ended. */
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

    /** Sends a request, and returns the lines of the answer. */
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

    /** Binds or connects to a socket. One whose path is too long is reached through a short symbolic link. */
    private static void withAddress(Path socket, SocketCall call) throws IOException {
        if (socket.toString().getBytes(UTF_8).length <= MAX_PATH) {
            call.accept(UnixDomainSocketAddress.of(socket));
            return;
        }
        Path link =
                Files.createSymbolicLink(Path.of("/tmp", "millrace-" + UUID.randomUUID()), LocalFiles.parent(socket));
        try {
            call.accept(UnixDomainSocketAddress.of(link.resolve(socket.getFileName())));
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
                Scheduler.system().sleep(TAP_INTERVAL);
            }
        }
    }

    private void serve(SocketChannel client) {
        try (client;
                OutputStream out = Channels.newOutputStream(client)) {
            String request = String.valueOf(new BufferedReader(Channels.newReader(client, UTF_8)).readLine());
            switch (request) {
                case "status" -> send(out, StatusReport.of(agent, id -> List.of()));
                case "reload" -> reload(out);
                default -> tap(request.replaceFirst("^tap ", ""), out);
            }
        } catch (IOException | InterruptedException e) {
            LOG.debug("A client of the control socket has gone", e);
        }
    }

    private static void send(OutputStream out, Object line) throws IOException {
        out.write((line + "\n").getBytes(UTF_8));
    }

    private void reload(OutputStream out) throws IOException {
        ReloadResult result = reloader.get();
        for (Object problem : result.problems()) {
            send(out, problem);
        }
        send(out, result.refusal().map(why -> REFUSAL + why).orElse(RELOADED));
    }

    private void tap(String name, OutputStream out) throws IOException, InterruptedException {
        List<ComponentId> all = agent.topology().nodes().map(Topology.Node::id).toList();
        for (ComponentId id : all) {
            if (id.name().equals(name) || id.inMetrics().equalsIgnoreCase(name)) {
                sample(id, out);
                return;
            }
        }
        String names = all.stream().map(ComponentId::name).collect(Collectors.joining(", "));
        send(out, REFUSAL + "the agent has no component named " + name + "; it has " + names);
    }

    /** Sends a few of a component's events in each interval. The flow never waits for a slow client. */
    private void sample(ComponentId id, OutputStream out) throws IOException, InterruptedException {
        BlockingQueue<Batch> offered = new ArrayBlockingQueue<>(1);
        while (server.isOpen()) {
            Deadline next = Deadline.in(TAP_INTERVAL);
            // The tap is renewed in each interval, because a reload may have replaced the component.
            try (Closeable tap = agent.environment().telemetry(id).tap(offered)) {
                int left = EVENTS_PER_INTERVAL;
                for (Batch batch;
                        left > 0 && (batch = offered.poll(next.left().toNanos(), TimeUnit.NANOSECONDS)) != null; ) {
                    EventJson.write(out, batch.slice(0, Math.min(left, batch.size())), Map.of());
                    left -= batch.size();
                }
                Scheduler.system().sleep(next.left());
            }
            // Writing an empty line fails once the client has gone, which ends the tap.
            send(out, "");
        }
    }

    @Override
    public void close() throws IOException {
        try (server) {
            Files.deleteIfExists(path);
        }
    }
}
