package dev.millrace.bulk.run;

import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/**
 * What a successful run did.
 *
 * @param inputFiles the files that a file input read
 * @param destination as the output names it, or empty if it names none
 * @param outputFiles the parts that a file output committed
 * @param finishedEarlierCommit whether the run first finished the commit of a run that was cut short. The other
 *     components include that commit only if it was this very load, so that nothing was read again.
 */
public record Outcome(
        Counts counts,
        List<String> inputFiles,
        String destination,
        List<String> outputFiles,
        Optional<Path> rejectFile,
        boolean finishedEarlierCommit) {}
