package dev.millrace.kafka.consumer;

import dev.millrace.api.takeover.Lineage;
import java.util.Optional;
import java.util.concurrent.ThreadLocalRandom;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.kafka.common.TopicPartition;

/**
 * Names one agent's term as the owner of a partition: {@code millrace:AGENT:LINEAGE:EPOCH:TOPIC}.
 *
 * <p>Version 1 wrote {@code millrace:AGENT:RANDOM}. Such a stream counts as epoch 0 of the lineage {@code v1-RANDOM}.
 *
 * @param topic the {@linkplain TopicIdentity#digest digest} of the topic's identity; empty for version 1
 */
record StreamId(String agentId, String lineage, long epoch, String topic) {
    private static final String VERSION_1 = "v1-";
    private static final Pattern ID = Pattern.compile("millrace:([^: ]*):([\\w-]+)(?::(\\d{1,18}):(\\w+))?");

    static StreamId ofNewLineage(String agentId, TopicIdentity topic) {
        return new StreamId(
                agentId, Long.toHexString(ThreadLocalRandom.current().nextLong()), 0, topic.digest());
    }

    static Optional<StreamId> parse(String text) {
        Matcher id = ID.matcher(text);
        if (!id.matches()) {
            return Optional.empty();
        }
        return Optional.of(
                id.group(3) == null
                        ? new StreamId(id.group(1), VERSION_1 + id.group(2), 0, "")
                        : new StreamId(id.group(1), id.group(2), Long.parseLong(id.group(3)), id.group(4)));
    }

    /** Returns the id in a stream's {@link #name}. */
    static Optional<StreamId> ofName(String name) {
        return parse(name.substring(name.indexOf('@') + 1));
    }

    /** Returns the partition in a stream's {@link #name}. */
    static TopicPartition partitionOf(String name) {
        int end = name.indexOf('@');
        int dash = name.lastIndexOf('-', end);
        return new TopicPartition(name.substring(0, dash), Integer.parseInt(name.substring(dash + 1, end)));
    }

    /** Returns the name under which the channels know the stream. */
    String name(TopicPartition partition) {
        return partition + "@" + format();
    }

    String format() {
        return "millrace:" + agentId + ":"
                + (isVersion1() ? lineage.substring(VERSION_1.length()) : lineage + ":" + epoch + ":" + topic);
    }

    StreamId next(String heir, TopicIdentity now) {
        return new StreamId(heir, lineage, epoch + 1, now.digest());
    }

    Lineage lineage(String group, TopicPartition partition) {
        return new Lineage(group, partition.toString(), lineage);
    }

    /** Whether version 1 began this stream. It committed offsets as soon as they were in a file channel. */
    boolean isVersion1() {
        return epoch == 0 && descendsFromVersion1();
    }

    /** Whether version 1 began this lineage. It begins one whenever it takes a partition over. */
    boolean descendsFromVersion1() {
        return lineage.startsWith(VERSION_1);
    }
}
