package dev.millrace.simulator;

import dev.millrace.agent.Agent;
import dev.millrace.agent.config.ConfigLoader;
import dev.millrace.agent.config.Topology;
import dev.millrace.api.Failures;
import dev.millrace.api.config.Problems;
import dev.millrace.api.config.Registry;
import dev.millrace.simulator.machine.Machine;
import dev.millrace.simulator.machine.SimulatedProcess;
import dev.millrace.simulator.plan.Plan;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;

/** One life of the agent. Its main thread does what the {@code millrace agent} command does. */
final class AgentProcess {
    static final String STATE = Machine.FIRST_DISK + "/state";
    private static final String CONFIG = Machine.ETC + "/agent.conf";
    private static final Duration FOR_EVER = Duration.ofDays(1);

    /** What the main thread is doing. */
    enum Phase {
        STARTING,
        RUNNING,
        RELOADING,
        STOPPING,
        EXITED
    }

    /** Hears how each start, reload and stop has ended. */
    interface Listener {
        /** All flows now follow this version of the config. */
        void running(int version);

        void failed(String reason);
    }

    private final SimulatedProcess process;
    private final Plan plan;
    private final String state;
    private final Registry registry;
    private final Listener listener;
    private Phase phase = Phase.STARTING;

    AgentProcess(SimulatedProcess process, Plan plan, String state, Registry registry, Listener listener) {
        this.process = process;
        this.plan = plan;
        this.state = state;
        this.registry = registry;
        this.listener = listener;
        process.start("main", this::runToExit);
    }

    Phase phase() {
        return phase;
    }

    /** Asks a running agent to reload or to stop. */
    void signal(Phase next) {
        phase = phase == Phase.RUNNING ? next : phase;
    }

    void kill() {
        process.kill();
    }

    boolean isGone() {
        return process.isGone();
    }

    private void runToExit() {
        int version = plan.version();
        try (Agent agent = Agent.start(load(plan, registry), registry, Path.of(state), process)) {
            listener.running(version);
            while (awaitSignal() == Phase.RELOADING) {
                int next = plan.version();
                agent.reload(load(plan, registry), () -> false)
                        .ifPresentOrElse(listener::failed, () -> listener.running(next));
            }
        } catch (IOException e) {
            process.checkAlive();
            listener.failed(Failures.describe(e));
        } catch (InterruptedException e) {
            throw new AssertionError(e);
        }
        process.checkAlive();
        phase = Phase.EXITED;
        process.kill();
    }

    private Phase awaitSignal() {
        phase = Phase.RUNNING;
        process.waitUntil(() -> phase != Phase.RUNNING, FOR_EVER);
        return phase;
    }

    static Topology load(Plan plan, Registry registry) throws IOException {
        Path file = Files.writeString(Path.of(CONFIG), plan.properties());
        Problems problems = new Problems();
        return ConfigLoader.load(List.of(file), Plan.AGENT, registry, problems)
                .orElseThrow(() -> new AssertionError("the config is refused: " + problems.all()));
    }
}
