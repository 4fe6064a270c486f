package dev.millrace.bulk.run;

import dev.millrace.api.load.Data;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/**
 * What a successful run did.
 *
 * @param inputs the input's tasks; for a file, its {@code path} and {@code size}
 * @param destination as the output names it, or empty if it names none
 * @param outputFiles the parts that a file output committed
 * @param finishedEarlierCommit whether the run first finished the commit of a run that was cut short. The other
 *     components include that commit only if it was this very load, so that nothing was read again.
 */
public record Outcome(
        Counts counts,
        List<Data> inputs,
        String destination,
        List<String> outputFiles,
        Optional<Path> rejectFile,
        boolean finishedEarlierCommit) {}
