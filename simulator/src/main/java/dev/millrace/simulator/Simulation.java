package dev.millrace.simulator;

import dev.millrace.agent.state.DeadLetterFile;
import dev.millrace.api.Deadline;
import dev.millrace.api.Failures;
import dev.millrace.api.config.Plugin;
import dev.millrace.api.config.Registry;
import dev.millrace.channels.ChannelPlugin;
import dev.millrace.simulator.machine.Machine;
import dev.millrace.simulator.machine.SimulatedProcess;
import dev.millrace.simulator.machine.Trace;
import dev.millrace.simulator.plan.Dice;
import dev.millrace.simulator.plan.Plan;
import dev.millrace.simulator.world.Audit;
import dev.millrace.simulator.world.Destination;
import dev.millrace.simulator.world.FileDestination;
import dev.millrace.simulator.world.Senders;
import dev.millrace.simulator.world.TransactionalDestination;
import dev.millrace.storage.Location;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Random;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;

/**
 * The run of one seed, told from the side of an operator: start the agent, put it through some incidents under load, let
 * the faults end, and check the promises.
 */
final class Simulation implements AgentProcess.Listener {
    /** The multiples of this number run a {@link GroupSimulation} instead. */
    static final int SEEDS_PER_GROUP = 4;

    static final Duration STOP_LIMIT = Duration.ofSeconds(20);

    /** A start, a reload or the delivery of the backlog that takes longer than this counts as stuck. */
    private static final Duration PATIENCE = Duration.ofMinutes(3);

    /** Longer than the longest pause between two attempts of a failing component. */
    private static final Duration SETTLING = Duration.ofSeconds(6);

    static final List<Plugin> PRODUCT = Registry.load().plugins().stream()
            .map(plugin -> plugin instanceof ChannelPlugin ? new ChannelPlugin(new PlainFraming()) : plugin)
            .toList();

    private final Machine machine;
    private final SimulatedProcess operator;
    private final Trace trace;
    private final Dice dice;
    private final List<Destination> destinations;
    private final Plan plan;
    private final Senders senders;
    private final Saboteur saboteur;
    private final Registry registry;

    /** The files of dead letters that the agent was asked to send again. */
    private final List<String> resent = new ArrayList<>();

    private AgentProcess agent;
    private int runningVersion;
    private BooleanSupplier hadTrouble;

    private Simulation(Machine machine, Trace trace, Dice dice) throws IOException {
        this.machine = machine;
        this.trace = trace;
        this.dice = dice;
        operator = machine.process();
        String output = dice.pick(Machine.FIRST_DISK, Machine.SECOND_DISK) + "/data/out";
        TransactionalDestination topic = new TransactionalDestination(machine, trace, output + "/topic");
        Destination files = new FileDestination(machine, Location.LOCAL, output);
        destinations = dice.oneIn(2) ? List.of(files) : List.of(files, topic);
        plan = Plan.alone(dice, (channel, mayDefer) -> dice.pick(destinations).drawSink(dice, channel, mayDefer));
        senders = new Senders(machine, trace, dice, plan);
        saboteur = new Saboteur(machine, trace, dice, output, List.of(Machine.FIRST_DISK, output));
        machine.inject(saboteur);
        registry = new Registry(
                Stream.concat(PRODUCT.stream(), Stream.of(senders, topic)).toList());
        trace.remark(() -> "the config:\n" + plan.properties());
        hadTrouble = saboteur.watchForTrouble();
        agent = launch();
    }

    /** Runs a seed, and returns the broken promise if there is one. */
    static Optional<Throwable> run(long seed, Trace trace) throws InterruptedException {
        // The first values of java.util.Random hardly differ between neighbouring seeds.
        Random random = new Random(new java.util.SplittableRandom(seed).nextLong());
        Entropy.reseed(random.nextLong());
        Machine machine = new Machine(random, trace);
        AgentLog.listen(machine, trace);
        return machine.run("operator", () -> {
            try {
                if (seed % SEEDS_PER_GROUP == 0) {
                    new GroupSimulation(machine, trace, new Dice(random)).operate();
                } else {
                    new Simulation(machine, trace, new Dice(random)).operate();
                }
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        });
    }

    private void operate() {
        // A seed that leaves some kinds of incident out goes deeper into the others.
        List<Runnable> incidents = dice.some(List.of(
                this::crashNow,
                saboteur::armCrash,
                saboteur::armCrash,
                saboteur::armFailure,
                saboteur::armFailure,
                saboteur::armHang,
                saboteur::breakDisk,
                saboteur::fillDisk,
                this::stop,
                this::reload,
                this::resendDeadLetters));
        if (dice.oneIn(4)) {
            dice.pick(List.<Runnable>of(saboteur::armCrash, saboteur::armFailure))
                    .run();
        }
        for (int left = dice.between(2, 10); left > 0; left--) {
            senders.produce();
            letRun(dice.millisUpTo(1000));
            dice.pick(incidents).run();
            senders.produce();
            letRun(dice.millisUpTo(3000));
        }
        trace.step("the faults", "end");
        saboteur.endFaults();
        awaitDelivery();
        stop();
        machine.cutPower();
        Audit audit = audit();
        destinations.forEach(destination -> destination.findFlawAtEnd().ifPresent(machine::fail));
        audit.findSurplus().or(audit::findMissing).ifPresent(machine::fail);
    }

    /** Lets time pass, and restarts the agent whenever it has ended. */
    private void letRun(Duration time) {
        Deadline end = operator.deadline(time);
        while (!end.hasPassed() && operator.waitUntil(agent::isGone, end.left())) {
            restart();
            // What a recovery has relied on is in danger until it is synced, so the next fault often comes soon.
            switch (dice.between(1, 6)) {
                case 1, 2 -> saboteur.armCrash();
                case 3 -> {
                    operator.waitUntil(() -> agent.phase() != AgentProcess.Phase.STARTING, Duration.ofSeconds(1));
                    operator.sleep(dice.millisUpTo(100));
                    crashNow();
                }
                default -> {}
            }
        }
    }

    private void restart() {
        boolean crashed = agent.phase() != AgentProcess.Phase.EXITED;
        senders.processEnded(crashed);
        if (crashed) {
            trace.provoked("crash while " + agent.phase().name().toLowerCase(Locale.ROOT));
        }
        if (dice.oneIn(2)) {
            trace.provoked("power cut");
            machine.cutPower();
        }
        destinations.forEach(destination -> destination.findFlawAfterCrash().ifPresent(machine::fail));
        resent.stream()
                .filter(file -> Files.exists(Path.of(file)))
                .forEach(file -> machine.fail(file + " is listed again, though it may have been resent"));
        operator.sleep(Duration.ofMillis(dice.between(crashed ? 1 : 100, 1000)));
        agent = launch();
    }

    private AgentProcess launch() {
        trace.step("start", "version " + plan.version());
        hadTrouble = saboteur.watchForTrouble();
        return new AgentProcess(machine.newProcess(), plan, AgentProcess.STATE, registry, this);
    }

    private void crashNow() {
        trace.step("kill", "now");
        agent.kill();
    }

    private void stop() {
        awaitIdle();
        trace.step("signal", "SIGTERM");
        agent.signal(AgentProcess.Phase.STOPPING);
        if (!operator.waitUntil(agent::isGone, STOP_LIMIT)) {
            machine.fail("the stop takes more than " + STOP_LIMIT.toSeconds() + " s" + machine.stacks());
        }
    }

    private void reload() {
        awaitIdle();
        plan.edit();
        trace.provoked("config edit");
        trace.remark(() -> "version " + plan.version() + ":\n" + plan.properties());
        agent.signal(AgentProcess.Phase.RELOADING);
    }

    private void resendDeadLetters() {
        Path state = Path.of(AgentProcess.STATE);
        try {
            for (DeadLetterFile file : DeadLetterFile.list(DeadLetterFile.folder(state))) {
                file.requestResend(state, operator.clock());
                resent.add(file.path().toString());
            }
        } catch (IOException e) {
            failed(Failures.describe(e));
        }
    }

    private void awaitIdle() {
        if (!operator.waitUntil(() -> agent.isGone() || agent.phase() == AgentProcess.Phase.RUNNING, PATIENCE)) {
            machine.fail("the agent is still " + agent.phase() + machine.stacks());
        }
    }

    /** Once the faults have ended, the newest config must deliver everything without any further restart. */
    private void awaitDelivery() {
        for (awaitIdle(); agent.isGone() || runningVersion != plan.version(); awaitIdle()) {
            if (agent.isGone()) {
                restart();
            } else {
                agent.signal(AgentProcess.Phase.RELOADING);
            }
        }
        hadTrouble = saboteur.watchForTrouble();
        Deadline limit = operator.deadline(PATIENCE);
        for (Duration pause = SETTLING; ; pause = pause.multipliedBy(2)) {
            operator.sleep(pause);
            Optional<String> missing = senders.findUnreleased().or(() -> audit().findMissing());
            if (missing.isEmpty()) {
                return;
            }
            if (limit.hasPassed()) {
                machine.fail("long after the faults ended, " + missing.get());
            }
        }
    }

    private Audit audit() {
        Stream<byte[]> deadLetters = Stream.of(
                        DeadLetterFile.folder(Path.of(AgentProcess.STATE)).toString(), Machine.TEMP)
                .flatMap(folder -> machine.disk(folder).files(folder).values().stream());
        return new Audit(plan, senders, destinations, deadLetters);
    }

    @Override
    public void running(int version) {
        runningVersion = version;
        senders.nowRunning(version);
    }

    @Override
    public void failed(String reason) {
        trace.remark(() -> "failed: " + reason);
        if (reason.contains("which no channel of this config would drain") && plan.restoreChannels()) {
            trace.provoked("refusal to strand a backlog");
        } else if (!hadTrouble.getAsBoolean()) {
            machine.fail("the agent failed although no call did: " + reason);
        }
    }
}
