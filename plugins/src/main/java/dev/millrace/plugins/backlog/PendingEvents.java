package dev.millrace.plugins.backlog;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/** Applies Flume's transactions to its checkpoint. It keeps four bytes for each event that has been put, and for each take. */
final class PendingEvents {
    private static final class Transaction {
        final List<Long> puts = new ArrayList<>();
        final List<Long> takes = new ArrayList<>();
        boolean commitMayBeLost;
    }

    private final long checkpointOrder;
    private final Map<Long, Transaction> open = new HashMap<>();
    private final Map<Integer, IntStream.Builder> added = new HashMap<>();
    private final Map<Integer, IntStream.Builder> removed = new HashMap<>();

    PendingEvents(FlumeCheckpoint checkpoint) {
        checkpointOrder = checkpoint.writeOrder();
        checkpoint.queue().get().forEach(pointer -> note(added, pointer));
        checkpoint.openPuts().forEach((id, pointers) -> transaction(id).puts.addAll(pointers));
        checkpoint.openTakes().forEach((id, pointers) -> {
            transaction(id).takes.addAll(pointers);
            pointers.forEach(pointer -> note(added, pointer));
        });
    }

    boolean isInCheckpoint(long writeOrder) {
        return writeOrder <= checkpointOrder;
    }

    void put(long transaction, long pointer) {
        transaction(transaction).puts.add(pointer);
    }

    void take(long transaction, long pointer) {
        transaction(transaction).takes.add(pointer);
    }

    void commit(long transaction) {
        Transaction ended = open.remove(transaction);
        if (ended != null) {
            ended.puts.forEach(pointer -> note(added, pointer));
            ended.takes.forEach(pointer -> note(removed, pointer));
        }
    }

    void rollBack(long transaction) {
        open.remove(transaction);
    }

    /** Notes damage that may hide a commit. The puts that are open now count unless they are rolled back, so none is lost. */
    void doubtOpenTransactions() {
        open.values().forEach(transaction -> transaction.commitMayBeLost = true);
    }

    /** Returns the ascending offsets of the undelivered events, by the number of each log that has any. */
    Map<Integer, int[]> finish() {
        open.values().stream()
                .filter(transaction -> transaction.commitMayBeLost)
                .forEach(transaction -> transaction.puts.forEach(pointer -> note(added, pointer)));
        Map<Integer, int[]> pending = new HashMap<>();
        for (Integer log : List.copyOf(added.keySet())) {
            int[] taken = drain(removed, log);
            int[] offsets = IntStream.of(drain(added, log))
                    .filter(offset -> Arrays.binarySearch(taken, offset) < 0)
                    .toArray();
            if (offsets.length > 0) {
                pending.put(log, offsets);
            }
        }
        return pending;
    }

    private Transaction transaction(long id) {
        return open.computeIfAbsent(id, absent -> new Transaction());
    }

    private static void note(Map<Integer, IntStream.Builder> byLog, long pointer) {
        byLog.computeIfAbsent(FlumeCheckpoint.logOf(pointer), absent -> IntStream.builder())
                .add((int) pointer);
    }

    /** Removes a log's offsets, and returns each of them once, in ascending order. */
    private static int[] drain(Map<Integer, IntStream.Builder> byLog, Integer log) {
        IntStream.Builder offsets = byLog.remove(log);
        int[] sorted = offsets == null ? new int[0] : offsets.build().sorted().toArray();
        return IntStream.range(0, sorted.length)
                .filter(i -> i == 0 || sorted[i - 1] != sorted[i])
                .map(i -> sorted[i])
                .toArray();
    }
}
