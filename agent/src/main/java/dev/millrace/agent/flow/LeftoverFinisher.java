package dev.millrace.agent.flow;

import dev.millrace.api.channel.EventQueue;
import dev.millrace.api.sink.Finisher;
import dev.millrace.api.sink.Progress;
import java.io.IOException;

/** Finishes the files of a sink that has been renamed, moved or removed from the config. */
public final class LeftoverFinisher extends Runner {
    private final EventQueue queue;
    private final String sink;
    private final Progress progress;
    private final Finisher finisher;
    private final Signal stopping;

    public LeftoverFinisher(OpenChannel channel, String sink, Progress progress, Finisher finisher, Signal stopping) {
        super(channel.scheduler, "finishing", sink);
        queue = channel.queue();
        this.sink = sink;
        this.progress = progress;
        this.finisher = finisher;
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
                finisher.finish(progress, scheduler);
                queue.progress().store(sink, Progress.NONE);
                return;
            } catch (IOException | RuntimeException e) {
                stopping.await(retries.failed(e));
            }
        }
    }
}
