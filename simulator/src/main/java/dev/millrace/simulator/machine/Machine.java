package dev.millrace.simulator.machine;

import java.io.IOException;
import java.nio.file.FileSystemException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.TreeMap;

/** One processor and some disks. While it runs, {@code java.nio.file} reaches those disks in this whole JVM. */
public final class Machine {
    /** The mount points of the two disks on which faults happen. */
    public static final String FIRST_DISK = "/simulated/a";

    public static final String SECOND_DISK = "/simulated/b";

    /** Two folders on the system's disk, on which no call fails. */
    public static final String ETC = "/simulated/etc";

    public static final String TEMP = "/simulated/tmp";

    /** Each folder in this one is the mount point of a further disk, such as that of one agent of a group. */
    public static final String MORE_DISKS = "/simulated/more/";

    /** The paths that stand for servers begin with this. */
    public static final String SERVERS = MORE_DISKS + "server-";

    /** The agent keeps the lock on its id here. */
    private static final String SHARED_MEMORY = "/dev/shm";

    /** The effect of a call. */
    public interface Effect {
        void run() throws IOException;
    }

    private final Random random;
    private final Trace trace;
    private final Processor processor;
    private final Disk first = new Disk(FIRST_DISK);
    private final Disk second = new Disk(SECOND_DISK);
    private final Disk system = new Disk(ETC, SHARED_MEMORY, TEMP, "/simulated/more");
    private final Map<String, Disk> more = new TreeMap<>();
    private final LeasedDisk leasedDisk = new LeasedDisk(disk(LeasedDisk.MOUNT_POINT));
    private Faults faults = (caller, call, path) -> Faults.Fate.SUCCEEDS;

    public Machine(Random random, Trace trace) {
        this.random = random;
        this.trace = trace;
        processor = new Processor(random);
        trace.follow(processor);
    }

    /** Runs some work in a process of its own until all threads have ended, and returns the first failure. */
    public Optional<Throwable> run(String name, Runnable work) throws InterruptedException {
        newProcess().start(name, work);
        Mounts.use(this);
        try {
            return processor.run();
        } finally {
            Mounts.use(null);
        }
    }

    /** Creates a process that has no thread yet. */
    public SimulatedProcess newProcess() {
        return newProcess("");
    }

    /** Creates a process whose threads have the name of a host in the trace. */
    public SimulatedProcess newProcess(String host) {
        return new SimulatedProcess(processor, random, host.isEmpty() ? "" : host + " ");
    }

    /** The process of the running thread. */
    public SimulatedProcess process() {
        return processor.process();
    }

    public void inject(Faults newFaults) {
        faults = newFaults;
    }

    /** Lets the disks forget what was not synced. The caller has killed every process that has a file open. */
    public void cutPower() {
        List.of(first, second, system).forEach(disk -> disk.cutPower(random));
    }

    /** Cuts the power of the one disk that holds a path. */
    public void cutPower(String path) {
        disk(path).cutPower(random);
    }

    /** Puts a new, empty disk in the place of one of the {@link #MORE_DISKS}. */
    public void replaceDisk(String mountPoint) {
        more.remove(mountPoint);
    }

    /** Ends the run because a promise is broken. Unlike an exception, the agent cannot catch this. */
    public void fail(String brokenPromise) {
        process().checkAlive();
        processor.fail(new AssertionError(brokenPromise));
        throw new Killed();
    }

    /** Says where each thread stands. */
    public String stacks() {
        return processor.stacks();
    }

    public Disk disk(String path) {
        if (path.startsWith(MORE_DISKS)) {
            int end = path.indexOf('/', MORE_DISKS.length());
            return more.computeIfAbsent(end < 0 ? path : path.substring(0, end), Disk::new);
        }
        return path.startsWith(FIRST_DISK) ? first : path.startsWith(SECOND_DISK) ? second : system;
    }

    public LeasedDisk leasedDisk() {
        return leasedDisk;
    }

    static boolean isSimulated(String path) {
        return path.startsWith("/simulated") || path.startsWith(SHARED_MEMORY);
    }

    Random random() {
        return random;
    }

    /** Delays a call if that is safe. No shared monitor is held during a call to a server, which spares the slow check. */
    public void delay(String path, Duration time) {
        if (path.startsWith(SERVERS)) {
            process().sleep(time);
        } else {
            process().sleepIfSafe(time);
        }
    }

    /** Makes a call to a server, for which a path on a disk stands. It often takes a moment, and may fail like any call. */
    public void callServer(Faults.Call call, String path, Effect effect) throws IOException {
        if (random.nextInt(4) == 0) {
            delay(path, Duration.ofMillis(1));
        }
        call(call, path, effect);
    }

    /** Makes a call that has its whole effect or none. */
    void call(Faults.Call call, String path, Effect whole) throws IOException {
        call(call, path, whole, () -> {});
    }

    void call(Faults.Call call, String path, Effect whole, Effect half) throws IOException {
        SimulatedProcess caller = process();
        caller.checkAlive();
        Faults.Fate fate = disk(path) == system ? Faults.Fate.SUCCEEDS : faults.decide(caller, call, path);
        caller.checkAlive();
        trace.step(fate == Faults.Fate.SUCCEEDS ? call.name() : call + " " + fate, path);
        switch (fate) {
            case SUCCEEDS, FAILS_AFTERWARDS -> whole.run();
            case FAILS_HALFWAY -> half.run();
            case FAILS -> {}
        }
        if (fate != Faults.Fate.SUCCEEDS) {
            throw new FileSystemException(path, null, "Input/output error");
        }
    }
}
