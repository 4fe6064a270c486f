package dev.millrace.cli;

import dev.millrace.bulk.run.Counts;
import dev.millrace.bulk.run.Outcome;
import dev.millrace.records.json.Json;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.Map;

/** The file that {@code --report} names. It is empty until the run ends, so a killed run never leaves an old success in it. */
final class RunReport {
    private static final int VERSION = 1;

    private final Path file;
    private final Instant started = Instant.now();

    RunReport(Path file) throws IOException {
        this.file = file;
        Files.writeString(file, "");
    }

    void succeeded(Outcome outcome) throws IOException {
        Map<String, Object> report = begin(ExitStatus.SUCCESS, outcome.counts());
        report.put("rows_written", outcome.counts().written());
        report.put("input_files", outcome.inputFiles());
        report.put("destination", outcome.destination());
        report.put("output_files", outcome.outputFiles());
        outcome.rejectFile().ifPresent(rejects -> report.put("reject_file", rejects.toString()));
        report.put("finished_earlier_commit", outcome.finishedEarlierCommit());
        write(report);
    }

    void failed(Exception failure, Counts counts) throws IOException {
        Map<String, Object> report = begin(ExitStatus.of(failure), counts);
        report.put("error", Millrace.reason(failure));
        write(report);
    }

    private Map<String, Object> begin(ExitStatus status, Counts counts) {
        Map<String, Object> report = new LinkedHashMap<>();
        report.put("version", VERSION);
        report.put("outcome", status.label());
        report.put("exit_status", status.code());
        report.put("started", started.toString());
        report.put("ended", Instant.now().toString());
        report.put("rows_read", counts.read());
        report.put("rows_rejected", counts.rejected());
        return report;
    }

    private void write(Map<String, Object> report) throws IOException {
        Files.writeString(file, Json.text(report) + "\n");
    }
}
