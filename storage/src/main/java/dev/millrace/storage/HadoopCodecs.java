package dev.millrace.storage;

import java.io.IOException;
import java.io.OutputStream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.io.compress.CompressionCodec;
import org.apache.hadoop.io.compress.CompressionCodecFactory;

/** The codecs that come from Hadoop. A class of its own, so that the others do not load Hadoop. */
final class HadoopCodecs {
    private static final CompressionCodecFactory FACTORY = new CompressionCodecFactory(new Configuration(false));

    private HadoopCodecs() {}

    static OutputStream compress(String codecClass, OutputStream out) throws IOException {
        CompressionCodec codec = FACTORY.getCodecByClassName(codecClass);
        return codec.createOutputStream(out);
    }
}
