package dev.millrace.records.files;

import dev.millrace.api.load.Compression;
import dev.millrace.api.load.SeekableStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.LongConsumer;
import java.util.stream.Stream;

/**
 * The decoders of an input. Each method closes the stream that it is given, and its failures name the file.
 *
 * @param layers outermost first
 */
public record Decoders(List<Compression> layers) {
    public static final Decoders NONE = new Decoders(List.of());

    /** Reads one decoded file, and returns whether the next is wanted too. It need not close the stream. */
    public interface Receiver {
        boolean accept(InputStream in, String name) throws IOException;
    }

    /** Looks for something in one decoded file. */
    public interface Search<T> {
        Optional<T> find(InputStream in, String name) throws IOException;
    }

    public Decoders then(Compression inner) {
        return new Decoders(Stream.concat(layers.stream(), Stream.of(inner)).toList());
    }

    public boolean isEmpty() {
        return layers.isEmpty();
    }

    /** Whether one stored file may give several. */
    public boolean hasArchive() {
        return layers.stream().anyMatch(Archive.class::isInstance);
    }

    /** Whether the stored file is read out of order, so that a {@link SeekableStream} saves a copy of it. */
    public boolean needsSeek() {
        return !isEmpty() && layers.get(0) instanceof Archive archive && archive.needsSeek();
    }

    /** Returns the decoded bytes, and reports each stored byte that they take. There must be no archive. */
    public InputStream decode(InputStream raw, String name, LongConsumer progress) throws IOException {
        InputStream in = NamedStream.stored(raw, name, progress::accept);
        for (Compression layer : layers) {
            InputStream outer = in;
            in = NamedStream.decoded(() -> layer.decode(outer), name, bytes -> {});
        }
        return in;
    }

    /** Passes on each file that a stored one gives, and returns false if the receiver has stopped that. */
    public boolean forEach(InputStream raw, String name, LongConsumer progress, Receiver receiver) throws IOException {
        try (raw) {
            if (hasArchive()) {
                return new Unpacking(this, name, receiver).run(raw, progress);
            }
            try (InputStream in = decode(raw, name, progress)) {
                return receiver.accept(in, name);
            }
        }
    }

    /** Returns the first result of a search through the files. Without decoders the search gets the stream itself. */
    public <T> Optional<T> findFirst(InputStream raw, String name, Search<T> search) throws IOException {
        if (isEmpty()) {
            try (raw) {
                return search.find(raw, name);
            }
        }
        List<T> found = new ArrayList<>();
        forEach(raw, name, bytes -> {}, (in, file) -> {
            search.find(in, file).ifPresent(found::add);
            return found.isEmpty();
        });
        return found.stream().findFirst();
    }
}
