package dev.millrace.agent.flow;

import dev.millrace.api.Counter;
import dev.millrace.api.channel.Channel;
import dev.millrace.api.channel.ChannelContext;
import dev.millrace.api.channel.EventQueue;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * A channel while the agent runs, with its counters.
 *
 * @param waitingSources how many wait for its sinks to commit
 */
public record OpenChannel(
        String name,
        Path folder,
        EventQueue queue,
        ComponentHealth vitals,
        List<Counter> put,
        Counter offered,
        Counter taken,
        AtomicInteger waitingSources,
        BacklogTracker backlog) {
    /** Opens the channel in a folder. */
    public static OpenChannel open(Environment environment, String name, Channel channel, Path folder)
            throws IOException {
        Opening context = new Opening(environment, name, folder);
        EventQueue queue = channel.open(context);
        context.gauge(RuntimeMetrics.CHANNEL_SIZE, queue::size);
        context.gauge(RuntimeMetrics.CHANNEL_CAPACITY, queue::capacity);
        return new OpenChannel(
                name,
                folder,
                queue,
                context.vitals(),
                List.of(context.counter(RuntimeMetrics.PUT_ATTEMPTED), context.counter(RuntimeMetrics.PUT)),
                context.counter(RuntimeMetrics.TAKE_ATTEMPTED),
                context.counter(RuntimeMetrics.TAKEN),
                new AtomicInteger(),
                new BacklogTracker(queue));
    }

    private static final class Opening extends ComponentContext implements ChannelContext {
        private final Path folder;

        Opening(Environment environment, String name, Path folder) {
            super(environment, "channel", name);
            this.folder = folder;
        }

        @Override
        public Path folder() {
            return folder;
        }
    }
}
