package dev.millrace.records.files;

import dev.millrace.api.load.Compression;
import dev.millrace.api.load.SeekableStream;
import dev.millrace.api.page.BadDataException;
import dev.millrace.records.Compressions;
import dev.millrace.records.typed.WatchedStream;
import dev.millrace.storage.codec.Codec;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.Comparator;
import java.util.HashSet;
import java.util.Optional;
import java.util.Set;
import java.util.function.LongConsumer;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** One pass over a stored file whose decoders include an archive. The limits count over all archives that are nested in it. */
final class Unpacking {
    /** A member's name has these where its bytes are not UTF-8, so that different names may look equal. */
    private static final Pattern UNREADABLE = Pattern.compile("[?\\uFFFD]");

    private final Decoders decoders;
    private final String file;
    private final Decoders.Receiver receiver;
    private final Expansion expansion;

    /** For each decoder, the bytes that it has given, and the bytes that its compressed members have. */
    private final long[] decoded;

    private final long[] decompressed;
    private long stored;
    private int members;

    Unpacking(Decoders decoders, String file, Decoders.Receiver receiver) {
        this.decoders = decoders;
        this.file = file;
        this.receiver = receiver;
        decoded = new long[decoders.layers().size()];
        decompressed = new long[decoded.length];
        expansion = decoders.layers().stream()
                .flatMap(layer -> layer instanceof Archive archive ? Stream.of(archive.expansion()) : Stream.empty())
                .max(Comparator.comparingInt(Expansion::ratio))
                .orElseThrow();
    }

    boolean run(InputStream raw, LongConsumer progress) throws IOException {
        if (decoders.needsSeek() && raw instanceof SeekableStream seekable && seekable.length() > 0) {
            stored = seekable.length();
            progress.accept(stored);
            return apply(0, raw, file);
        }
        InputStream counted = NamedStream.stored(raw, file, bytes -> {
            stored += bytes;
            progress.accept(bytes);
        });
        return apply(0, counted, file);
    }

    /** Applies the decoders from this one on, and returns whether the receiver wants more. */
    private boolean apply(int layer, InputStream in, String name) throws IOException {
        if (layer == decoded.length) {
            return receiver.accept(in, name);
        }
        Compression decoder = decoders.layers().get(layer);
        if (decoder instanceof Archive archive) {
            return unpack(layer, archive, in, name);
        }
        try (InputStream inner = NamedStream.decoded(() -> decoder.decode(in), name, counter(decoded, layer))) {
            return passOn(layer + 1, inner, name);
        }
    }

    /** A checksum is verified only at the end of its stream, which the next layer may not reach. */
    private boolean passOn(int layer, InputStream in, String name) throws IOException {
        boolean goesOn = apply(layer, new WatchedStream(in), name);
        if (goesOn) {
            in.transferTo(OutputStream.nullOutputStream());
        }
        return goesOn;
    }

    private boolean unpack(int layer, Archive archive, InputStream in, String name) throws IOException {
        Set<String> read = new HashSet<>();
        try (MemberReader reader = NamedStream.blame(name, () -> archive.open(in, name))) {
            for (Optional<MemberReader.Member> next = NamedStream.blame(name, reader::next);
                    next.isPresent();
                    next = NamedStream.blame(name, reader::next)) {
                MemberReader.Member member = next.get();
                String path = name + Archive.SEPARATOR + member.path();
                archive.checkCount(file, ++members);
                if (!archive.wants(member, path)) {
                    continue;
                }
                if (!read.add(member.path())
                        && !UNREADABLE.matcher(member.path()).find()) {
                    throw new BadDataException(name + " holds " + member.path()
                            + " more than once, so its rows could be loaded twice; pack the archive anew");
                }
                if (!readMember(layer, member, path)) {
                    return false;
                }
            }
        }
        if (read.isEmpty()) {
            archive.warn(name + " has no member to read");
        }
        return true;
    }

    /** Each member may be compressed in its own way, so its first bytes decide unless the config names a decoder. */
    private boolean readMember(int layer, MemberReader.Member member, String name) throws IOException {
        try (InputStream in =
                new BufferedInputStream(NamedStream.decoded(member.content(), name, counter(decoded, layer)))) {
            in.mark(Codec.MAGIC_LENGTH);
            Optional<Codec> codec = Compressions.detect(in.readNBytes(Codec.MAGIC_LENGTH));
            in.reset();
            boolean hasDecoder =
                    layer + 1 < decoded.length && !(decoders.layers().get(layer + 1) instanceof Archive);
            if (codec.isEmpty() || hasDecoder) {
                return passOn(layer + 1, in, name);
            }
            try (InputStream plain =
                    NamedStream.decoded(() -> codec.get().decode(in), name, counter(decompressed, layer))) {
                return passOn(layer + 1, plain, name);
            }
        }
    }

    private NamedStream.Counter counter(long[] totals, int layer) {
        return bytes -> {
            totals[layer] += bytes;
            expansion.check(file, stored, totals[layer]);
        };
    }
}
