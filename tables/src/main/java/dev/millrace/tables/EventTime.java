package dev.millrace.tables;

import dev.millrace.api.HeaderValues;
import dev.millrace.api.Metric;
import dev.millrace.api.Span;
import dev.millrace.api.sink.Backlog;
import dev.millrace.api.sink.SinkContext;
import java.time.Clock;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.function.IntToLongFunction;
import org.jspecify.annotations.Nullable;

/**
 * The time up to which a sink takes its input to be complete, in epoch milliseconds.
 *
 * <p>Event time is the time of the slowest active stream, so that one Kafka partition of a backlog cannot close a day for the others.
 * A stream is active while it has undelivered events, and for a minute after its last one. When no stream is active and
 * the sources have read everything, event time follows the clock.
 */
public final class EventTime {
    /** Stands for the time while there is none yet. */
    public static final long NONE = Long.MIN_VALUE;

    private static final Metric WATERMARK = Metric.gauge("WatermarkMillis");

    private static final Duration SILENCE = Duration.ofMinutes(1);

    /** An event that is dated further ahead of the clock than this says nothing about its stream. */
    private static final Duration CLOCK_SKEW = Duration.ofMinutes(10);

    private static final class Stream {
        final RecentTimes times = new RecentTimes();
        long lastSeen;
    }

    private final SinkContext context;
    private final Clock clock;
    private final Map<String, Stream> streams = new HashMap<>();

    /** The events of all streams together, so that streams of a single event confirm each other. */
    private final RecentTimes all = new RecentTimes();

    /** The furthest that a stream had come when it fell silent. */
    private long reached;

    private long lastSeen;

    public EventTime(SinkContext context, long stored) {
        this.context = context;
        clock = context.clock();
        reached = stored;
        lastSeen = clock.millis();
    }

    /** Takes in some events of one stream. The function gives {@link HeaderValues#NO_NUMBER} for those without a time. */
    public void observe(@Nullable Span origin, int events, IntToLongFunction timeOf) {
        long now = clock.millis();
        Stream stream = streams.computeIfAbsent(origin == null ? "" : origin.stream(), any -> new Stream());
        stream.lastSeen = now;
        lastSeen = now;
        stream.times.count(events, now);
        all.count(events, now);
        int step = Math.max(1, events / (RecentTimes.SAMPLES * RecentTimes.EVENTS_PER_SAMPLE));
        for (int back = Math.min(events, RecentTimes.SAMPLES) - 1; back >= 0; back--) {
            long time = timeOf.applyAsLong(events - 1 - back * step);
            if (time != HeaderValues.NO_NUMBER && time <= now + CLOCK_SKEW.toMillis()) {
                stream.times.sample(Math.min(time, now));
                all.sample(Math.min(time, now));
            }
        }
    }

    /**
     * Returns the present event time, and reports it as the sink's watermark. It does not pass {@code watermark} while a stream
     * that has not been seen yet is on its way.
     */
    public long measure(long watermark) {
        long time = current(context.backlog(), watermark);
        if (time != NONE) {
            context.setGauge(WATERMARK, time);
        }
        return time;
    }

    private long current(Backlog backlog, long watermark) {
        long silentSince = clock.millis() - SILENCE.toMillis();
        forgetSilent(backlog, silentSince);
        if (lastSeen < silentSince && backlog.emptyAt().isPresent()) {
            return backlog.emptyAt().getAsLong();
        }
        long time = all.isConfirmed() ? Math.max(reached, all.estimate()) : reached;
        for (Stream stream : streams.values()) {
            time = stream.times.isEmpty() ? time : Math.min(time, stream.times.estimate());
        }
        boolean seenAll = !backlog.hasStoredEvents() && streams.keySet().containsAll(backlog.streams());
        return seenAll ? time : Math.min(time, watermark);
    }

    private void forgetSilent(Backlog backlog, long silentSince) {
        for (var entries = streams.entrySet().iterator(); entries.hasNext(); ) {
            Map.Entry<String, Stream> entry = entries.next();
            Stream stream = entry.getValue();
            if (stream.lastSeen < silentSince && !backlog.streams().contains(entry.getKey())) {
                reached = stream.times.isConfirmed() ? Math.max(reached, stream.times.estimate()) : reached;
                entries.remove();
            }
        }
    }
}
