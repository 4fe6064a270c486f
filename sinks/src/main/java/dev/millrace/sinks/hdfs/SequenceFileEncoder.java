package dev.millrace.sinks.hdfs;

import dev.millrace.api.Batch;
import dev.millrace.api.HeaderValues;
import dev.millrace.api.sink.Serializer;
import dev.millrace.storage.codec.Codec;
import java.io.ByteArrayOutputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Hadoop's SequenceFile, version 6, keyed by each event's time. With a codec it is block-compressed. It is written here
 * so that the file can be truncated at any commit, and so that a local file needs no Hadoop.
 */
final class SequenceFileEncoder implements Serializer.Encoder {
    /** The Hadoop class that the file declares for its values. */
    enum Values {
        WRITABLE("Writable", "BytesWritable"),
        TEXT("Text", "Text");

        private final String spelling;
        private final String className;

        Values(String spelling, String className) {
            this.spelling = spelling;
            this.className = className;
        }

        @Override
        public String toString() {
            return spelling;
        }
    }

    private static final String WRITABLES = "org.apache.hadoop.io.";
    private static final int SYNC_ESCAPE = -1;
    private static final int SYNC_INTERVAL = 100 << 10;
    private static final int BLOCK_SIZE = 1_000_000;

    private final DataOutputStream out;
    private final Values values;
    private final byte[] sync = new byte[16];
    private @Nullable Block block;
    private long sinceSync;

    SequenceFileEncoder(OutputStream file, Values values, @Nullable Codec codec) throws IOException {
        this.out = new DataOutputStream(file);
        this.values = values;
        this.block = codec == null ? null : new Block(codec);
        ThreadLocalRandom.current().nextBytes(sync);
        out.writeBytes("SEQ\6");
        writeName(WRITABLES + "LongWritable");
        writeName(WRITABLES + values.className);
        out.writeBoolean(codec != null);
        out.writeBoolean(codec != null);
        if (codec != null) {
            writeName(codec.nameIn(Codec.Family.HADOOP));
        }
        out.writeInt(0); // No metadata.
        out.write(sync);
    }

    @Override
    public void write(Batch batch, int from, int to) throws IOException {
        HeaderValues times = batch.header("timestamp");
        for (int i = from; i < to; i++) {
            long time = times.number(i);
            long key = time == HeaderValues.NO_NUMBER ? batch.arrival() : time;
            if (block == null) {
                writeRecord(key, batch, i);
            } else {
                block.add(key, batch, i);
            }
        }
    }

    @Override
    public void flush() throws IOException {
        if (block != null) {
            block.flush();
            // A new block frees the old one's buffers, since thousands of files may be open.
            block = new Block(block.codec);
        }
    }

    private void writeRecord(long key, Batch batch, int event) throws IOException {
        if (sinceSync >= SYNC_INTERVAL) {
            writeSync();
        }
        int length = Long.BYTES + valueLength(batch.length(event));
        out.writeInt(length);
        out.writeInt(Long.BYTES);
        out.writeLong(key);
        writeValue(out, batch, event);
        sinceSync += length + 2L * Integer.BYTES;
    }

    private int valueLength(int body) {
        return body + (values == Values.WRITABLE ? Integer.BYTES : 1 + extraBytes(body));
    }

    private void writeValue(DataOutputStream to, Batch batch, int event) throws IOException {
        if (values == Values.WRITABLE) {
            to.writeInt(batch.length(event));
        } else {
            writeVarInt(to, batch.length(event));
        }
        to.write(batch.data(), batch.start(event), batch.length(event));
    }

    private void writeSync() throws IOException {
        out.writeInt(SYNC_ESCAPE);
        out.write(sync);
        sinceSync = 0;
    }

    private void writeName(String name) throws IOException {
        writeVarInt(out, name.length());
        out.writeBytes(name);
    }

    /** Writes Hadoop's VInt. A value up to 127 is one byte. Any other is -112 minus its byte count, then those bytes. */
    private static void writeVarInt(OutputStream to, int value) throws IOException {
        int extra = extraBytes(value);
        to.write(extra == 0 ? value : -112 - extra);
        for (int shift = (extra - 1) * Byte.SIZE; shift >= 0; shift -= Byte.SIZE) {
            to.write(value >>> shift);
        }
    }

    private static int extraBytes(int value) {
        return value <= Byte.MAX_VALUE ? 0 : Integer.BYTES - Integer.numberOfLeadingZeros(value) / Byte.SIZE;
    }

    /** A block of records. Its four buffers are compressed separately: key lengths, keys, value lengths, values. */
    private final class Block {
        private final Codec codec;
        private final List<ByteArrayOutputStream> parts =
                Stream.generate(ByteArrayOutputStream::new).limit(4).toList();
        private final DataOutputStream keys = new DataOutputStream(parts.get(1));
        private final DataOutputStream bodies = new DataOutputStream(parts.get(3));
        private int records;

        Block(Codec codec) {
            this.codec = codec;
        }

        void add(long key, Batch batch, int event) throws IOException {
            writeVarInt(parts.get(0), Long.BYTES);
            keys.writeLong(key);
            writeVarInt(parts.get(2), valueLength(batch.length(event)));
            writeValue(bodies, batch, event);
            records++;
            if (parts.get(1).size() + parts.get(3).size() >= BLOCK_SIZE) {
                flush();
            }
        }

        void flush() throws IOException {
            if (records == 0) {
                return;
            }
            writeSync();
            writeVarInt(out, records);
            for (ByteArrayOutputStream part : parts) {
                ByteArrayOutputStream compressed = new ByteArrayOutputStream();
                try (OutputStream member = codec.encode(compressed, codec.defaultLevel())) {
                    part.writeTo(member);
                }
                writeVarInt(out, compressed.size());
                compressed.writeTo(out);
                part.reset();
            }
            records = 0;
        }
    }
}
