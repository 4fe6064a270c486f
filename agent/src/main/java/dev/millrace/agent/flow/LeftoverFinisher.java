package dev.millrace.agent.flow;

import dev.millrace.api.Scheduler;
import dev.millrace.api.channel.EventQueue;
import dev.millrace.api.config.Registry;
import dev.millrace.api.sink.Finisher;
import dev.millrace.api.sink.Progress;
import java.io.IOException;
import java.util.Optional;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Finishes the output of a sink that has been renamed, moved or removed from the config. */
public final class LeftoverFinisher extends Runner {
    private static final Logger LOG = LoggerFactory.getLogger(LeftoverFinisher.class);

    private final EventQueue queue;
    private final String sink;
    private final Registry registry;
    private final Signal stopping;

    public LeftoverFinisher(OpenChannel channel, String sink, Registry registry, Signal stopping) {
        super(channel.scheduler, "finishing", sink);
        queue = channel.queue();
        this.sink = sink;
        this.registry = registry;
        this.stopping = stopping;
    }

    /** The removed sink may still hang in a call, and create or rename a file when that returns. */
    @Override
    String resource() {
        return sink;
    }

    @Override
    void run() throws InterruptedException {
        Retries retries = new Retries("Finishing the files of the former sink " + sink, new Telemetry(scheduler));
        while (!stopping.isRaised()) {
            try {
                resolve(queue, sink, registry, scheduler);
                finish();
                return;
            } catch (IOException | RuntimeException e) {
                stopping.await(retries.failed(e));
            }
        }
    }

    /** Commits or aborts the prepared transaction of a former sink, if it has one, as its destination says. */
    public static void resolve(EventQueue queue, String sink, Registry registry, Scheduler scheduler)
            throws IOException, InterruptedException {
        Progress inDoubt = queue.progress().prepared().get(sink);
        if (inDoubt == null) {
            return;
        }
        Optional<Finisher> finisher = finisherOf(inDoubt, registry);
        if (finisher.isEmpty()) {
            LOG.warn("The former sink {} may have delivered its last events; they are delivered again", sink);
        }
        if (finisher.isPresent() && finisher.get().tookEffect(inDoubt, scheduler)) {
            queue.transaction(sink).commit(inDoubt);
        } else {
            queue.transaction(sink).abort();
        }
    }

    private void finish() throws IOException, InterruptedException {
        Progress progress = queue.progress().all().getOrDefault(sink, Progress.NONE);
        Optional<Finisher> finisher = finisherOf(progress, registry);
        if (finisher.isPresent()) {
            finisher.get().finish(progress, scheduler);
            queue.progress().store(sink, Progress.NONE);
        }
    }

    private static Optional<Finisher> finisherOf(Progress progress, Registry registry) {
        return registry.find(Finisher.class, progress.format()).flatMap(registry::withDefaults);
    }
}
