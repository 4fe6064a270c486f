package dev.millrace.testkit;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.millrace.api.Threads;
import java.io.Closeable;
import java.io.IOException;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The network in front of a server on loopback. It passes bytes on, until it is told to fail. */
public final class FaultyLink implements Closeable {
    private final ServerSocket listener = new ServerSocket(0, 100, InetAddress.getLoopbackAddress());
    private final Set<Socket> open = ConcurrentHashMap.newKeySet();
    private final AtomicReference<@Nullable String> losesAnswerTo = new AtomicReference<>();
    private final AtomicReference<Map.@Nullable Entry<String, String>> interception = new AtomicReference<>();
    private final int target;
    private volatile boolean down;

    public FaultyLink(int target) throws IOException {
        this.target = target;
        Threads.daemon("link", this::accept).start();
    }

    public int port() {
        return listener.getLocalPort();
    }

    /** While it is down, it ends every connection. */
    public void setDown(boolean isDown) throws IOException {
        down = isDown;
        for (Socket socket : isDown ? open : Set.<Socket>of()) {
            socket.close();
        }
    }

    /** The next request that holds this text reaches the server, and its connection then ends in place of the answer. */
    public void loseAnswerTo(String text) {
        losesAnswerTo.set(text);
    }

    /** The next request whose head holds this text does not reach the server, and gets this answer. */
    public void intercept(String text, int status, String body) {
        interception.set(Map.entry(
                text,
                "HTTP/1.1 " + status + " X\r\nConnection: close\r\nContent-Length: " + body.length() + "\r\n\r\n"
                        + body));
    }

    /** Whether every fault that was ordered has happened. */
    public boolean hasStruck() {
        return losesAnswerTo.get() == null && interception.get() == null;
    }

    private void accept() {
        while (!listener.isClosed()) {
            try {
                Socket client = listener.accept();
                if (down) {
                    client.close();
                    continue;
                }
                Socket server = new Socket(InetAddress.getLoopbackAddress(), target);
                AtomicBoolean doomed = new AtomicBoolean();
                pump(client, server, bytes -> {
                    String text = losesAnswerTo.get();
                    if (text != null && bytes.get().contains(text) && losesAnswerTo.compareAndSet(text, null)) {
                        doomed.set(true);
                    }
                    return !answersItself(bytes, client);
                });
                pump(server, client, bytes -> !doomed.get());
            } catch (IOException ignored) {
                // The client sees that its connection has failed.
            }
        }
    }

    private boolean answersItself(Supplier<String> bytes, Socket client) throws IOException {
        Map.Entry<String, String> planned = interception.get();
        if (planned == null || !bytes.get().contains(planned.getKey()) || !interception.compareAndSet(planned, null)) {
            return false;
        }
        client.getOutputStream().write(planned.getValue().getBytes(ISO_8859_1));
        client.shutdownOutput();
        client.getInputStream().transferTo(OutputStream.nullOutputStream());
        return true;
    }

    /** Says whether some bytes pass, or the connection ends. */
    private interface Gate {
        boolean test(Supplier<String> bytes) throws IOException;
    }

    private void pump(Socket from, Socket to, Gate passes) throws IOException {
        open.add(from);
        to.setTcpNoDelay(true);
        Threads.daemon("link", () -> {
                    byte[] buffer = new byte[64 << 10];
                    try (from;
                            to) {
                        for (int read; (read = from.getInputStream().read(buffer)) > 0; ) {
                            int count = read;
                            if (!passes.test(() -> new String(buffer, 0, count, ISO_8859_1))) {
                                break;
                            }
                            to.getOutputStream().write(buffer, 0, count);
                        }
                    } catch (IOException ignored) {
                        // The other direction has ended the connection.
                    }
                    open.remove(from);
                })
                .start();
    }

    @Override
    public void close() throws IOException {
        listener.close();
        setDown(true);
    }
}
