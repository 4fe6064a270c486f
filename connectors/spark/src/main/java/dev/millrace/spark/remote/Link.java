package dev.millrace.spark.remote;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.Closeable;
import java.io.EOFException;
import java.io.IOException;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.io.Serializable;
import java.nio.ByteBuffer;
import java.nio.channels.SocketChannel;
import java.util.List;

/**
 * The connection between the coordinator and the driver, and its messages. Both ends run this very jar, and only its user can
 * reach the socket, so the messages are Java objects. One thread may send while another receives.
 */
public final class Link implements Closeable {
    /**
     * How an executor makes the object that answers a job's requests.
     *
     * @param classPath is relative to the folder of Spark's files
     * @param context is passed to the constructor of the class. It holds secrets.
     */
    public record Worker(List<String> classPath, String className, String context) implements Serializable {
        @Override
        public String toString() {
            return className;
        }
    }

    /** Asks the driver to run a job. The archive is the URI of more files for the executors, or is empty. */
    public record Job(String title, String archive, Worker worker, List<String> requests, boolean allowsRepeats)
            implements Serializable {}

    /** The application is running. */
    public record Started(String id, String version) implements Serializable {}

    /** The one reply that counts for a request. */
    @SuppressWarnings("ArrayRecordComponent") // Replies are never compared.
    public record Reply(int request, byte[] bytes) implements Serializable {}

    /** Every request of the job has its reply. */
    public record Done(boolean hadOtherAttempts) implements Serializable {}

    /** Spark has aborted the job. */
    public record Failed(String reason) implements Serializable {}

    private final SocketChannel socket;

    public Link(SocketChannel socket) {
        this.socket = socket;
    }

    /** It uses the channel itself, because a read from a channel's stream would block the writes. */
    public synchronized void send(Serializable message) throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (ObjectOutputStream out = new ObjectOutputStream(bytes)) {
            out.writeObject(message);
        }
        ByteBuffer frame = ByteBuffer.allocate(Integer.BYTES + bytes.size())
                .putInt(bytes.size())
                .put(bytes.toByteArray())
                .flip();
        while (frame.hasRemaining()) {
            socket.write(frame);
        }
    }

    /** Throws {@link EOFException} once the other end has gone. */
    public Object receive() throws IOException {
        byte[] bytes = read(read(Integer.BYTES).getInt(0)).array();
        try (ObjectInputStream in = new ObjectInputStream(new ByteArrayInputStream(bytes))) {
            return in.readObject();
        } catch (ClassNotFoundException e) {
            throw new IOException("the other end runs another version", e);
        }
    }

    private ByteBuffer read(int length) throws IOException {
        ByteBuffer buffer = ByteBuffer.allocate(length);
        while (buffer.hasRemaining()) {
            if (socket.read(buffer) < 0) {
                throw new EOFException();
            }
        }
        return buffer;
    }

    @Override
    public void close() throws IOException {
        socket.close();
    }
}
