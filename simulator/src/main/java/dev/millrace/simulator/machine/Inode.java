package dev.millrace.simulator.machine;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** A file or a folder. Each has two states: what programs see, and what a power cut is sure to leave. */
abstract sealed class Inode {
    final long number;
    int links;
    int descriptors;

    Inode(long number) {
        this.number = number;
    }

    /** A folder. The {@link Disk} keeps the changes that lie between its two states. */
    static final class Folder extends Inode {
        final Map<String, Inode> entries = new TreeMap<>();
        final Map<String, Inode> durableEntries = new TreeMap<>();

        Folder(long number) {
            super(number);
        }
    }

    /** A regular file. */
    static final class Data extends Inode {
        /** Smaller than a real sector, so that the small records of a simulation are torn too. */
        private static final int SECTOR = 64;

        private sealed interface Change {}

        @SuppressWarnings("ArrayRecordComponent") // It is never compared.
        private record Write(int position, byte[] bytes, int count) implements Change {}

        private record Resize(int length) implements Change {}

        private final Bytes durable = new Bytes();
        private final List<Change> unsynced = new ArrayList<>();
        private Bytes visible = new Bytes();

        /** The descriptor that holds the lock. */
        @Nullable
        OpenFile lockHolder;

        Data(long number) {
            super(number);
        }

        int length() {
            return visible.length();
        }

        byte[] read(int position, int count) {
            return visible.read(position, count);
        }

        void write(int position, ByteBuffer source, int count) {
            change(new Write(position, Bytes.takeTrimmed(source, count), count));
        }

        void truncate(int length) {
            change(new Resize(length));
        }

        void sync() {
            unsynced.forEach(change -> apply(change, durable));
            unsynced.clear();
        }

        /** Does what Linux does when a sync fails: the bytes stay readable, but no later sync writes them. */
        void dropUnsyncedWrites() {
            unsynced.removeIf(Write.class::isInstance);
            unsynced.add(new Resize(length()));
        }

        /** Keeps, of what was not synced, nothing, everything, a prefix that may end in mid-write, or some sectors. */
        void cutPower(Random random) {
            if (!unsynced.isEmpty()) {
                switch (random.nextInt(5)) {
                    case 0 -> sync();
                    case 1 -> keepPrefix(random);
                    case 2 -> keepSomeSectors(random);
                    default -> {}
                }
            }
            unsynced.clear();
            visible = durable.copy();
        }

        private void keepPrefix(Random random) {
            int whole = random.nextInt(unsynced.size());
            unsynced.subList(0, whole).forEach(change -> apply(change, durable));
            if (unsynced.get(whole) instanceof Write torn) {
                durable.write(torn.position(), torn.bytes(), random.nextInt(torn.count() + 1));
            }
        }

        private void keepSomeSectors(Random random) {
            for (Change change : unsynced) {
                if (change instanceof Write write) {
                    for (int at = 0; at < write.bytes().length; at += SECTOR) {
                        if (random.nextInt(4) > 0) {
                            byte[] sector = Arrays.copyOfRange(write.bytes(), at, at + SECTOR);
                            durable.write(write.position() + at, sector, Math.min(SECTOR, write.count() - at));
                        }
                    }
                } else if (random.nextBoolean()) {
                    apply(change, durable);
                }
            }
            if (random.nextBoolean()) {
                durable.setLength(length());
            }
        }

        private void change(Change change) {
            apply(change, visible);
            unsynced.add(change);
        }

        private static void apply(Change change, Bytes bytes) {
            if (change instanceof Write write) {
                bytes.write(write.position(), write.bytes(), write.count());
            } else if (change instanceof Resize resize) {
                bytes.setLength(resize.length());
            }
        }
    }
}
