package dev.millrace.api.load;

import dev.millrace.api.page.Bytes;
import dev.millrace.api.page.PageWriter;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;

/** An entry of an input's {@code decoders} or an output's {@code encoders}. Several threads use it at once. */
public interface Compression {
    /** Leaves the bytes as they are. */
    Compression NONE = new Compression() {
        @Override
        public InputStream decode(InputStream in) {
            return in;
        }

        @Override
        public OutputStream encode(OutputStream out) {
            return out;
        }
    };

    /** Returns the decoded bytes of a stream. Closing the result closes that stream. */
    InputStream decode(InputStream in) throws IOException;

    /** Returns a stream that encodes into another. Closing it ends the encoded data, and closes the other. */
    OutputStream encode(OutputStream out) throws IOException;

    /**
     * Begins a file that arrives in pieces. By default one thread encodes them all. A format whose pieces are independent
     * overrides this, so that every core can compress.
     */
    default PieceWriter open(OutputStream out) throws IOException {
        OutputStream encoded = encode(out);
        return new PieceWriter() {
            @Override
            public PageWriter.Step compress(Bytes piece) {
                return () -> piece.writeTo(encoded);
            }

            @Override
            public void finish() throws IOException {
                encoded.close();
            }
        };
    }

    /** Writes one file in the two steps of a {@link PageWriter}. */
    interface PieceWriter {
        /** Any thread may compress a piece. One thread runs the returned steps, in the order of the pieces. */
        PageWriter.Step compress(Bytes piece) throws IOException;

        /** Ends the file after the last step, and closes its stream. */
        void finish() throws IOException;
    }
}
