package dev.millrace.api.takeover;

/**
 * The offsets {@code [from, to)}, which the group passed without reading them.
 *
 * @param cause a few words, such as {@code removed by retention}
 */
public record Gap(long from, long to, String cause) {}
