package dev.millrace.simulator;

import dev.millrace.api.Deadline;
import dev.millrace.simulator.machine.Faults;
import dev.millrace.simulator.machine.Machine;
import dev.millrace.simulator.machine.SimulatedProcess;
import dev.millrace.simulator.machine.Trace;
import dev.millrace.simulator.plan.Dice;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** Holds the faults that are armed or under way, and applies them to the agent's disk calls. */
final class Saboteur implements Faults {
    private static final List<Fate> FAILURES = List.of(Fate.FAILS, Fate.FAILS_HALFWAY, Fate.FAILS_AFTERWARDS);

    /** Parts of paths at which a fault can aim. The first matches every path. */
    private static final List<String> TARGETS =
            List.of("", "", "/log/", "/channels/", "/out/", "/dead-letters", "/_millrace/");

    /** Fires at the nth call from now that is of some kinds and has a target in its path. */
    private static final class Trigger {
        private final List<Call> counted;
        private final String target;
        private int left;

        Trigger(List<Call> counted, String target, int n) {
            this.counted = counted;
            this.target = target;
            left = n;
        }

        static Trigger never() {
            return new Trigger(List.of(), "", 0);
        }

        boolean firesAt(Call call, String path) {
            return counted.contains(call) && path.contains(target) && --left == 0;
        }
    }

    private final Machine machine;
    private final Trace trace;
    private final Dice dice;
    private final SimulatedProcess operator;
    private final String output;
    private final List<String> breakable;

    /** One sync in this many takes time, during which other threads run. */
    private final int syncsPerPause;

    private Trigger crash = Trigger.never();
    private Trigger failure = Trigger.never();
    private Trigger hang = Trigger.never();
    private Trigger freeze = Trigger.never();
    private boolean crashFollowsFailure;
    private String failingDisk = "";
    private int callsPerFailure = 1;
    private Deadline failingUntil;
    private Deadline lastHangEnds;
    private @Nullable Deadline fullUntil;
    private long troubles;

    /** Creates the faults of a run in which the sinks write below the output folder. The operator meets none.
     *
     * @param breakable the folders that may be out of order for a while
     */
    Saboteur(Machine machine, Trace trace, Dice dice, String output, List<String> breakable) {
        this.machine = machine;
        this.trace = trace;
        this.dice = dice;
        this.output = output;
        this.breakable = breakable;
        operator = machine.process();
        syncsPerPause = dice.pick(List.of(3, 10, 100));
        failingUntil = operator.deadline(Duration.ZERO);
        lastHangEnds = failingUntil;
    }

    /** Kills the agent just before one of its next calls. */
    void armCrash() {
        crash = drawTrigger();
    }

    /** Fails one of the next calls, and perhaps kills the agent while it deals with that. */
    void armFailure() {
        failure = drawTrigger();
        crashFollowsFailure = dice.oneIn(2);
    }

    /** Makes one of the next calls to the output hang, perhaps for longer than a stop may take. */
    void armHang() {
        hang = drawTrigger();
    }

    /** Freezes the whole agent just before one of its next calls, perhaps for longer than its group waits for it. */
    void armFreeze() {
        freeze = drawTrigger();
    }

    /** Fails some or all calls to one disk for a while. */
    void breakDisk() {
        failingDisk = dice.pick(breakable);
        callsPerFailure = dice.upTo(30);
        failingUntil = operator.deadline(dice.millisUpTo(30_000));
    }

    /** Fills one disk for a while. */
    void fillDisk() {
        machine.disk(dice.pick(Machine.FIRST_DISK, output)).fill(dice.upTo(20_000) - 1L, dice.oneIn(2));
        fullUntil = operator.deadline(dice.millisUpTo(30_000));
        troubles++;
    }

    /** Disarms all faults, and waits until no call hangs any longer. */
    void endFaults() {
        crash = Trigger.never();
        failure = Trigger.never();
        hang = Trigger.never();
        freeze = Trigger.never();
        failingUntil = operator.deadline(Duration.ZERO);
        makeRoom();
        operator.sleep(lastHangEnds.left());
    }

    /** Returns a test of whether the disks have given any cause for a failure between now and the time of the test. */
    BooleanSupplier watchForTrouble() {
        long before = troubles;
        return () -> troubles > before || fullUntil != null;
    }

    @Override
    public Fate decide(SimulatedProcess caller, Call call, String path) {
        if (caller == operator) {
            return Fate.SUCCEEDS;
        }
        if (fullUntil != null && fullUntil.hasPassed()) {
            makeRoom();
        }
        if (path.startsWith(output) && hang.firesAt(call, path)) {
            trace.step("hang", path);
            machine.delay(path, drawHang());
        } else if (freeze.firesAt(call, path)) {
            trace.provoked("freeze");
            caller.freeze(drawHang());
            machine.delay(path, Duration.ZERO);
        } else if (dice.oneIn(call == Call.SYNC ? syncsPerPause : 10 * syncsPerPause)) {
            machine.delay(path, dice.millisUpTo(100));
        }
        if (crash.firesAt(call, path)) {
            trace.step("kill before " + call, path);
            caller.kill();
        }
        boolean isBroken = path.startsWith(failingDisk) && !failingUntil.hasPassed() && dice.oneIn(callsPerFailure);
        if (!failure.firesAt(call, path) && !isBroken) {
            return Fate.SUCCEEDS;
        }
        troubles++;
        trace.provoked("failed call");
        if (crashFollowsFailure) {
            crashFollowsFailure = false;
            crash = new Trigger(List.of(Call.values()), "", dice.upTo(15));
        }
        return dice.pick(FAILURES);
    }

    private Duration drawHang() {
        Duration time = Duration.ofMillis(dice.between(1, 30_000));
        lastHangEnds = operator.deadline(Collections.max(List.of(time, lastHangEnds.left())));
        return time;
    }

    /** Half of the faults aim at syncs, around which the order of calls matters most. */
    private Trigger drawTrigger() {
        return dice.oneIn(2)
                ? new Trigger(List.of(Call.SYNC), dice.pick(TARGETS), dice.between(1, dice.upTo(40)))
                : new Trigger(dice.some(List.of(Call.values())), dice.pick(TARGETS), dice.between(1, dice.upTo(100)));
    }

    private void makeRoom() {
        troubles += fullUntil == null ? 0 : 1;
        fullUntil = null;
        List.of(Machine.FIRST_DISK, output).forEach(path -> machine.disk(path).makeRoom());
    }
}
