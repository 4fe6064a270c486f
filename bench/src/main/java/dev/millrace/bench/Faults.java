package dev.millrace.bench;

import dev.millrace.api.Deadline;
import dev.millrace.testkit.KafkaBroker;
import java.io.IOException;
import java.time.Duration;
import java.time.LocalTime;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.jspecify.annotations.Nullable;

/**
 * Injects faults, which overlap unless they have the same target. Each waits for a moment at which it can do harm. The
 * seed decides their kinds, aims and lengths, but the timing of real processes differs from run to run.
 */
final class Faults {
    private enum Kind {
        KILL_FOR_GOOD(6),
        KILL_AND_RETURN(4),
        FREEZE(5),
        SIGTERM(3),
        BROKER_RESTART(1),
        OUTAGE(1);

        /** How many of every twenty faults are of this kind. */
        final int share;

        Kind(int share) {
            this.share = share;
        }

        @Override
        public String toString() {
            return name().toLowerCase(Locale.ROOT).replace('_', ' ');
        }
    }

    /** Waits until the group has delivered what was sent before the call, and returns false if time runs out first. */
    interface Recovery {
        boolean await(Duration patience) throws InterruptedException;
    }

    private static final int BURST = 5;

    /** The group may use what is left of this time to catch up, so a busy machine makes a run little longer. */
    private static final Duration TIME_PER_BURST = Duration.ofSeconds(15);

    /** Once in this many faults the group must catch up, however long that takes. */
    private static final int FAULTS_PER_CHECK = 8 * BURST;

    /** How long a fault waits for a takeover, before it settles for an agent that holds events. */
    private static final Duration TAKEOVER_PATIENCE = Duration.ofSeconds(3);

    /** A group that reads nothing for this long, or does not catch up in it, is stuck. */
    private static final Duration PATIENCE = Duration.ofMinutes(2);

    private final List<Member> members;
    private final KafkaBroker kafka;
    private final Destination destination;
    private final Random random;
    private final ExecutorService threads = Executors.newCachedThreadPool();

    /** The latest fault of each member and each server. */
    private final Map<Object, Future<?>> latest = new HashMap<>();

    private final Map<Kind, Integer> counts = new EnumMap<>(Kind.class);
    private int amidEvents;
    private int amidTakeovers;

    Faults(List<Member> members, KafkaBroker kafka, Destination destination, Random random) {
        this.members = members;
        this.kafka = kafka;
        this.destination = destination;
        this.random = random;
    }

    /** Returns once the last fault has ended. The group recovers between bursts, so that each finds work to undo. */
    void inject(int count, Recovery recovery) throws IOException, InterruptedException, ExecutionException {
        List<Kind> deck = new ArrayList<>();
        long began = System.nanoTime();
        try {
            for (int number = 1; number <= count; number++) {
                if (deck.isEmpty()) {
                    List.of(Kind.values()).forEach(kind -> deck.addAll(Collections.nCopies(kind.share, kind)));
                    Collections.shuffle(deck, random);
                }
                if (number % FAULTS_PER_CHECK == 1) {
                    expect(recovery);
                } else if (number % BURST == 1) {
                    recovery.await(TIME_PER_BURST.multipliedBy(number / BURST).minusNanos(System.nanoTime() - began));
                }
                inject(number, deck.remove(0));
            }
            for (Future<?> fault : latest.values()) {
                fault.get();
            }
        } finally {
            threads.shutdownNow();
        }
    }

    static void expect(Recovery recovery) throws IOException, InterruptedException {
        if (!recovery.await(PATIENCE)) {
            throw new IOException("the group has not caught up " + PATIENCE.toSeconds() + " seconds after a fault");
        }
    }

    private void inject(int number, Kind kind) throws IOException, InterruptedException, ExecutionException {
        boolean atTakeover = random.nextBoolean() && number % BURST != 1;
        Thread.sleep(atTakeover ? 0 : random.nextInt(1000));
        Duration length = Duration.ofMillis(random.nextInt(4000));
        Member member = awaitVictim(atTakeover, random.nextInt(members.size()));
        boolean takingOver = member.isTakingOver();
        amidTakeovers += takingOver ? 1 : 0;
        amidEvents += member.holdsEvents() ? 1 : 0;
        counts.merge(kind, 1, Integer::sum);
        Object target = kind == Kind.BROKER_RESTART ? kafka : kind == Kind.OUTAGE ? destination : member;
        Future<?> earlier = latest.get(target);
        if (earlier != null) {
            earlier.get();
        }
        System.out.printf(
                Locale.ROOT,
                "%tT.%<tL %4d  %s%s%s%n",
                LocalTime.now(ZoneId.systemDefault()),
                number,
                kind,
                target instanceof Member ? ": " + member.name : "",
                takingOver ? ", during a takeover" : "");
        Callable<@Nullable Void> fault = () -> {
            strike(kind, member, length);
            return null;
        };
        latest.put(target, threads.submit(fault));
    }

    /** Waits for a member that has no fault at present, and that is taking a partition over or holds events. */
    private Member awaitVictim(boolean atTakeover, int first) throws IOException, InterruptedException {
        Deadline settle = Deadline.in(atTakeover ? TAKEOVER_PATIENCE : Duration.ZERO);
        for (Deadline end = Deadline.in(PATIENCE); !end.hasPassed(); Thread.sleep(settle.hasPassed() ? 200 : 20)) {
            for (int i = 0; i < members.size(); i++) {
                Member member = members.get((first + i) % members.size());
                Future<?> fault = latest.get(member);
                if ((fault == null || fault.isDone())
                        && member.isUp()
                        && (settle.hasPassed() ? member.holdsEvents() : member.isTakingOver())) {
                    return member;
                }
            }
        }
        throw new IOException("no agent has read an event for " + PATIENCE.toSeconds() + " seconds");
    }

    private void strike(Kind kind, Member member, Duration length) throws IOException, InterruptedException {
        switch (kind) {
            case KILL_FOR_GOOD -> {
                member.kill();
                member.loseDisk();
                member.start();
            }
            case KILL_AND_RETURN -> {
                member.kill();
                Thread.sleep(length.toMillis()); // The agent returns before or after the end of its session.
                member.start();
            }
            case FREEZE -> member.freeze(Member.SESSION.plusSeconds(1).plus(length));
            case SIGTERM -> {
                member.terminate();
                member.start();
            }
            case BROKER_RESTART -> kafka.restart();
            case OUTAGE -> {
                destination.setDown(true);
                Thread.sleep(1000 + length.toMillis());
                destination.setDown(false);
            }
        }
    }

    /** Whether faults fell both while events were on their way and during takeovers. */
    boolean wereTimely() {
        return amidEvents > 0 && amidTakeovers > 0;
    }

    @Override
    public String toString() {
        return "faults " + counts + "; " + amidEvents + " fell while the agent held events, and " + amidTakeovers
                + " while it was taking over";
    }
}
