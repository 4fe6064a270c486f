package dev.millrace.simulator;

import dev.millrace.channels.file.SegmentFraming;
import dev.millrace.storage.LocalFiles;
import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Stores a segment as one file in which each frame follows its length. Chronicle cannot map a simulated file. */
final class PlainFraming implements SegmentFraming {
    @Override
    public Path dataFile(Path segment) {
        return segment.resolve("frames");
    }

    @Override
    public Appender create(Path segment) throws IOException {
        LocalFiles.createPrivateFolder(segment);
        FileChannel file = LocalFiles.openPrivate(dataFile(segment));
        return new Appender() {
            private boolean isNameDurable;

            @Override
            public void append(List<ByteBuffer> pieces) throws IOException {
                int length = pieces.stream().mapToInt(ByteBuffer::remaining).sum();
                ByteBuffer frame = ByteBuffer.allocate(Integer.BYTES + length).putInt(length);
                pieces.forEach(piece -> frame.put(piece.duplicate()));
                for (frame.flip(); frame.hasRemaining(); ) {
                    file.write(frame);
                }
            }

            @Override
            public void force() throws IOException {
                file.force(false);
                if (!isNameDurable) {
                    LocalFiles.syncFolder(segment);
                    isNameDurable = true;
                }
            }

            @Override
            public void close() throws IOException {
                file.close();
            }
        };
    }

    @Override
    public Reader read(Path segment) {
        return new Reader() {
            private long position;

            @Override
            public byte @Nullable [] next() {
                try (FileChannel file = FileChannel.open(dataFile(segment))) {
                    return readBytes(
                            file,
                            ByteBuffer.wrap(readBytes(file, Integer.BYTES)).getInt());
                } catch (IOException e) {
                    return null;
                }
            }

            private byte[] readBytes(FileChannel file, int count) throws IOException {
                if (count < 0 || count > file.size() - position) {
                    throw new EOFException();
                }
                byte[] bytes = new byte[count];
                position += LocalFiles.read(file, bytes, count, position);
                return bytes;
            }

            @Override
            public void close() {}
        };
    }

    @Override
    public void takeOver(Path segment) {}

    @Override
    public void delete(Path segment) throws IOException {
        Files.deleteIfExists(dataFile(segment));
        Files.deleteIfExists(segment);
    }

    @Override
    public long usableSpace(Path folder) {
        try {
            return Files.getFileStore(folder).getUsableSpace();
        } catch (IOException e) {
            return 0;
        }
    }
}
