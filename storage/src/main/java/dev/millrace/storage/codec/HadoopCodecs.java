package dev.millrace.storage.codec;

import java.io.FilterOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.io.compress.CompressionCodec;
import org.apache.hadoop.io.compress.CompressionCodecFactory;

/** The codecs that come from Hadoop. They have a class of their own so that the other codecs do not load Hadoop. */
final class HadoopCodecs {
    private static final CompressionCodecFactory FACTORY = new CompressionCodecFactory(new Configuration(false));

    /** After a write larger than its buffer, a snappy or lz4 stream ends with an empty block, which ends the file. */
    private static final int MAX_WRITE = 32 << 10;

    private HadoopCodecs() {}

    static OutputStream compress(String codecClass, OutputStream out) throws IOException {
        CompressionCodec codec = FACTORY.getCodecByClassName(codecClass);
        return new FilterOutputStream(codec.createOutputStream(out)) {
            @Override
            public void write(byte[] bytes, int from, int length) throws IOException {
                for (int done = 0; done < length; done += MAX_WRITE) {
                    out.write(bytes, from + done, Math.min(MAX_WRITE, length - done));
                }
            }
        };
    }
}
