package dev.millrace.kafka.consumer;

import java.util.Optional;

/**
 * What an agent writes beside each offset that it commits.
 *
 * @param streamId {@code millrace:AGENT_ID:RANDOM}, which names the agent and the stream that the offset belongs to
 */
record CommitMetadata(String streamId, TopicIdentity topic) {
    static final String STREAM_PREFIX = "millrace:";

    private static final String VERSION = "millrace/2";

    /**
     * Parses a commit's metadata. The result is empty if another program committed the offset. Version 1 holds only the
     * stream's id.
     */
    static Optional<CommitMetadata> parse(String text) {
        if (text.startsWith(STREAM_PREFIX)) {
            return Optional.of(new CommitMetadata(text, TopicIdentity.UNKNOWN));
        }
        String[] fields = text.split(" ", -1);
        return fields.length == 4 && fields[0].equals(VERSION)
                ? Optional.of(new CommitMetadata(fields[1], new TopicIdentity(fields[2], fields[3])))
                : Optional.empty();
    }

    String format() {
        return String.join(" ", VERSION, streamId, topic.cluster(), topic.topic());
    }
}
