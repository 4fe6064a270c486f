package dev.millrace.channels.file;

import dev.millrace.api.Failures;
import dev.millrace.api.Metric;
import dev.millrace.api.channel.ChannelContext;
import dev.millrace.storage.LocalFiles;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.channels.Channels;
import java.nio.file.Files;
import java.nio.file.Path;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Decides whether a file channel's disk can take new events, and tells the operator when it cannot. It also keeps a
 * reserve file, which it deletes when a write fails, so that a full disk still has room for the commits that drain the
 * channel. Only the journal's thread uses it.
 */
final class DiskMonitor {
    private static final Logger LOG = LoggerFactory.getLogger(DiskMonitor.class);
    private static final int RESERVE = 4 << 20;

    private final ChannelContext context;
    private final FileChannelSettings settings;
    private final LogFolder folder;
    private final Path reserve;
    private boolean reserved;
    private boolean hasSpace = true;
    private boolean failing;
    private String lastFailure = "";

    DiskMonitor(ChannelContext context, FileChannelSettings settings, LogFolder folder) throws IOException {
        this.folder = folder;
        this.context = context;
        this.settings = settings;
        reserve = context.folder().resolve("reserve");
        reserved = Files.exists(reserve) && Files.size(reserve) == RESERVE;
    }

    /** Whether the last check found the reserve in place, and {@code minimumRequiredSpace} free on some disk. */
    boolean hasSpace() {
        return hasSpace;
    }

    /** Whether a write has failed, and none has succeeded with enough free space since. */
    boolean isFailing() {
        return failing;
    }

    /** Measures the free space, and creates the reserve if it is missing and there is ample room for it. */
    void check() {
        long usable = settings.framing().usableSpace(context.folder());
        if (!reserved && usable >= 2L * RESERVE) {
            reserved = tryReserve();
        }
        boolean hadSpace = hasSpace;
        for (Path other : folder.otherWritable()) {
            usable = Math.max(usable, settings.framing().usableSpace(other));
        }
        hasSpace = reserved && usable >= settings.minimumSpace();
        context.trouble(
                failing
                        ? "it cannot write: " + lastFailure
                        : hasSpace
                                ? ""
                                : "the disk of " + context.folder() + " has less than minimumRequiredSpace free");
        if (hasSpace && !hadSpace) {
            LOG.info("Channel {} has disk space again", context.name());
        } else if (hadSpace && !hasSpace) {
            LOG.warn(
                    "Channel {} takes no new events until {} has minimumRequiredSpace free; it keeps draining",
                    context.name(),
                    context.folder());
        }
    }

    private boolean tryReserve() {
        try (OutputStream out = Channels.newOutputStream(LocalFiles.openPrivate(reserve))) {
            out.write(new byte[RESERVE]);
            return true;
        } catch (IOException stillFull) {
            return false;
        }
    }

    void writeSucceeded() {
        failing &= !hasSpace;
    }

    void writeFailed(IOException failure) {
        context.counter(Metric.PUT_ERRORS).inc();
        lastFailure = Failures.describe(Failures.naming(context.folder(), failure));
        if (!failing) {
            LOG.error("Channel {} cannot write, and keeps trying: {}", context.name(), lastFailure);
        }
        failing = true;
        reserved = false;
        try {
            Files.deleteIfExists(reserve);
        } catch (IOException e) {
            LOG.debug("The reserve cannot be freed", e);
        }
    }
}
