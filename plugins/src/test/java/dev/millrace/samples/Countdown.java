package dev.millrace.samples;

import static java.nio.charset.StandardCharsets.UTF_8;

import org.apache.flume.Context;
import org.apache.flume.PollableSource;
import org.apache.flume.conf.Configurable;
import org.apache.flume.event.EventBuilder;
import org.apache.flume.source.AbstractSource;

/** A Flume source. */
public final class Countdown extends AbstractSource implements Configurable, PollableSource {
    private int next;

    @Override
    public void configure(Context context) {
        next = context.getInteger("from");
    }

    @Override
    public Status process() {
        if (next == 0) {
            return Status.BACKOFF;
        }
        getChannelProcessor().processEvent(EventBuilder.withBody(Integer.toString(next), UTF_8));
        next--;
        return Status.READY;
    }

    @Override
    public long getBackOffSleepIncrement() {
        return 10;
    }

    @Override
    public long getMaxBackOffSleepInterval() {
        return 100;
    }
}
