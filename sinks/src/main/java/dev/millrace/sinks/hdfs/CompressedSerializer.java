package dev.millrace.sinks.hdfs;

import dev.millrace.api.Batch;
import dev.millrace.api.Context;
import dev.millrace.api.HeaderValues;
import dev.millrace.api.page.Bytes;
import dev.millrace.api.sink.Serializer;
import dev.millrace.records.Bzip2Stream;
import dev.millrace.storage.codec.Codec;
import java.io.IOException;
import java.io.OutputStream;
import org.jspecify.annotations.Nullable;

/** Compresses another serializer's output, so that the file can be truncated at any cut. */
record CompressedSerializer(Codec codec, Serializer inner) implements Serializer {
    /** A codec holds up to about this much, so a file gets one before its next cut only once it has as much to compress. */
    private static final int BUFFER = 512 << 10;

    @Override
    public Batch screen(Batch batch, Context context) throws IOException {
        return inner.screen(batch, context);
    }

    @Override
    public HeaderValues kinds(Batch screened) {
        return inner.kinds(screened);
    }

    @Override
    public Encoder open(OutputStream out, Context context) throws IOException {
        Compressor compressor = codec == Codec.BZIP2 ? new Bzip2Blocks(out) : new Members(codec, out);
        Encoder encoder = inner.open(compressor, context);
        return new Encoder() {
            @Override
            public void write(Batch batch, int from, int to) throws IOException {
                encoder.write(batch, from, to);
            }

            @Override
            public void cut() throws IOException {
                encoder.cut();
                compressor.cut();
            }

            @Override
            public void finish() throws IOException {
                encoder.finish();
                compressor.cut();
                out.write(trailer());
            }

            @Override
            public byte[] trailer() {
                return compressor.trailer();
            }
        };
    }

    private abstract static class Compressor extends OutputStream {
        /** Writes out all that it holds back. */
        abstract void cut() throws IOException;

        /** The bytes that complete the file after a cut. */
        abstract byte[] trailer();
    }

    /** Ends a block at each cut. The file is one stream, since some readers take no second. */
    private static final class Bzip2Blocks extends Compressor {
        private static final int BLOCK = Bzip2Stream.blockInput(Bzip2Stream.MAX_LEVEL);

        private final Bzip2Stream stream;
        private Bytes pending = new Bytes(0);

        Bzip2Blocks(OutputStream out) {
            stream = new Bzip2Stream(out, Bzip2Stream.MAX_LEVEL);
        }

        @Override
        public void write(int value) throws IOException {
            pending.write(value);
            cutIfFull();
        }

        @Override
        public void write(byte[] bytes, int from, int length) throws IOException {
            for (int done = 0, step; done < length; done += step) {
                step = Math.min(length - done, BLOCK - pending.size());
                pending.write(bytes, from + done, step);
                cutIfFull();
            }
        }

        private void cutIfFull() throws IOException {
            if (pending.size() == BLOCK) {
                cut();
            }
        }

        @Override
        void cut() throws IOException {
            stream.write(Bzip2Stream.compress(pending, Bzip2Stream.MAX_LEVEL));
            pending = new Bytes(0); // An idle file holds no buffer.
        }

        @Override
        byte[] trailer() {
            return stream.trailer();
        }
    }

    /** Ends a member at each cut. It begins a member with its first byte, so none is empty and an idle file holds no compressor. */
    private static final class Members extends Compressor {
        private final Codec codec;
        private final OutputStream out;
        private Bytes pending = new Bytes(0);
        private @Nullable OutputStream member;

        Members(Codec codec, OutputStream out) throws IOException {
            this.codec = codec;
            this.out = out;
            out.write(codec.header());
        }

        @Override
        public void write(int value) throws IOException {
            pending.write(value);
            compressIfFull();
        }

        @Override
        public void write(byte[] bytes, int from, int length) throws IOException {
            if (length < BUFFER) {
                pending.write(bytes, from, length);
                compressIfFull();
            } else {
                compress();
                member().write(bytes, from, length);
            }
        }

        @Override
        byte[] trailer() {
            return codec.trailer();
        }

        @Override
        void cut() throws IOException {
            compress();
            pending = new Bytes(0);
            if (member != null) {
                member.close();
                member = null;
            }
        }

        private void compressIfFull() throws IOException {
            if (pending.size() >= BUFFER) {
                compress();
            }
        }

        private void compress() throws IOException {
            if (pending.size() > 0) {
                pending.writeTo(member());
                pending.truncate(0);
            }
        }

        private OutputStream member() throws IOException {
            if (member == null) {
                member = codec.member(out);
            }
            return member;
        }
    }
}
