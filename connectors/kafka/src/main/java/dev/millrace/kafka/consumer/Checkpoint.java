package dev.millrace.kafka.consumer;

import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Collectors;

/**
 * What the channels store beside a partition's offset.
 *
 * @param maxOffset the highest offset of the stream that any channel may have received
 * @param leaderEpochs maps an offset to the leader epoch that applies from that offset on. A channel keeps only the
 *     newest checkpoint but may resume at an older offset, so one epoch would not be enough.
 */
record Checkpoint(String group, TopicIdentity topic, long maxOffset, NavigableMap<Long, Integer> leaderEpochs) {
    static final int NO_EPOCH = -1;

    private static final String VERSION = "kafka-2";

    /** Parses a position's note. The result is empty for version 1, which stored no note. */
    static Optional<Checkpoint> parse(String text) {
        String[] fields = text.split(" ", 6);
        if (fields.length < 6 || !fields[0].equals(VERSION)) {
            return Optional.empty();
        }
        NavigableMap<Long, Integer> epochs = new TreeMap<>();
        for (String entry : fields[4].split(",", -1)) {
            int colon = entry.indexOf(':');
            if (colon > 0) {
                epochs.put(Long.parseLong(entry.substring(0, colon)), Integer.parseInt(entry.substring(colon + 1)));
            }
        }
        return Optional.of(
                new Checkpoint(fields[5], new TopicIdentity(fields[1], fields[2]), Long.parseLong(fields[3]), epochs));
    }

    static Optional<Integer> epochAt(NavigableMap<Long, Integer> leaderEpochs, long offset) {
        return Optional.ofNullable(leaderEpochs.floorEntry(offset))
                .map(Map.Entry::getValue)
                .filter(epoch -> epoch != NO_EPOCH);
    }

    /** Whether a member of this group made a stream. Version 1 did not store the group, so its streams count for any. */
    static boolean isOfGroup(String group, String stream, String note) {
        return parse(note)
                .map(found -> found.group.equals(group))
                .orElseGet(() -> StreamId.ofName(stream).isPresent());
    }

    String format() {
        String epochs = leaderEpochs.entrySet().stream()
                .map(entry -> entry.getKey() + ":" + entry.getValue())
                .collect(Collectors.joining(","));
        return String.join(" ", VERSION, topic.cluster(), topic.topic(), Long.toString(maxOffset), epochs, group);
    }
}
