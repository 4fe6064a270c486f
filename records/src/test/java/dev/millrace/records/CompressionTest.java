package dev.millrace.records;

import static org.assertj.core.api.Assertions.assertThat;

import dev.millrace.api.load.Compression;
import dev.millrace.api.page.Bytes;
import dev.millrace.storage.codec.Codec;
import dev.millrace.storage.codec.ParallelCompression;
import io.airlift.compress.bzip2.BZip2HadoopStreams;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.Random;
import java.util.stream.Stream;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import org.apache.commons.compress.compressors.bzip2.BZip2CompressorInputStream;

class CompressionTest {
    @Property(seed = "9145", tries = 25)
    void bzip2PiecesMakeOneStream(@ForAll long seed) throws IOException {
        Bytes plain = new Bytes(0);
        byte[] file = compress(new Random(seed), plain, Codec.BZIP2);

        // This reader stops after the first stream, and verifies its checksum.
        assertHolds(new BZip2CompressorInputStream(new ByteArrayInputStream(file), false), plain);
        assertHolds(new BZip2HadoopStreams().createInputStream(new ByteArrayInputStream(file)), plain);
    }

    @Provide
    Arbitrary<Codec> codecs() {
        return Arbitraries.of(Codec.GZIP, Codec.BZIP2, Codec.ZSTD);
    }

    @Property(seed = "5355")
    void anyTwoEncodersCanBeChained(@ForAll("codecs") Codec inner, @ForAll("codecs") Codec outer) throws IOException {
        Bytes plain = new Bytes(0);
        byte[] file = compress(new Random(1), plain, inner, outer);

        assertHolds(chain(inner, outer).decode(new ByteArrayInputStream(file)), plain);
    }

    /** Compresses a few random pieces, and adds them to {@code plain}. */
    private static byte[] compress(Random random, Bytes plain, Codec... kinds) throws IOException {
        Bytes file = new Bytes(0);
        Compression.PieceWriter writer = chain(kinds).open(file);
        for (int size : new int[] {0, 1 + random.nextInt(50), random.nextInt(170_000), random.nextInt(3000)}) {
            Bytes piece = new Bytes(size);
            int symbols = 1 + random.nextInt(256);
            int run = random.nextBoolean() ? 1 : 4; // Runs of four grow most in bzip2's run-length encoding.
            for (int value = 0; piece.size() < size; piece.write(value)) {
                value = piece.size() % run == 0 ? random.nextInt(symbols) : value;
            }
            piece.writeTo(plain);
            writer.compress(piece).write();
        }
        writer.finish();
        return file.toArray();
    }

    private static Compression chain(Codec... kinds) {
        return Stream.of(kinds)
                .<Compression>map(kind -> new ParallelCompression(kind, 1))
                .reduce(Compressions::nest)
                .orElseThrow();
    }

    private static void assertHolds(InputStream in, Bytes expected) throws IOException {
        Bytes read = new Bytes(0);
        in.transferTo(read);
        assertThat(read.toArray()).isEqualTo(expected.toArray());
    }
}
