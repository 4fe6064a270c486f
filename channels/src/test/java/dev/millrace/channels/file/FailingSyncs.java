package dev.millrace.channels.file;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;

/** Chronicle's framing, on a disk that fails a sync after the frames have reached the file. */
final class FailingSyncs implements SegmentFraming {
    final AtomicBoolean failNext = new AtomicBoolean();
    private final SegmentFraming real = new ChronicleFraming();

    @Override
    public Appender create(Path segment) throws IOException {
        Appender appender = real.create(segment);
        return new Appender() {
            @Override
            public void append(List<ByteBuffer> pieces) throws IOException {
                appender.append(pieces);
            }

            @Override
            public void force() throws IOException {
                if (failNext.getAndSet(false)) {
                    throw new IOException("Input/output error");
                }
                appender.force();
            }

            @Override
            public void close() throws IOException {
                appender.close();
            }
        };
    }

    @Override
    public Path dataFile(Path segment) {
        return real.dataFile(segment);
    }

    @Override
    public Reader read(Path segment) {
        return real.read(segment);
    }

    @Override
    public void takeOver(Path segment) throws IOException {
        real.takeOver(segment);
    }

    @Override
    public void delete(Path segment) throws IOException {
        real.delete(segment);
    }

    @Override
    public long usableSpace(Path folder) {
        return real.usableSpace(folder);
    }
}
