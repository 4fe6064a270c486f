package dev.millrace.api;

/**
 * Where reading of a stream resumes.
 *
 * @see Span
 */
public record Position(String stream, long begin, long offset, String note) {}
