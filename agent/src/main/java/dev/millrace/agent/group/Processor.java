package dev.millrace.agent.group;

import dev.millrace.api.config.ConfigException;
import java.util.List;

/** The policy of a sink group, which Flume calls a sink processor. */
public interface Processor {
    /** A sink of the group. */
    record Member(String name, String channel, int batchSize) {}

    /**
     * Applies the policy to these sinks.
     *
     * @throws ConfigException if the policy does not fit them
     */
    SinkGroup group(List<Member> sinks);
}
