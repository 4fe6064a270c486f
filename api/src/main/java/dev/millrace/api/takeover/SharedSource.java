package dev.millrace.api.takeover;

import dev.millrace.api.Span;
import java.io.Closeable;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** A source whose partitions are divided among the agents of a group, and move between them. Thread-safe. */
public interface SharedSource {
    /** The name of the group. */
    String group();

    /** Whether this source, or an earlier one of the same group, made a span. It does no I/O. */
    boolean recognizes(Span span);

    /** Creates a reader of the group's claims, which connects when it is first used. */
    Claims claims();

    /** Reads the claims that the group's members have stored at the source. Thread-safe. */
    interface Claims extends Closeable {
        /**
         * Returns the ownership of each of these streams of this agent. The answer reflects every claim that was stored
         * before the call, so it must never come from a cache. The call fails within a few seconds if it gets none.
         */
        Map<String, Ownership> lookUp(Set<String> streams) throws IOException;

        /** Returns where the group stands in every partition that the source subscribes to, by topic and number. */
        List<PartitionStatus> partitions() throws IOException;

        @Override
        default void close() {}
    }
}
