package dev.millrace.simulator.machine;

import static java.util.Objects.requireNonNull;

import org.jspecify.annotations.Nullable;

/** Says which machine, if any, the paths of this JVM lead to. */
final class Mounts {
    private static volatile @Nullable Machine machine;

    private Mounts() {}

    static void use(@Nullable Machine running) {
        machine = running;
    }

    static Machine machine() {
        return requireNonNull(machine, "no simulation is running");
    }

    static boolean isSimulated(String path) {
        return machine != null && Machine.isSimulated(path);
    }

    /** The id of the running process, or 0 outside a simulation. */
    static long processId() {
        Machine running = machine;
        return running == null ? 0 : running.process().id();
    }
}
