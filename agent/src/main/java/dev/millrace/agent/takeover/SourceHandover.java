package dev.millrace.agent.takeover;

import dev.millrace.agent.config.Topology;
import dev.millrace.api.Batch;
import dev.millrace.api.Deadline;
import dev.millrace.api.Span;
import dev.millrace.api.path.PathTemplate;
import dev.millrace.api.takeover.Handover;
import dev.millrace.api.takeover.Ownership;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/** Connects a shared source to the sinks of its channels. */
public final class SourceHandover implements Handover {
    private final String source;
    private final List<SharedStreams> channels;
    private final Map<String, List<String>> locations;

    /** Whether the source's {@code timestamp} header is the one that the sinks see. */
    private final boolean keepsTimes;

    /** The channels are those that decide where the source resumes. */
    SourceHandover(Topology.SourceNode source, List<SharedStreams> channels, Map<String, List<String>> locations) {
        this.source = source.name();
        this.channels = channels;
        this.locations = locations;
        keepsTimes = source.interceptors().stream().noneMatch(each -> each.mayChange(PathTemplate.TIMESTAMP));
    }

    /**
     * Lets a batch advance the recorded event time, although some channel gets none of its events. That is left out if an
     * interceptor sets the time, since the events that the sinks get may then be far behind the source's own times.
     *
     * @param batch as the source put it
     */
    public void dropped(Batch batch) {
        Span span = batch.span();
        long time = keepsTimes ? EventTimeline.timeAtEnd(batch) : 0;
        if (span != null && time > 0) {
            channels.forEach(channel -> channel.dropped(span, time));
        }
    }

    @Override
    public Map<String, List<String>> locations() {
        return locations;
    }

    @Override
    public void claimed(String stream, Ownership ownership) {
        channels.forEach(channel -> channel.claimed(source, stream, ownership));
    }

    @Override
    public void revoked(Set<String> streams, Duration wait) throws InterruptedException {
        channels.forEach(channel -> channel.revoked(streams));
        Deadline deadline = channels.get(0).scheduler.deadline(wait);
        for (SharedStreams channel : channels) {
            channel.awaitCommitted(streams, deadline);
        }
    }

    @Override
    public boolean isTakenOver(String stream) {
        return channels.stream().allMatch(channel -> channel.isTakenOver(stream));
    }

    @Override
    public Map<String, Long> deliveredByChannel(String stream) {
        Map<String, Long> offsets = new TreeMap<>();
        channels.forEach(channel -> offsets.put(channel.channel, channel.deliveredOffset(source, stream)));
        return offsets;
    }

    @Override
    public Map<String, Long> receivedByChannel(String stream) {
        Map<String, Long> offsets = new TreeMap<>();
        channels.forEach(
                channel -> channel.position(source, stream).ifPresent(at -> offsets.put(channel.channel, at.offset())));
        return offsets;
    }
}
