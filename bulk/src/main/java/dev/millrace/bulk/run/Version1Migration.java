package dev.millrace.bulk.run;

import dev.millrace.api.internal.Version1Output;
import dev.millrace.api.load.Data;
import dev.millrace.api.load.Output;
import dev.millrace.bulk.LoadConfig;
import dev.millrace.bulk.Names;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Converts a journal or a resume file of format version 1 as it is read, so that no other class deals with that format. */
record Version1Migration(RunFiles files, Data config, Output output, LoadIdentity identity) {
    /** The owner that version 1 would compute for this load. It depends on the working folder. */
    String owner() {
        Path file = files.diff().orElse(files.config()).toAbsolutePath().normalize();
        return Names.digest(
                Path.of("").toAbsolutePath() + "\n" + file + (files.isIncremental() ? "" : "\n" + destination()));
    }

    private String destination() {
        return output instanceof Version1Output old ? old.destinationInVersion1() : identity.destination();
    }

    /** Gives the run an owner. Its input digest and its destination are translated if they are those of this load. */
    RunRecord resumeFile(RunRecord run) {
        RunInfo old = run.info();
        String input = Names.digest(LoadIdentity.canonical(config.data(LoadConfig.IN.key())));
        LoadIdentity load = new LoadIdentity(
                run.tasks().stream().flatMap(this::owners).findFirst().orElseGet(this::owner),
                old.load().destination().equals(destination())
                        ? identity.destination()
                        : old.load().destination(),
                old.load().inputDigest().equals(input)
                        ? identity.inputDigest()
                        : old.load().inputDigest());
        RunInfo info = new RunInfo(load, old.configDigest(), old.started(), old.schema());
        return new RunRecord(info, run.tasks(), run.diff(), run.lastStep(), run.committed());
    }

    private Stream<String> owners(TaskResult task) {
        return Stream.concat(
                output instanceof Version1Output old ? old.ownerInVersion1(task.output()).stream() : Stream.empty(),
                Names.ownerOfStagedFile(task.rejects()).stream());
    }

    /** Version 1 did not record whether the input's last step had run, so the step counts as pending. */
    RunRecord journal(RunRecord run, Optional<String> lastStep) {
        List<TaskResult> tasks = new ArrayList<>();
        for (TaskResult task : run.tasks()) {
            long start = RunInfo.START_FORMAT
                    .parse(run.info().started(), Instant::from)
                    .toEpochMilli();
            Data report = task.output().with(Version1Output.VERSION_1_START, start);
            tasks.add(new TaskResult(task.task(), task.input(), report, task.counts(), task.rejects()));
        }
        return new RunRecord(resumeFile(run).info(), tasks, run.diff(), lastStep, run.committed());
    }
}
