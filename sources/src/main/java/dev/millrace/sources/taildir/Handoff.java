package dev.millrace.sources.taildir;

/**
 * The last lines of a generation, whose events go on in the next one, as when a container's log is rotated between two
 * parts of a line. The old stream skips these lines, and the heir reads them as if they lay at its own offset 0. The
 * handoff is in the old stream's checkpoint before the heir puts anything, so both do the same after a crash.
 *
 * @param heir the stream of the next generation
 */
record Handoff(long from, long to, String heir) {
    int length() {
        return (int) (to - from);
    }

    boolean contains(long offset) {
        return offset >= from && offset < to;
    }

    /** Returns how many bytes lie between an offset and the next edge of these lines, if there is one. */
    long distanceToEdge(long offset) {
        return offset < from ? from - offset : offset < to ? to - offset : Long.MAX_VALUE;
    }
}
