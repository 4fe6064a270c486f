package dev.millrace.channels;

import dev.millrace.api.Batch;
import dev.millrace.api.Failures;
import dev.millrace.storage.LocalFiles;
import java.io.BufferedOutputStream;
import java.io.ByteArrayInputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Optional;
import java.util.zip.CRC32C;
import java.util.zip.CheckedOutputStream;
import org.slf4j.LoggerFactory;

/**
 * Holds the events of uncommitted batches that do not fit into memory, in case they are rolled back. It is never synced and has
 * no name, since only events that survive a crash in another way are spilled. It closes itself when its writer and all of its
 * batches have released it. Thread-safe.
 */
public final class SpillFile {
    /** A larger transaction is committed instead. That many bytes of events make a Parquet file of 256 MiB or more. */
    private static final long MAX_BYTES = 8L << 30;

    private static final int BUFFER = 64 << 10;

    /** Where one batch lies. */
    public record Extent(SpillFile file, long position, int length, int checksum) {
        Batch read() throws IOException {
            byte[] bytes = file.read(position, length);
            CRC32C actual = new CRC32C();
            actual.update(bytes);
            if ((int) actual.getValue() != checksum) {
                throw new IOException("the disk has damaged spilled events; restart the agent to read them again");
            }
            return Encoding.readBatch(new DataInputStream(new ByteArrayInputStream(bytes)));
        }
    }

    private final Path folder;
    private final FileChannel channel;
    private final long maxBytes;
    private long size;
    private int users = 1;

    /** Creates a file that may take up to a quarter of a folder's free space. One thread at a time may call this for a folder. */
    SpillFile(Path folder) throws IOException {
        this.folder = folder;
        maxBytes = Math.min(MAX_BYTES, Files.getFileStore(folder).getUsableSpace() / 4);
        Path path = folder.resolve("spill");
        channel = LocalFiles.openPrivate(path, StandardOpenOption.READ, StandardOpenOption.TRUNCATE_EXISTING);
        try {
            Files.delete(path);
        } catch (IOException e) {
            channel.close();
            throw e;
        }
    }

    /** Appends a batch, which then uses the file. It returns nothing if the file is full. */
    synchronized Optional<Extent> write(Batch batch) throws IOException {
        if (size + batch.bytes() > maxBytes) {
            return Optional.empty();
        }
        CRC32C checksum = new CRC32C();
        OutputStream file = new CheckedOutputStream(Channels.newOutputStream(channel.position(size)), checksum);
        DataOutputStream out = new DataOutputStream(new BufferedOutputStream(file, BUFFER));
        try {
            Encoding.writeBatch(out, batch);
            out.flush();
        } catch (IOException e) {
            throw Failures.naming(folder, e);
        }
        Extent extent = new Extent(this, size, out.size(), (int) checksum.getValue());
        size += out.size();
        users++;
        return Optional.of(extent);
    }

    private synchronized byte[] read(long position, int length) throws IOException {
        return Channels.newInputStream(channel.position(position)).readNBytes(length);
    }

    synchronized void release() {
        if (--users == 0) {
            try {
                channel.close();
            } catch (IOException e) {
                LoggerFactory.getLogger(SpillFile.class).debug("A spill file did not close cleanly", e);
            }
        }
    }
}
