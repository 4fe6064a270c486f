package dev.millrace.plugins.backlog;

import com.google.protobuf.InvalidProtocolBufferException;
import dev.millrace.api.channel.FlumeBacklog;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import org.apache.flume.channel.file.proto.ProtosFactory;
import org.jspecify.annotations.Nullable;

/**
 * What Flume has noted beside a log.
 *
 * @param checkpointOrder the write order of the last checkpoint that referred to the log, or 0
 * @param checkpointOffset an offset before which all records are older than that checkpoint
 */
record LogMetadata(long checkpointOrder, long checkpointOffset) {
    private static final String DRAIN =
            ", which Millrace cannot read. Run Flume without its sources until the channel is empty, and then move the log-* files away";

    /** The first bytes of a log of version 2, which has no metadata file. */
    private static final byte[] VERSION_2 = {0, 0, 0, 2};

    /** Reads a log's metadata, and fails if the log's records cannot be decoded. Missing metadata only makes a replay longer. */
    static LogMetadata of(FlumeBacklog.Log log) throws IOException {
        // Flume replaces the file in steps, so a crash may leave it under another name.
        for (String suffix : List.of(".meta", ".meta.tmp", ".meta.old")) {
            ProtosFactory.LogFileMetaData found = read(Path.of(log.file() + suffix));
            if (found != null && found.hasEncryption() && log.length() > 0) {
                throw new IOException(log.file() + " is a log of an encrypted channel" + DRAIN);
            }
            if (found != null) {
                return new LogMetadata(found.getCheckpointWriteOrderID(), found.getCheckpointPosition());
            }
        }
        try (InputStream in = Files.newInputStream(log.file())) {
            if (Arrays.equals(in.readNBytes(VERSION_2.length), VERSION_2)) {
                throw new IOException(log.file() + " is a log of Flume 1.2" + DRAIN);
            }
        }
        return new LogMetadata(0, 0);
    }

    private static ProtosFactory.@Nullable LogFileMetaData read(Path file) throws IOException {
        try (InputStream in = Files.newInputStream(file)) {
            return ProtosFactory.LogFileMetaData.parseDelimitedFrom(in);
        } catch (NoSuchFileException | InvalidProtocolBufferException e) {
            return null;
        }
    }
}
