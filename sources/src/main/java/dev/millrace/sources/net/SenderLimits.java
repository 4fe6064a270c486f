package dev.millrace.sources.net;

import dev.millrace.api.Context;
import dev.millrace.api.Counter;
import dev.millrace.api.Deadline;
import dev.millrace.api.Metric;
import io.netty.channel.Channel;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** Makes a source unhealthy while it turns senders away for want of connections or memory. Only the network thread uses it. */
final class SenderLimits {
    /** A refusal takes an instant, so it is reported for long enough that a monitor sees it. */
    private static final Duration MIN_REPORT = Duration.ofSeconds(10);

    private final Context context;
    private final Counter connections;
    private @Nullable Deadline reportEnds;

    SenderLimits(Context context) {
        this.context = context;
        connections = context.counter(Metric.OPEN_CONNECTIONS);
    }

    /** Counts a new connection until it closes, and returns whether it is within the limit. */
    boolean admit(Channel channel) {
        connections.inc();
        channel.closeFuture().addListener(closed -> connections.inc(-1));
        if (connections.getCount() <= NetworkSource.MAX_CONNECTIONS) {
            return true;
        }
        report("it refuses new senders, since it has " + NetworkSource.MAX_CONNECTIONS
                + " connections, which is its limit; spread the senders over more sources");
        return false;
    }

    void refusedForMemory() {
        report("it refuses senders, since the memory for their messages is used up; raise the agent's -Xmx");
    }

    private void report(String reason) {
        context.trouble(reason);
        reportEnds = Deadline.in(MIN_REPORT);
    }

    /** Takes the report back once the refusals have ended and there is room for another connection. */
    void review() {
        if (reportEnds != null && reportEnds.hasPassed() && connections.getCount() < NetworkSource.MAX_CONNECTIONS) {
            context.trouble("");
            reportEnds = null;
        }
    }
}
