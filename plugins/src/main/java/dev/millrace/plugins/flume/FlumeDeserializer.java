package dev.millrace.plugins.flume;

import dev.millrace.api.Batches;
import dev.millrace.api.load.Input;
import dev.millrace.api.source.FileDeserializer;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.CodingErrorAction;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import org.apache.flume.Event;
import org.apache.flume.serialization.DecodeErrorPolicy;
import org.apache.flume.serialization.EventDeserializer;
import org.apache.flume.serialization.PositionTracker;
import org.apache.flume.serialization.ResettableFileInputStream;
import org.slf4j.LoggerFactory;

/** Runs a Flume deserializer. It is marked after each batch, as in Flume, and never reset: a replay builds a new one. */
record FlumeDeserializer(EventDeserializer.Builder builder, Map<String, String> keys) implements FileDeserializer {
    @Override
    public Events open(Input input) throws IOException {
        Mark mark = new Mark(input);
        BoundedStream stream = new BoundedStream(input, mark);
        try {
            return new Pass(call(() -> builder.build(new org.apache.flume.Context(keys), stream)), stream, mark);
        } catch (IOException | RuntimeException | LinkageError e) {
            stream.close();
            throw e;
        }
    }

    /** A missing class is no fault of the file's, so that error passes. */
    private static <T> T call(Callable<T> work) throws IOException {
        try {
            return FlumeBridge.inPluginContext(work);
        } catch (CharacterCodingException e) {
            throw new IOException("it is not in the source's inputCharset throughout; set that, or decodeErrorPolicy");
        } catch (Exception | StackOverflowError | AssertionError e) {
            LoggerFactory.getLogger(FlumeDeserializer.class).debug("The failure in full", e);
            throw new IOException(FlumeBridge.reason(e));
        }
    }

    private record Pass(EventDeserializer plugin, BoundedStream stream, Mark mark) implements Events {
        @Override
        public boolean read(int wanted, Batches events) throws IOException {
            return call(() -> {
                List<Event> found = plugin.readEvents(wanted);
                found.forEach(event -> EventCopies.add(event, events.current()));
                plugin.mark();
                return !found.isEmpty();
            });
        }

        /** A plugin whose {@code mark} does nothing would give a file's events twice if the file grew. */
        @Override
        public long position() {
            return Math.min(stream.length(), mark.isStored ? mark.position : stream.position());
        }

        @Override
        public void close() throws IOException {
            try (stream) {
                call(() -> {
                    plugin.close();
                    return true;
                });
            }
        }
    }

    /** The position that the plugin has marked. The source stores it with the events, so it is only kept in memory here. */
    private static final class Mark implements PositionTracker {
        private final String file;
        private long position;
        private boolean isStored;

        Mark(Input input) {
            file = input.file().toString();
            position = input.from();
        }

        @Override
        public void storePosition(long marked) {
            position = marked;
            isStored = true;
        }

        @Override
        public long getPosition() {
            return position;
        }

        @Override
        public String getTarget() {
            return file;
        }

        @Override
        public void close() {}
    }

    /** Flume's own stream, to which plugins may cast what they get, but ending at the size that the source has seen. */
    private static final class BoundedStream extends ResettableFileInputStream {
        private final long size;

        /** The bytes of a surrogate pair are used up by its first half. */
        private boolean isInPair;

        BoundedStream(Input input, Mark mark) throws IOException {
            super(input.file().toFile(), mark, DEFAULT_BUF_SIZE, input.charset(), policyOf(input.onError()));
            size = input.size();
        }

        private static DecodeErrorPolicy policyOf(CodingErrorAction action) {
            return Map.of(
                            CodingErrorAction.REPLACE,
                            DecodeErrorPolicy.REPLACE,
                            CodingErrorAction.IGNORE,
                            DecodeErrorPolicy.IGNORE)
                    .getOrDefault(action, DecodeErrorPolicy.FAIL);
        }

        long position() {
            try {
                return tell();
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }

        @Override
        public long length() {
            return size;
        }

        @Override
        public synchronized int read(byte[] into, int from, int wanted) throws IOException {
            return tell() >= size ? -1 : super.read(into, from, (int) Math.min(wanted, size - tell()));
        }

        @Override
        public synchronized int readChar() throws IOException {
            int next = tell() >= size && !isInPair ? -1 : super.readChar();
            isInPair = Character.isHighSurrogate((char) next);
            return next;
        }
    }
}
