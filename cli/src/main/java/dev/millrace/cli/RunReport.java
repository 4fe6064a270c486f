package dev.millrace.cli;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.millrace.api.Failures;
import dev.millrace.bulk.run.Counts;
import dev.millrace.bulk.run.Messages;
import dev.millrace.bulk.run.Outcome;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Locale;

/** The file that {@code --report} names. It is empty until the run ends, so a killed run never leaves an old success in it. */
final class RunReport {
    private static final int VERSION = 1;

    private final Path file;
    private final Messages messages;
    private final Instant started = Instant.now();

    RunReport(Path file, Messages messages) throws IOException {
        this.file = file;
        this.messages = messages;
        Files.writeString(file, "");
    }

    void succeeded(Outcome outcome) {
        ObjectNode report = begin(ExitStatus.SUCCESS, outcome.counts());
        report.put("rows_written", outcome.counts().written());
        outcome.inputFiles().forEach(report.putArray("input_files")::add);
        report.put("destination", outcome.destination());
        outcome.outputFiles().forEach(report.putArray("output_files")::add);
        outcome.rejectFile().ifPresent(rejects -> report.put("reject_file", rejects.toString()));
        write(report.put("finished_earlier_commit", outcome.finishedEarlierCommit()));
    }

    void failed(Exception failure, Counts counts) {
        write(begin(ExitStatus.of(failure), counts).put("error", Millrace.reason(failure)));
    }

    private ObjectNode begin(ExitStatus status, Counts counts) {
        return JsonNodeFactory.instance
                .objectNode()
                .put("version", VERSION)
                .put("outcome", status.name().toLowerCase(Locale.ROOT))
                .put("exit_status", status.code())
                .put("started", started.toString())
                .put("ended", Instant.now().toString())
                .put("rows_read", counts.read())
                .put("rows_rejected", counts.rejected());
    }

    /** A failure here is only a warning. A scheduler that saw a failed run would load the rows again. */
    private void write(ObjectNode report) {
        try {
            Files.writeString(file, report + "\n");
        } catch (IOException e) {
            messages.warn("the report could not be stored: " + Failures.describe(e));
        }
    }
}
