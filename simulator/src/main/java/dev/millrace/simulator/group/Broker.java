package dev.millrace.simulator.group;

import dev.millrace.api.Deadline;
import dev.millrace.simulator.machine.Faults.Call;
import dev.millrace.simulator.machine.Machine;
import dev.millrace.simulator.machine.Trace;
import dev.millrace.simulator.plan.Dice;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** One topic and the coordinator of one group. A partition moves once its owner has given it up or has been expelled. */
public final class Broker {
    /** The path that stands for the broker when a fault picks its victim. */
    public static final String PATH = Machine.SERVERS + "kafka";

    /** A group's offset, with the text that was stored beside it. */
    public record Commit(long offset, String metadata) {}

    /** What a client sees of a partition. */
    public record Status(
            long logStart, long logEnd, @Nullable Commit commit) {}

    /** The coordinator no longer knows the member that made a call. */
    public static final class Expelled extends IOException {
        Expelled() {
            super("the member is not in the group");
        }
    }

    private static final class Partition {
        long logStart;
        long logEnd;

        @Nullable
        Commit commit;

        int owner;
        int nextOwner;
    }

    private static final int NOBODY = 0;

    private final Machine machine;
    private final Trace trace;
    private final Dice dice;
    private final List<Partition> partitions;
    private final Duration sessionTimeout;

    /** Whether all partitions are revoked before any is assigned, as in Kafka's classic protocol. */
    private final boolean isEager;

    private final Map<Integer, Deadline> sessions = new LinkedHashMap<>();
    private final dev.millrace.api.Scheduler clock;
    private int members;
    private boolean isRevokingAll;

    public Broker(Machine machine, Trace trace, Dice dice) {
        this.machine = machine;
        this.trace = trace;
        this.dice = dice;
        clock = machine.process();
        partitions = IntStream.range(0, dice.between(1, 3))
                .mapToObj(any -> new Partition())
                .toList();
        sessionTimeout = Duration.ofSeconds(dice.pick(List.of(2, 6, 10)));
        isEager = dice.oneIn(2);
    }

    public int join() throws IOException {
        int member = ++members;
        machine.callServer(Call.CREATE, PATH, () -> {
            sessions.put(member, clock.deadline(sessionTimeout));
            rebalance();
        });
        return member;
    }

    public void leave(int member) throws IOException {
        machine.callServer(Call.DELETE, PATH, () -> expel(member));
    }

    /** Takes the partitions that a member still holds, and returns those that it should hold. */
    public Set<Integer> heartbeat(int member, Set<Integer> held) throws IOException {
        Set<Integer> assigned = new TreeSet<>();
        machine.callServer(Call.LIST, PATH, () -> {
            renew(member);
            for (int number = 0; number < partitions.size(); number++) {
                Partition partition = partitions.get(number);
                if (partition.owner == member && !held.contains(number)) {
                    partition.owner = NOBODY;
                }
                isRevokingAll &= partitions.stream().anyMatch(any -> any.owner != NOBODY);
                if (!isRevokingAll
                        && partition.nextOwner == member
                        && (partition.owner == NOBODY || partition.owner == member)) {
                    partition.owner = member;
                    assigned.add(number);
                }
            }
        });
        return assigned;
    }

    /** Stores offsets, and runs an action at that moment. */
    public void commit(int member, Map<Integer, Commit> commits, Runnable stored) throws IOException {
        machine.callServer(Call.SYNC, PATH, () -> {
            renew(member);
            commits.forEach((number, commit) -> {
                trace.step("commit", number + " at " + commit.offset());
                partitions.get(number).commit = commit;
            });
            stored.run();
        });
    }

    public List<Status> fetch() throws IOException {
        List<Status> found = new ArrayList<>();
        machine.callServer(Call.READ, PATH, () -> found.addAll(peek()));
        return found;
    }

    /** Works like {@link #fetch}, without a call that could fail. */
    public List<Status> peek() {
        return partitions.stream()
                .map(partition -> new Status(partition.logStart, partition.logEnd, partition.commit))
                .toList();
    }

    private void renew(int member) throws Expelled {
        new LinkedHashMap<>(sessions).forEach((other, session) -> {
            if (session.hasPassed()) {
                trace.provoked("expired session");
                expel(other);
            }
        });
        if (sessions.replace(member, clock.deadline(sessionTimeout)) == null) {
            throw new Expelled();
        }
    }

    private void expel(int member) {
        if (sessions.remove(member) != null) {
            partitions.forEach(partition -> partition.owner = partition.owner == member ? NOBODY : partition.owner);
            rebalance();
        }
    }

    /** Draws a new assignment, which need not be fair. */
    public void rebalance() {
        trace.step("rebalance", sessions.keySet().toString());
        List<Integer> present = List.copyOf(sessions.keySet());
        partitions.forEach(partition -> partition.nextOwner = present.isEmpty() ? NOBODY : dice.pick(present));
        isRevokingAll = isEager;
    }

    /** Appends events to some partitions. */
    public void produce() {
        dice.some(partitions).forEach(partition -> partition.logEnd += dice.upTo(30));
    }

    /** Lets retention remove the oldest events of a partition, whether or not anybody has read them. */
    public void removeOldest() {
        Partition partition = dice.pick(partitions);
        partition.logStart =
                dice.oneIn(2) ? partition.logEnd : dice.between((int) partition.logStart, (int) partition.logEnd);
        trace.step("retention", partitions.indexOf(partition) + " up to " + partition.logStart);
    }

    /** Sets the offset of a partition, as an operator can once all members have left the group or have timed out. */
    public void resetOffset() {
        List.copyOf(sessions.keySet()).forEach(this::expel);
        Partition partition = dice.pick(partitions);
        partition.commit = new Commit(dice.between((int) partition.logStart, (int) partition.logEnd), "");
        trace.provoked("offset reset");
        trace.step("reset", partitions.indexOf(partition) + " to " + partition.commit.offset());
    }
}
