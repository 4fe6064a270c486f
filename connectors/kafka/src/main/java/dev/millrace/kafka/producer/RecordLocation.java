package dev.millrace.kafka.producer;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.net.URLDecoder;
import java.net.URLEncoder;
import java.util.Optional;

/**
 * What an heir needs to know of a Kafka sink. It names no cluster, since two agents may reach one cluster by different
 * addresses. On another cluster the group is empty, and the fence does no harm.
 *
 * @param owner names the group that holds the sink's commit record
 * @param configuredId the user's {@code transactional.id}
 */
record RecordLocation(String owner, Optional<String> configuredId) {
    /** Begins the name of each group and each default transactional id, so that one ACL can cover them. */
    static final String PREFIX = "millrace-";

    private static final String SCHEME = "kafka";

    String transactionalId() {
        return configuredId.orElse(PREFIX + owner);
    }

    /** Each part of a record has a group, since a group holds one offset for a partition and a topic may have only one. */
    String group(int part) {
        return PREFIX + owner + (part == 0 ? "" : "." + part);
    }

    String encode() {
        return SCHEME + ":" + owner
                + configuredId.map(id -> ":" + URLEncoder.encode(id, UTF_8)).orElse("");
    }

    /** Returns empty for the location of another kind of sink. */
    static Optional<RecordLocation> decode(String text) {
        String[] fields = text.split(":", 3);
        if (fields.length < 2 || !fields[0].equals(SCHEME)) {
            return Optional.empty();
        }
        return Optional.of(new RecordLocation(
                fields[1], fields.length == 2 ? Optional.empty() : Optional.of(URLDecoder.decode(fields[2], UTF_8))));
    }
}
