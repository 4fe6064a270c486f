package dev.millrace.storage.codec;

import dev.millrace.api.load.Compression;
import dev.millrace.api.page.Bytes;
import dev.millrace.api.page.PageWriter;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.List;

/** A codec as the loader's decoder or encoder. Each piece becomes a member, or blocks in bzip2, on any thread. */
public record ParallelCompression(Codec codec, int level) implements Compression {
    /** An empty file decodes to nothing, although it is not valid in any of the formats. */
    @Override
    public InputStream decode(InputStream raw) throws IOException {
        InputStream in = new BufferedInputStream(raw, Codec.BUFFER);
        in.mark(1);
        if (in.read() < 0) {
            return in;
        }
        in.reset();
        return codec.decode(in);
    }

    @Override
    public OutputStream encode(OutputStream out) throws IOException {
        return codec.encode(out, level);
    }

    @Override
    public PieceWriter open(OutputStream out) {
        Bzip2Stream bzip2 = codec == Codec.BZIP2 ? new Bzip2Stream(out, level) : null;
        return new PieceWriter() {
            @Override
            public PageWriter.Step compress(Bytes piece) throws IOException {
                if (bzip2 != null) {
                    List<byte[]> blocks = bzip2.compress(piece.data(), 0, piece.size());
                    return () -> bzip2.write(blocks);
                }
                Bytes member = new Bytes(piece.size() / 4);
                if (piece.size() > 0) {
                    try (OutputStream encoder = encode(member)) {
                        piece.writeTo(encoder);
                    }
                }
                return () -> member.writeTo(out);
            }

            @Override
            public void finish() throws IOException {
                if (bzip2 != null) {
                    out.write(bzip2.trailer());
                }
                out.close();
            }
        };
    }
}
