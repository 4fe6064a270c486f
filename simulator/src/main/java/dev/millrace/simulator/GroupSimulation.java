package dev.millrace.simulator;

import dev.millrace.agent.config.Topology;
import dev.millrace.agent.takeover.Takeovers;
import dev.millrace.api.Deadline;
import dev.millrace.api.Interceptor;
import dev.millrace.api.config.Plugin;
import dev.millrace.api.config.Registry;
import dev.millrace.api.source.Source;
import dev.millrace.api.takeover.Delivery;
import dev.millrace.kafka.consumer.SimulatedGroupSource;
import dev.millrace.simulator.group.Broker;
import dev.millrace.simulator.group.GroupAudit;
import dev.millrace.simulator.group.Ledger;
import dev.millrace.simulator.group.Topic;
import dev.millrace.simulator.machine.LeasedDisk;
import dev.millrace.simulator.machine.Machine;
import dev.millrace.simulator.machine.SimulatedProcess;
import dev.millrace.simulator.machine.Trace;
import dev.millrace.simulator.plan.Dice;
import dev.millrace.simulator.plan.Plan;
import dev.millrace.simulator.world.Destination;
import dev.millrace.simulator.world.FileDestination;
import dev.millrace.simulator.world.Senders;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The run of a seed in which several machines share one topic and one file system, and take over from each other. */
final class GroupSimulation {
    private static final String OUTPUT = LeasedDisk.MOUNT_POINT + "/out";

    /** Longer than it takes the agents to retire a session that nobody has asked for. */
    private static final Duration PATIENCE = Duration.ofMinutes(12);

    /** A sink that is lost while it opens may leave its new log beside its last one. */
    private static final int MAX_LOGS = 2;

    private final Machine machine;
    private final SimulatedProcess operator;
    private final Trace trace;
    private final Dice dice;
    private final Broker broker;
    private final Ledger ledger = new Ledger();
    private final FileDestination destination;
    private final Plan plan;
    private final List<String> channels;
    private final Saboteur saboteur;
    private final Registry registry;
    private final List<Host> hosts;

    /** Whether the run goes on until the logs of all ended processes are deleted, which may take minutes. */
    private final boolean awaitsCleaning;

    GroupSimulation(Machine machine, Trace trace, Dice dice) throws IOException {
        this.machine = machine;
        this.trace = trace;
        this.dice = dice;
        operator = machine.process();
        broker = new Broker(machine, trace, dice);
        destination = new FileDestination(machine, LeasedDisk.ROOT, OUTPUT);
        plan = Plan.ofGroup(dice, (channel, mayDefer) -> destination.drawSink(dice, channel, mayDefer));
        channels = plan.sources().iterator().next().requiredChannels();
        String someChannel = OUTPUT + "/" + dice.pick(channels);
        saboteur = new Saboteur(
                machine, trace, dice, OUTPUT, List.of(OUTPUT, someChannel, someChannel + "/spare", Broker.PATH));
        machine.inject(saboteur);
        Plugin world = () -> List.of(
                Senders.type(Source.class, "simulated_shared", new SimulatedGroupSource(broker, ledger, trace, dice)),
                Senders.type(Interceptor.class, "simulated_filter", (batch, context) -> Topic.filter(batch)));
        registry = new Registry(
                Stream.concat(Simulation.PRODUCT.stream(), Stream.of(world)).toList());
        trace.remark(() -> "the config:\n" + plan.properties());
        awaitsCleaning = dice.oneIn(3);
        hosts = IntStream.range(0, dice.between(2, 3)).mapToObj(Host::new).toList();
    }

    void operate() throws IOException {
        List<Runnable> incidents = dice.some(List.of(
                () -> dice.pick(hosts).agent.kill(),
                () -> dice.pick(hosts).stop(),
                saboteur::armCrash,
                saboteur::armCrash,
                saboteur::armFreeze,
                saboteur::armFreeze,
                saboteur::armFailure,
                saboteur::armHang,
                saboteur::breakDisk,
                broker::rebalance,
                broker::removeOldest,
                this::resetOffset));
        for (int left = dice.between(3, 12); left > 0; left--) {
            broker.produce();
            letRun(dice.millisUpTo(1000));
            dice.pick(hosts).backUp();
            dice.pick(incidents).run();
            broker.produce();
            letRun(Duration.ofMillis(dice.between(1, dice.oneIn(3) ? 8000 : 1000)));
        }
        trace.step("the faults", "end");
        saboteur.endFaults();
        awaitDelivery();
        hosts.forEach(Host::stop);
        hosts.forEach(Host::awaitStop);
        destination.findFlawAtEnd().or(this::findSurplusLog).ifPresent(machine::fail);
        List<Destination.Delivery> output = destination.read();
        for (String channel : channels) {
            GroupAudit audit = new GroupAudit(broker, ledger, plan, channel, output);
            audit.findSurplus().or(audit::findMissing).ifPresent(machine::fail);
            audit.findFalseRecord(recorded(channel)).ifPresent(machine::fail);
        }
    }

    /** Commit records keep only the last few lineages of a partition, so a run has few resets. */
    private void resetOffset() {
        if (!trace.provoked().contains("offset reset")) {
            broker.resetOffset();
        }
    }

    /** Lets time pass, and decides what becomes of each machine whose agent has ended. */
    private void letRun(Duration time) throws IOException {
        Deadline end = operator.deadline(time);
        do {
            operator.sleep(end.left().toMillis() > 500 ? Duration.ofMillis(500) : end.left());
            for (Host host : hosts) {
                host.attend();
            }
        } while (!end.hasPassed());
    }

    /** The machines that are left must deliver everything, and finish the files of those that are not. */
    private void awaitDelivery() throws IOException {
        Deadline limit = operator.deadline(PATIENCE);
        for (Duration pause = Duration.ofSeconds(2); ; pause = pause.plus(pause.dividedBy(2))) {
            letRun(pause);
            Optional<String> undone = findUndone();
            if (undone.isEmpty()) {
                return;
            }
            if (limit.hasPassed()) {
                machine.fail("long after the faults ended, " + undone.get());
            }
        }
    }

    private Optional<String> findUndone() {
        List<Destination.Delivery> output = destination.read();
        return Stream.of(
                        hosts.stream().filter(Host::isChanging).map(host -> host.disk + " is not running"),
                        broker.peek().stream()
                                .filter(log ->
                                        log.commit() == null || log.commit().offset() < log.logEnd())
                                .map(log -> "the group's offset is behind: " + log),
                        machine.leasedDisk().orphans().stream()
                                .filter(path -> FileDestination.isUnfinished(path)
                                        || (awaitsCleaning && FileDestination.isRecord(path)))
                                .map(path -> path + " is left behind"),
                        channels.stream()
                                .flatMap(channel ->
                                        new GroupAudit(broker, ledger, plan, channel, output).findMissing().stream()))
                .flatMap(each -> each)
                .findFirst();
    }

    /** A sink deletes its earlier logs whenever it opens, so it has only one however often it has failed. */
    private Optional<String> findSurplusLog() {
        return machine.disk(OUTPUT).files(OUTPUT).keySet().stream()
                .filter(FileDestination::isRecord)
                .collect(Collectors.groupingBy(path -> path.substring(0, path.indexOf('.'))))
                .values()
                .stream()
                .filter(logs -> logs.size() > MAX_LOGS)
                .map(logs -> "one sink has left these logs: " + logs)
                .findFirst();
    }

    /** Reads the commit records as {@code millrace audit} does. */
    private List<Delivery> recorded(String channel) throws IOException {
        Topology flow = AgentProcess.load(plan, registry);
        List<Delivery> deliveries = new ArrayList<>();
        for (Topology.SinkNode sink : flow.sinksOf(channel)) {
            deliveries.addAll(sink.sink().audit(Takeovers.scope(flow, sink, "", ""), List.of()));
        }
        return deliveries;
    }

    /** A place for a machine, which may be lost and replaced. */
    private final class Host implements AgentProcess.Listener {
        private final String disk;
        private final String state;
        private final List<SimulatedProcess> lives = new ArrayList<>();
        private Map<String, byte[]> backup = Map.of();
        private AgentProcess agent;
        private BooleanSupplier hadTrouble = () -> false;
        private @Nullable Deadline restartAt;
        private boolean isGoneForGood;

        Host(int number) {
            disk = Machine.MORE_DISKS + "host" + number;
            state = disk + "/state";
            agent = launch();
        }

        private AgentProcess launch() {
            trace.step("start", disk);
            hadTrouble = saboteur.watchForTrouble();
            lives.add(machine.newProcess(disk.substring(Machine.MORE_DISKS.length())));
            return new AgentProcess(lives.get(lives.size() - 1), plan, state, registry, this);
        }

        void stop() {
            trace.step("SIGTERM", disk);
            agent.signal(AgentProcess.Phase.STOPPING);
        }

        void awaitStop() {
            if (!operator.waitUntil(agent::isGone, Simulation.STOP_LIMIT)) {
                machine.fail("the stop takes more than " + Simulation.STOP_LIMIT.toSeconds() + " s" + machine.stacks());
            }
        }

        /** Takes a snapshot of the disk. */
        void backUp() {
            backup = machine.disk(disk).files(disk);
        }

        boolean isChanging() {
            return !isGoneForGood && (agent.isGone() || agent.phase() != AgentProcess.Phase.RUNNING);
        }

        void attend() throws IOException {
            if (isGoneForGood || !agent.isGone()) {
                return;
            }
            if (restartAt == null) {
                drawFate();
                restartAt =
                        operator.deadline(dice.oneIn(2) ? Duration.ZERO : Duration.ofMillis(dice.between(1, 15_000)));
            }
            if (!isGoneForGood && restartAt.hasPassed()) {
                restartAt = null;
                agent = launch();
            }
        }

        private void drawFate() throws IOException {
            switch (dice.between(1, 6)) {
                case 1 -> {
                    loseState();
                    isGoneForGood =
                            hosts.stream().filter(host -> !host.isGoneForGood).count() > 1;
                    trace.provoked(isGoneForGood ? "machine lost for good" : "return without state");
                }
                case 2, 3 -> {
                    loseState();
                    machine.disk(disk).restore(backup);
                    trace.provoked(backup.isEmpty() ? "return without state" : "return with old state");
                }
                case 4 -> machine.cutPower(disk);
                default -> trace.provoked("return with state");
            }
        }

        private void loseState() throws IOException {
            trace.step("lost", disk);
            ledger.lostState(lives);
            machine.replaceDisk(disk);
            // Only the zombie's own next start knows of a file that it created after its heir had looked.
            if (machine.leasedDisk().deleteLateFiles(lives)) {
                trace.provoked("hidden file of a lost zombie");
            }
        }

        @Override
        public void running(int version) {}

        @Override
        public void failed(String reason) {
            if (!hadTrouble.getAsBoolean()) {
                machine.fail("the agent failed although no call did: " + reason);
            }
        }
    }
}
