package dev.millrace.simulator.machine;

import dev.millrace.storage.FencingStore;
import dev.millrace.storage.Location;
import dev.millrace.storage.Store;
import dev.millrace.storage.StoreOptions;
import dev.millrace.storage.StoreProvider;
import java.io.IOException;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;

/** The server of a file system like HDFS, which all processes share through {@link LeasedStore}s. It never loses power. */
public final class LeasedDisk {
    public static final String ROOT = "leased://server";
    public static final String MOUNT_POINT = Machine.SERVERS + "hdfs";

    /** The one client that may write each open file. A lease outlives its process. */
    final Map<Inode, LeasedStore> leases = new HashMap<>();

    /** The files that their writers can no longer write, and that do not count as closed yet. */
    final Set<Inode> recovering = new HashSet<>();

    final Disk disk;
    private final Map<Inode, SimulatedProcess> creators = new HashMap<>();
    private final Set<Inode> createdAfterFence = new HashSet<>();

    LeasedDisk(Disk disk) {
        this.disk = disk;
    }

    /** Offers the running machine's shared disk under its scheme. */
    public static final class Provider implements StoreProvider {
        @Override
        public List<String> schemes() {
            return List.of("leased");
        }

        @Override
        public Location locate(String authority, String path) {
            return new Location(ROOT, path);
        }

        @Override
        public Class<? extends Store> ability() {
            return FencingStore.class;
        }

        @Override
        public Store open(String root, StoreOptions options) {
            return new LeasedStore(Mounts.machine());
        }
    }

    void created(Inode file, SimulatedProcess creator, boolean afterFence) {
        creators.put(file, creator);
        if (afterFence) {
            createdAfterFence.add(file);
        }
    }

    /** Lists the files that were created by processes which have ended since. */
    public List<String> orphans() {
        return paths(file -> creators.containsKey(file) && !creators.get(file).isAlive());
    }

    /** Deletes the hidden files that some processes created when they had been fenced already, and says if there were any. */
    public boolean deleteLateFiles(List<SimulatedProcess> processes) throws IOException {
        boolean any = false;
        for (String path : paths(file -> createdAfterFence.contains(file) && processes.contains(creators.get(file)))) {
            if (path.contains("/" + Store.HIDDEN)) {
                disk.delete(path);
                any = true;
            }
        }
        return any;
    }

    List<String> paths(Predicate<Inode> wanted) {
        return disk.files(MOUNT_POINT).keySet().stream()
                .filter(path -> wanted.test(java.util.Objects.requireNonNull(disk.find(path))))
                .toList();
    }
}
