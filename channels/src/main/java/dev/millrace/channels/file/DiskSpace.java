package dev.millrace.channels.file;

import dev.millrace.storage.LocalFiles;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;

/** Says whether a channel may take new events, and keeps a reserve so that a full disk can still record its draining. */
final class DiskSpace {
    private static final int RESERVE = 4 << 20;

    private final LogFolder folder;
    private final Path reserve;
    private final long minimum;
    private boolean reserved;

    DiskSpace(LogFolder folder, long minimum) throws IOException {
        this.folder = folder;
        this.reserve = folder.path().resolve("reserve");
        this.minimum = minimum;
        this.reserved = Files.exists(reserve) && Files.size(reserve) == RESERVE;
    }

    /** The reserve comes first, and is made again as soon as there is ample room for it. */
    boolean admitsEvents() {
        long usable = folder.framing().usableSpace(folder.path());
        if (!reserved && usable >= 2L * RESERVE) {
            reserved = tryReserve();
        }
        return reserved && usable >= minimum;
    }

    private boolean tryReserve() {
        try (FileChannel file = LocalFiles.openPrivate(reserve)) {
            ByteBuffer zeros = ByteBuffer.allocate(RESERVE);
            while (zeros.hasRemaining()) {
                file.write(zeros);
            }
            return true;
        } catch (IOException stillFull) {
            return false;
        }
    }

    void spendReserve() throws IOException {
        reserved = false;
        Files.deleteIfExists(reserve);
    }
}
