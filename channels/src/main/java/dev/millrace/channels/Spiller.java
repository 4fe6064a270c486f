package dev.millrace.channels;

import dev.millrace.api.Failures;
import dev.millrace.api.channel.ChannelContext;
import java.io.IOException;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Writes batches to a {@link SpillFile}, which it creates on demand. Not thread-safe. */
final class Spiller {
    private static final Logger LOG = LoggerFactory.getLogger(Spiller.class);

    private final ChannelContext context;
    private final Object folderLock;
    private @Nullable SpillFile file;
    private boolean isFull;

    /** All spillers of a channel must share the lock, since their files begin under the same name. */
    Spiller(ChannelContext context, Object folderLock) {
        this.context = context;
        this.folderLock = folderLock;
    }

    /** Returns the batch without its events, or as it is if the disk does not take them. */
    BufferedBatch write(BufferedBatch batch) {
        if (isFull) {
            return batch;
        }
        try {
            Optional<SpillFile.Extent> extent = file().write(batch.batch());
            isFull = extent.isEmpty();
            return extent.map(batch::spilledTo).orElse(batch);
        } catch (IOException e) {
            LOG.warn(
                    "Channel {} cannot spill events, so its sink will finish its files early: {}",
                    context.name(),
                    Failures.describe(e));
            isFull = true;
            return batch;
        }
    }

    private SpillFile file() throws IOException {
        SpillFile current = file;
        if (current == null) {
            synchronized (folderLock) {
                current = new SpillFile(context.folder());
                file = current;
            }
        }
        return current;
    }

    /** Makes the next write begin another file, so that this one goes with its last batch. */
    void end() {
        if (file != null) {
            file.release();
        }
        file = null;
        isFull = false;
    }
}
