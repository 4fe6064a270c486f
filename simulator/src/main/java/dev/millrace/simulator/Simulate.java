package dev.millrace.simulator;

import dev.millrace.api.Threads;
import java.time.Duration;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.IntStream;

/** The command {@code scripts/simulate}. */
public final class Simulate {
    private static final String USAGE = """
            Usage: scripts/simulate [COUNT] [--from SEED] [--groups] [--jobs N] [--keep-going] [--no-fence] [--trace]

              COUNT         how many seeds to run; 1000 by default
              --from SEED   the first seed; 1 by default
              --groups      only the seeds that run a group of agents
              --jobs N      how many JVMs run side by side; one for each core by default
              --keep-going  go on after a seed has failed
              --no-fence    keep heirs from fencing, to see seeds fail
              --trace       print the config, each disk call and the agent's log
            """;

    private final Map<String, Integer> provoked = new TreeMap<>();
    private long count = 1000;
    private long from = 1;
    private int jobs = Runtime.getRuntime().availableProcessors();
    private int step = 1;
    private boolean keepGoing;
    private boolean trace;
    private boolean fence = true;
    private long passed;
    private long failed;

    private Simulate(Iterator<String> args) {
        while (args.hasNext()) {
            String arg = args.next();
            switch (arg) {
                case "--from" -> from = Long.parseLong(args.next());
                case "--jobs" -> jobs = Integer.parseInt(args.next());
                case "--groups" -> step = Simulation.SEEDS_PER_GROUP;
                case "--keep-going" -> keepGoing = true;
                case "--no-fence" -> fence = false;
                case "--trace" -> trace = true;
                default -> count = Long.parseLong(arg);
            }
        }
        if (count < 1 || jobs < 1) {
            throw new IllegalArgumentException();
        }
        from += Math.floorMod(-from, step);
        jobs = trace ? 1 : (int) Math.min(jobs, count);
    }

    public static void main(String[] args) throws InterruptedException, ExecutionException {
        Simulate command;
        try {
            command = new Simulate(List.of(args).iterator());
        } catch (IllegalArgumentException | java.util.NoSuchElementException e) {
            System.err.print(USAGE);
            System.exit(2);
            return;
        }
        System.exit(command.run() ? 0 : 1);
    }

    private boolean run() throws InterruptedException, ExecutionException {
        long began = System.nanoTime();
        List<Callable<Boolean>> jvms = IntStream.range(0, jobs)
                .<Callable<Boolean>>mapToObj(job -> () -> {
                    SimulatingJvm.run(
                            from + (long) job * step, from + count * step, jobs * step, trace, fence, this::tally);
                    return true;
                })
                .toList();
        for (Future<Boolean> jvm : Executors.newCachedThreadPool(work -> Threads.daemon("job", work))
                .invokeAll(jvms)) {
            jvm.get();
        }
        System.out.printf(
                "%d seeds passed and %d failed in %d s. The seeds that provoked each situation:%n",
                passed, failed, Duration.ofNanos(System.nanoTime() - began).toSeconds());
        provoked.forEach((situation, seeds) -> System.out.printf("%8d  %s%n", seeds, situation));
        return failed == 0;
    }

    private synchronized boolean tally(Outcome outcome) {
        outcome.provoked().forEach(situation -> provoked.merge(situation, 1, Integer::sum));
        if (outcome.passed()) {
            passed++;
        } else {
            failed++;
            System.out.printf(
                    "Seed %d fails: %s%n  Replay it with: scripts/simulate 1 --from %1$d --trace%n",
                    outcome.seed(), outcome.failure());
        }
        return keepGoing || failed == 0;
    }
}
