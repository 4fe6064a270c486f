package dev.millrace.agent.takeover;

import dev.millrace.api.Deadline;
import dev.millrace.api.takeover.Handover;
import dev.millrace.api.takeover.Ownership;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/**
 * Connects a shared source to the sinks of its channels.
 *
 * @param channels those that decide where the source resumes
 */
record SourceHandover(String source, List<SharedStreams> channels, Map<String, List<String>> locations)
        implements Handover {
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
