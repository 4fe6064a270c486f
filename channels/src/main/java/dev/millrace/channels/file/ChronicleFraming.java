package dev.millrace.channels.file;

import static java.util.Objects.requireNonNull;

import dev.millrace.api.Failures;
import dev.millrace.storage.LocalFiles;
import dev.millrace.storage.Ownership;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.stream.Stream;
import net.openhft.chronicle.bytes.Bytes;
import net.openhft.chronicle.bytes.SyncMode;
import net.openhft.chronicle.core.io.BackgroundResourceReleaser;
import net.openhft.chronicle.queue.ChronicleQueue;
import net.openhft.chronicle.queue.ExcerptAppender;
import net.openhft.chronicle.queue.ExcerptTailer;
import net.openhft.chronicle.queue.RollCycles;
import net.openhft.chronicle.queue.impl.single.SingleChronicleQueueBuilder;
import net.openhft.chronicle.wire.DocumentContext;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Stores each segment as a Chronicle queue, with one document for each frame. It avoids four of Chronicle's features:
 *
 * <ul>
 *   <li>Chronicle rolls files by the clock. Its clock is fixed here, so each queue has one file.
 *   <li>Chronicle's sync is not durable and hides failures. The file is forced through a separate descriptor.
 *   <li>On a full disk, writes to Chronicle's memory mapping are lost without an error. The file is filled with zeros ahead
 *       of them through that descriptor, which does report the error.
 *   <li>Chronicle's locks outlive a killed process. {@link #takeOver} deletes them.
 * </ul>
 */
public final class ChronicleFraming implements SegmentFraming {

    /** How far the zeros reach past a frame. It also covers the index blocks that Chronicle puts between documents. */
    private static final int FILL_AHEAD = 256 << 10;

    /** The free space that opening a queue needs, since Chronicle writes to its mappings before they can be filled. */
    private static final long ROOM_TO_CREATE = 1 << 20;

    private static final int TIMEOUT_MILLIS = 500;
    private static final ByteBuffer ZEROS =
            ByteBuffer.allocateDirect(FILL_AHEAD).asReadOnlyBuffer();

    static {
        Stream.of("analytics", "announcer", "disk.monitor")
                .forEach(part -> System.setProperty("chronicle." + part + ".disable", "true"));
    }

    @Override
    public Path dataFile(Path folder) {
        return folder.resolve("19700101F.cq4");
    }

    /** Deletes Chronicle's lock file, which would block readers whenever another process has the dead one's id. */
    @Override
    public void takeOver(Path folder) throws IOException {
        Files.deleteIfExists(folder.resolve("metadata.cq4t"));
    }

    @Override
    public long usableSpace(Path folder) {
        return folder.toFile().getUsableSpace();
    }

    @Override
    public void delete(Path folder) throws IOException {
        // Chronicle unmaps closed files in the background, and a deleted file frees no space while it is mapped.
        BackgroundResourceReleaser.releasePendingResources();
        for (Path file : LocalFiles.list(folder)) {
            Files.delete(file);
        }
        Files.deleteIfExists(folder);
    }

    private ChronicleQueue open(Path folder) throws IOException {
        if (usableSpace(folder) < ROOM_TO_CREATE) {
            throw new FileSystemException(folder.toString(), null, "No space left on device");
        }
        return SingleChronicleQueueBuilder.binary(folder)
                .rollCycle(RollCycles.FAST_DAILY)
                .timeProvider(() -> 0)
                .syncMode(SyncMode.NONE)
                .timeoutMS(TIMEOUT_MILLIS)
                .build();
    }

    private static void makePrivate(Path folder) throws IOException {
        for (Path file : LocalFiles.list(folder)) {
            Files.setPosixFilePermissions(file, PosixFilePermissions.fromString("rw-------"));
            Ownership.inherit(file);
        }
    }

    @Override
    public Appender create(Path folder) throws IOException {
        LocalFiles.createPrivateFolder(folder);
        try {
            return new QueueAppender(folder, open(folder));
        } catch (RuntimeException | InternalError e) {
            throw new IOException("cannot begin " + folder + "; is the disk full?", e);
        }
    }

    @Override
    public Reader read(Path folder) {
        return new QueueReader(folder);
    }

    private final class QueueAppender implements Appender {
        private final Path folder;
        private final ChronicleQueue queue;
        private @Nullable ExcerptAppender appender;
        private @Nullable FileChannel file;
        private long filled;

        QueueAppender(Path folder, ChronicleQueue queue) {
            this.folder = folder;
            this.queue = queue;
        }

        @Override
        public void append(List<ByteBuffer> pieces) throws IOException {
            try {
                appender = appender != null ? appender : queue.createAppender();
                try (DocumentContext document = appender.writingDocument()) {
                    write(document, pieces);
                }
            } catch (IOException e) {
                throw Failures.naming(folder, e);
            } catch (RuntimeException | InternalError e) {
                throw new IOException("cannot write to " + folder + "; is the disk full?", e);
            }
        }

        private void write(DocumentContext document, List<ByteBuffer> pieces) throws IOException {
            boolean whole = false;
            try {
                Bytes<?> bytes = requireNonNull(document.wire()).bytes();
                preallocate(
                        bytes.writePosition(),
                        pieces.stream().mapToInt(ByteBuffer::remaining).sum());
                pieces.forEach(
                        piece -> bytes.write(piece.array(), piece.arrayOffset() + piece.position(), piece.remaining()));
                whole = true;
            } finally {
                if (!whole) {
                    document.rollbackOnClose();
                }
            }
        }

        /** Makes the file system allocate the blocks for a frame now, while a full disk still causes an exception. */
        private void preallocate(long position, int length) throws IOException {
            if (file == null) {
                file = FileChannel.open(dataFile(folder), StandardOpenOption.WRITE);
                makePrivate(folder);
                file.force(true);
                LocalFiles.syncFolder(folder);
            }
            filled = Math.max(filled, position);
            while (filled < position + length + FILL_AHEAD) {
                filled += file.write(ZEROS.duplicate(), filled);
            }
        }

        @Override
        public void force() throws IOException {
            try {
                requireNonNull(file).force(false);
            } catch (IOException e) {
                throw Failures.naming(folder, e);
            }
        }

        @Override
        public void close() throws IOException {
            try (queue;
                    FileChannel descriptor = file;
                    ExcerptAppender open = appender) {
                log().debug("Closing {}", folder);
            } catch (RuntimeException | InternalError e) {
                throw new IOException(e);
            }
        }
    }

    private final class QueueReader implements Reader {
        private final Path folder;
        private @Nullable ChronicleQueue queue;
        private @Nullable ExcerptTailer tailer;

        QueueReader(Path folder) {
            this.folder = folder;
        }

        @Override
        public byte @Nullable [] next() {
            try {
                if (tailer == null) {
                    queue = open(folder);
                    makePrivate(folder);
                    tailer = queue.createTailer();
                }
                // Chronicle rejects a second thread, but the sinks of a channel share this reader under a lock.
                tailer.singleThreadedCheckReset();
                try (DocumentContext document = tailer.readingDocument()) {
                    return document.isPresent()
                            ? copy(requireNonNull(document.wire()).bytes())
                            : null;
                }
            } catch (IOException | RuntimeException | InternalError | AssertionError e) {
                log().debug("Chronicle cannot read on in {}", folder, e);
                return null;
            }
        }

        private static byte @Nullable [] copy(Bytes<?> bytes) {
            if (bytes.readRemaining() > MAX_FRAME + Long.BYTES) {
                return null;
            }
            byte[] frame = new byte[(int) bytes.readRemaining()];
            bytes.read(frame);
            return frame;
        }

        @Override
        public void close() {
            if (tailer != null) {
                tailer.singleThreadedCheckReset();
                tailer.close();
            }
            if (queue != null) {
                queue.close();
            }
        }
    }

    /** Every command loads this class, and starting Log4j would be a quarter of a short load. */
    private static Logger log() {
        return LoggerFactory.getLogger(ChronicleFraming.class);
    }
}
