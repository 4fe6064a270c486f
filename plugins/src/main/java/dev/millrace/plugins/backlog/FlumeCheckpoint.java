package dev.millrace.plugins.backlog;

import com.google.protobuf.InvalidProtocolBufferException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.LongBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import org.apache.flume.channel.file.proto.ProtosFactory;

/**
 * Flume's queue at one moment. It holds pointers, each of which is a log's number in the high half and an offset in the low half.
 *
 * @param writeOrder the records up to this one in the write order are reflected in it
 * @param queue the events that waited for a sink
 * @param openPuts the events of unfinished puts, by transaction
 * @param openTakes the events of unfinished takes, by transaction
 */
record FlumeCheckpoint(
        long writeOrder, Supplier<LongStream> queue, Map<Long, List<Long>> openPuts, Map<Long, List<Long>> openTakes) {
    /** The state before the first record. */
    static final FlumeCheckpoint NONE = new FlumeCheckpoint(0, LongStream::empty, Map.of(), Map.of());

    // The checkpoint file is an array of longs: a header, and then the queue as a ring.
    private static final int WRITE_ORDER_INDEX = 1;
    private static final int INCOMPLETE_INDEX = 4;
    private static final int HEADER_LONGS = 1029;

    private static final int DIGEST_BYTES = 16;

    /** Returns the checkpoint in a folder, if it is whole and has this write order. Any other belongs to other logs, or is stale. */
    static Optional<FlumeCheckpoint> read(Path folder, long writeOrder) throws IOException {
        try (InputStream in = Files.newInputStream(folder.resolve("checkpoint.meta"));
                FileChannel file = FileChannel.open(folder.resolve("checkpoint"))) {
            ProtosFactory.Checkpoint metadata = ProtosFactory.Checkpoint.parseDelimitedFrom(in);
            LongBuffer longs =
                    file.map(FileChannel.MapMode.READ_ONLY, 0, file.size()).asLongBuffer();
            int capacity = longs.limit() - HEADER_LONGS;
            if (metadata == null
                    || metadata.getWriteOrderID() != writeOrder
                    || capacity < Math.max(1, metadata.getQueueSize())
                    || longs.get(WRITE_ORDER_INDEX) != writeOrder
                    || longs.get(INCOMPLETE_INDEX) != 0) {
                return Optional.empty();
            }
            Supplier<LongStream> queue = () -> LongStream.range(0, metadata.getQueueSize())
                    .map(index -> longs.get(HEADER_LONGS + Math.floorMod(metadata.getQueueHead() + index, capacity)));
            Set<Integer> logs = metadata.getActiveLogsList().stream()
                    .map(ProtosFactory.ActiveLog::getLogFileID)
                    .collect(Collectors.toSet());
            Optional<Map<Long, List<Long>>> puts = transactions(folder.resolve("inflightputs"));
            Optional<Map<Long, List<Long>>> takes = transactions(folder.resolve("inflighttakes"));
            return puts.isPresent()
                            && takes.isPresent()
                            && queue.get().allMatch(pointer -> logs.contains(logOf(pointer)))
                    ? Optional.of(new FlumeCheckpoint(writeOrder, queue, puts.get(), takes.get()))
                    : Optional.empty();
        } catch (NoSuchFileException | InvalidProtocolBufferException e) {
            return Optional.empty();
        }
    }

    /** Reads an MD5 digest of the rest, and then each transaction's id, count and pointers. Zeros pad the end. */
    private static Optional<Map<Long, List<Long>>> transactions(Path file) throws IOException {
        byte[] bytes = Files.readAllBytes(file);
        if (bytes.length < DIGEST_BYTES) {
            return Optional.empty();
        }
        byte[] content = Arrays.copyOfRange(bytes, DIGEST_BYTES, bytes.length);
        if (!Arrays.equals(Arrays.copyOf(bytes, DIGEST_BYTES), md5(content))) {
            return Optional.empty();
        }
        Map<Long, List<Long>> transactions = new HashMap<>();
        for (LongBuffer longs = ByteBuffer.wrap(content).asLongBuffer(); longs.hasRemaining(); ) {
            transactions.put(
                    longs.get(),
                    LongStream.range(0, longs.get())
                            .mapToObj(index -> longs.get())
                            .toList());
        }
        return Optional.of(transactions);
    }

    private static byte[] md5(byte[] content) {
        try {
            return MessageDigest.getInstance("MD5").digest(content);
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException(e);
        }
    }

    static long pointer(int log, long offset) {
        return (long) log << Integer.SIZE | offset;
    }

    static int logOf(long pointer) {
        return (int) (pointer >>> Integer.SIZE);
    }
}
