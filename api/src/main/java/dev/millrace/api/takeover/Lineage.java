package dev.millrace.api.takeover;

/**
 * A partition, for as long as its offsets keep their meaning and only the group's members move the group's offset. An
 * operator's reset, a truncated log and a topic that was created again each begin a new lineage, to which nothing that
 * was delivered before applies.
 *
 * @param partition the name that people know, such as {@code clicks-3}
 * @param id random, and unique among all lineages of all partitions
 */
public record Lineage(String group, String partition, String id) {}
