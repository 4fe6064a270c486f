package dev.millrace.api;

/**
 * The offset at which a source resumes reading a stream.
 *
 * @see Span
 */
public record Position(String stream, long begin, long offset, String note) {}
