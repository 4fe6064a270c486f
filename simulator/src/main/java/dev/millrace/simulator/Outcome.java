package dev.millrace.simulator;

import java.util.List;

/**
 * How the run of a seed ended.
 *
 * @param digest equal for two runs that took the same steps at the same times
 * @param provoked the situations that the run reached
 * @param failure the first line of the broken promise, or empty
 */
record Outcome(long seed, long digest, List<String> provoked, String failure) {
    /** Begins the line on which a JVM reports an outcome. */
    static final String MARK = "outcome\t";

    static Outcome parse(String line) {
        String[] fields = line.substring(MARK.length()).split("\t", 4);
        return new Outcome(
                Long.parseLong(fields[0]),
                Long.parseLong(fields[1]),
                fields[2].isEmpty() ? List.of() : List.of(fields[2].split(",", -1)),
                fields[3]);
    }

    String toLine() {
        return MARK + seed + "\t" + digest + "\t" + String.join(",", provoked) + "\t" + failure;
    }

    boolean passed() {
        return failure.isEmpty();
    }
}
