package dev.millrace.records.parquet;

import dev.millrace.api.page.Bytes;
import java.io.IOException;
import shaded.parquet.org.apache.thrift.TBase;
import shaded.parquet.org.apache.thrift.TException;
import shaded.parquet.org.apache.thrift.protocol.TCompactProtocol;
import shaded.parquet.org.apache.thrift.transport.TMemoryBuffer;

/** Encodes Parquet's metadata. The library's own {@code Util} would set up the log, which takes a fifth of a small load. */
final class Thrift {
    private static final int TYPICAL_BYTES = 64;

    private Thrift() {}

    static void write(TBase<?, ?> struct, Bytes out) throws IOException {
        try (TMemoryBuffer buffer = new TMemoryBuffer(TYPICAL_BYTES)) {
            struct.write(new TCompactProtocol(buffer));
            out.write(buffer.getArray(), 0, buffer.length());
        } catch (TException e) {
            throw new IOException("cannot encode Parquet's metadata", e);
        }
    }
}
