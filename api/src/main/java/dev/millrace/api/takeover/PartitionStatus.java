package dev.millrace.api.takeover;

import java.util.List;
import java.util.Optional;

/**
 * Where a group stands in one partition of a {@link SharedSource}.
 *
 * @param partition the name that people know, such as {@code clicks-3}
 * @param lineage empty unless the group's offset was stored with a claim of this partition
 * @param committed the group's offset, or -1 if it has none
 * @param logStart the offset of the oldest record that the source still has
 * @param logEnd the offset after the newest record that a member may read
 * @param owners the predecessors that the claim lists, and last its owner; empty without a lineage
 * @param gaps the latest gaps of the lineage
 */
public record PartitionStatus(
        String partition,
        Optional<Lineage> lineage,
        long committed,
        long logStart,
        long logEnd,
        List<Predecessor> owners,
        List<Gap> gaps) {}
