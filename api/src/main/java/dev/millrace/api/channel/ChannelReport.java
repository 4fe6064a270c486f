package dev.millrace.api.channel;

import dev.millrace.api.Position;
import dev.millrace.api.sink.Progress;
import java.util.List;
import java.util.Map;

/**
 * What {@link Channel#inspect} found in a stopped channel, apart from its events.
 *
 * @param positions by source
 * @param progress by sink
 * @param prepared by sink, the progress of a transaction whose outcome at the destination is not known yet
 * @param damage one sentence for each part of the channel that cannot be read
 */
public record ChannelReport(
        Map<String, List<Position>> positions,
        Map<String, Progress> progress,
        Map<String, Progress> prepared,
        List<String> damage) {}
