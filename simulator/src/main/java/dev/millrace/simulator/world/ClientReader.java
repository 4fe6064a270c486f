package dev.millrace.simulator.world;

import dev.millrace.api.source.SourceContext;
import dev.millrace.api.source.SourceReader;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/**
 * A source that cannot replay, like http. Its client repeats a request that was refused, and never one whose reply was
 * lost, so such a request may arrive once or not at all.
 */
final class ClientReader implements SourceReader {
    private static final Duration PATIENCE = Duration.ofMillis(500);

    private final Senders senders;
    private final SourceContext context;
    private final List<Event> unanswered = new ArrayList<>();

    ClientReader(Senders senders, SourceContext context) {
        this.senders = senders;
        this.context = context;
    }

    @Override
    public boolean poll() throws IOException, InterruptedException {
        boolean busy = false;
        for (Feed feed : senders.feeds(context.name())) {
            if (feed.released < feed.events.size()) {
                busy |= offer(feed);
            }
        }
        reply();
        return busy;
    }

    private boolean offer(Feed feed) throws IOException, InterruptedException {
        int from = feed.released;
        List<Event> request = senders.next(feed, from);
        senders.sent(feed, from, from + request.size());
        feed.released = feed.sent;
        if (!context.offer(List.of(Event.batchOf(request, context.clock().millis())), Duration.ZERO)) {
            feed.released = from;
            feed.sent = from;
            return false;
        }
        unanswered.addAll(request);
        senders.maybePause();
        return true;
    }

    @Override
    public void stop() throws IOException, InterruptedException {
        reply();
    }

    private void reply() throws IOException, InterruptedException {
        if (!unanswered.isEmpty() && context.flush(PATIENCE)) {
            senders.acknowledge(unanswered);
            unanswered.clear();
        }
    }

    @Override
    public void close() {}
}
