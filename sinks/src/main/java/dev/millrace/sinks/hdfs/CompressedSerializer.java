package dev.millrace.sinks.hdfs;

import dev.millrace.api.Batch;
import dev.millrace.api.Column;
import dev.millrace.api.Context;
import dev.millrace.api.sink.Serializer;
import dev.millrace.storage.Codec;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import org.jspecify.annotations.Nullable;

/** Compresses another serializer's output, with one member between each two cuts. */
record CompressedSerializer(Codec codec, Serializer inner) implements Serializer {
    private static final int BUFFER = 16 << 10;

    @Override
    public Batch screen(Batch batch, Context context) throws IOException {
        return inner.screen(batch, context);
    }

    @Override
    public Column kinds(Batch screened) {
        return inner.kinds(screened);
    }

    @Override
    public Encoder open(OutputStream out, Context context) throws IOException {
        out.write(codec.header());
        Members members = new Members(codec, out);
        Encoder encoder = inner.open(members, context);
        return new Encoder() {
            @Override
            public void write(Batch batch, int from, int to) throws IOException {
                encoder.write(batch, from, to);
            }

            @Override
            public void cut() throws IOException {
                encoder.cut();
                members.end();
            }

            @Override
            public void finish() throws IOException {
                encoder.finish();
                members.end();
                out.write(trailer());
            }

            @Override
            public byte[] trailer() {
                return codec.trailer();
            }
        };
    }

    /** Begins a member with its first byte, so none is empty and an idle file holds no compressor. */
    private static final class Members extends OutputStream {
        private final Codec codec;
        private final OutputStream out;
        private @Nullable OutputStream member;

        Members(Codec codec, OutputStream out) {
            this.codec = codec;
            this.out = out;
        }

        @Override
        public void write(int value) throws IOException {
            member().write(value);
        }

        @Override
        public void write(byte[] bytes, int from, int length) throws IOException {
            if (length > 0) {
                member().write(bytes, from, length);
            }
        }

        void end() throws IOException {
            if (member != null) {
                member.close();
                member = null;
            }
        }

        private OutputStream member() throws IOException {
            if (member == null) {
                member = new BufferedOutputStream(codec.member(out), BUFFER);
            }
            return member;
        }
    }
}
