package dev.millrace.bulk.run;

import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/** A run whose commit is complete, and the files that it has published. */
record CommittedRun(RunRecord run, List<String> outputFiles, Optional<Path> rejectFile) {}
