package dev.millrace.records.files;

import dev.millrace.api.page.BadDataException;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;

/** A stream whose failures name its file, and tell damage in the content from a failure to get the bytes. */
public final class NamedStream extends InputStream {
    /** A call into a decoder. */
    public interface Step<T> {
        T take() throws IOException;
    }

    /** Is told how many bytes each read has given. It may throw to end the reading. */
    interface Counter {
        void add(long bytes) throws IOException;
    }

    /** The stored bytes could not be read, so another run may succeed. */
    static final class ReadFailure extends IOException {
        ReadFailure(String name, IOException cause) {
            super(name + " cannot be read", cause);
        }
    }

    private final InputStream in;
    private final String name;
    private final boolean isStored;
    private final Counter counter;

    private NamedStream(InputStream in, String name, boolean isStored, Counter counter) {
        this.in = in;
        this.name = name;
        this.isStored = isStored;
        this.counter = counter;
    }

    static InputStream stored(InputStream raw, String name, Counter counter) {
        return new NamedStream(raw, name, true, counter);
    }

    static InputStream decoded(Step<InputStream> decoder, String name, Counter counter) throws IOException {
        return new NamedStream(blame(name, decoder), name, false, counter);
    }

    /** Runs a step, and reports its failure as damage in the file, unless a layer below has explained it already. */
    public static <T> T blame(String name, Step<T> step) throws IOException {
        try {
            return step.take();
        } catch (IOException | RuntimeException e) {
            String problem = e instanceof EOFException ? " ends too soon; it may have been cut" : " cannot be read";
            throw explained(e).orElseGet(() -> new BadDataException(name + problem, e));
        }
    }

    /** Finds a failure that names its file already. Libraries often wrap it in one of their own. */
    static Optional<IOException> explained(Throwable failure) {
        return Stream.iterate(failure, Objects::nonNull, Throwable::getCause)
                .filter(cause -> cause instanceof ReadFailure || cause instanceof BadDataException)
                .map(IOException.class::cast)
                .findFirst();
    }

    @Override
    public int read() throws IOException {
        byte[] one = new byte[1];
        return read(one, 0, 1) < 0 ? -1 : one[0] & 0xff;
    }

    @Override
    public int read(byte[] into, int from, int length) throws IOException {
        int count;
        try {
            count = isStored ? in.read(into, from, length) : blame(name, () -> in.read(into, from, length));
        } catch (IOException e) {
            throw isStored ? new ReadFailure(name, e) : e;
        }
        counter.add(Math.max(0, count));
        return count;
    }

    @Override
    public void close() throws IOException {
        in.close();
    }
}
