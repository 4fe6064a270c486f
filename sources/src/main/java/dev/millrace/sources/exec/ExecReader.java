package dev.millrace.sources.exec;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.millrace.api.Batch;
import dev.millrace.api.Deadline;
import dev.millrace.api.source.SourceContext;
import dev.millrace.api.source.SourceReader;
import dev.millrace.sources.lines.LineBuffer;
import dev.millrace.sources.lines.LineEnds;
import dev.millrace.sources.lines.Lines;
import java.io.IOException;
import java.io.InputStream;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Runs the command. It reads only what the pipes already hold, so it never blocks. */
final class ExecReader implements SourceReader, LineBuffer.Receiver {
    private static final Logger LOG = LoggerFactory.getLogger(ExecReader.class);
    private static final Duration GRACE = Duration.ofSeconds(2);

    /** A command that failed counts as working again once it has run for this long. */
    private static final Duration RECOVERY_TIME = Duration.ofSeconds(3);

    private final ExecSource settings;
    private final SourceContext context;
    private final byte[] buffer = new byte[64 << 10];
    private final LineEnds lineEnds = new LineEnds();
    private final LineBuffer lines;
    private @Nullable Process process;
    private @Nullable Deadline restartAt;
    private @Nullable Deadline recoversAt;

    ExecReader(ExecSource settings, SourceContext context) throws IOException {
        this.settings = settings;
        this.context = context;
        lines = new LineBuffer(Lines.MAX_LENGTH, context.clock(), this);
        process = launch(settings);
    }

    private static Process launch(ExecSource settings) throws IOException {
        ProcessBuilder.Redirect errors =
                settings.logErrors() ? ProcessBuilder.Redirect.PIPE : ProcessBuilder.Redirect.DISCARD;
        if (settings.command().get(0).contains("=")
                && !settings.command().get(0).startsWith("/")) {
            // The usual error would quote it, and it is often a password.
            throw new IOException("the command begins with a variable, which needs a shell; set shell = /bin/sh -c");
        }
        List<String> command = new ArrayList<>(settings.command());
        if (Boolean.getBoolean("millrace.nohup")) {
            // The agent catches SIGHUP even under nohup, so the command would not inherit its immunity to a logout.
            command.addAll(0, List.of("nohup", "--"));
        }
        return new ProcessBuilder(command).redirectError(errors).start();
    }

    @Override
    public boolean poll() throws IOException {
        if (process == null) {
            if (restartAt != null && restartAt.hasPassed()) {
                process = launch(settings);
                recoversAt = Deadline.in(RECOVERY_TIME);
            }
            return false;
        }
        boolean ended = !process.isAlive();
        if (!ended && recoversAt != null && recoversAt.hasPassed()) {
            context.trouble("");
            recoversAt = null;
        }
        if (read(process)) {
            return true;
        }
        if (ended) {
            lines.end();
            LOG.info("The command of source {} ended with status {}", context.name(), process.exitValue());
            context.trouble(process.exitValue() == 0 ? "" : describeFailure(process.exitValue()));
            endCommand();
            restartAt = settings.restartAfter().map(Deadline::in).orElse(null);
        }
        return false;
    }

    /** The command's own words are left out, since they may quote a password. */
    private String describeFailure(int status) {
        return "its command ended with status " + status
                + (settings.restartAfter().isPresent() ? "" : " and is not run again without restart = true")
                + (settings.logErrors() ? "; the log has what it said" : "; set logStdErr = true to see why");
    }

    private boolean read(Process running) throws IOException {
        int errors = readAvailable(running.getErrorStream());
        new String(buffer, 0, errors, UTF_8)
                .lines()
                .forEach(line -> LOG.info("The command of source {} says: {}", context.name(), line));
        int output = readAvailable(running.getInputStream());
        lines.add(buffer, lineEnds.unify(buffer, output));
        return errors + output > 0;
    }

    private int readAvailable(InputStream in) throws IOException {
        return in.readNBytes(buffer, 0, Math.min(buffer.length, in.available()));
    }

    @Override
    public void lines(Batch batch) throws IOException {
        context.put(batch);
    }

    @Override
    public void overlong(Batch piece, boolean isFirst) throws IOException {
        context.deadLetter(piece, "part of a line of more than " + Lines.MAX_LENGTH + " bytes");
    }

    @Override
    public void stop() throws IOException, InterruptedException {
        Process running = process;
        if (running == null) {
            return;
        }
        // Through the handles, since Process.destroy would close the pipe with lines still in it.
        family(running).forEach(ProcessHandle::destroy);
        Deadline deadline = Deadline.in(GRACE);
        boolean more = true;
        while (more && !deadline.hasPassed()) {
            boolean ended = running.waitFor(10, TimeUnit.MILLISECONDS);
            more = read(running) || !ended;
        }
        lines.end();
    }

    @Override
    public void close() {
        context.trouble("");
        endCommand();
    }

    private void endCommand() {
        if (process != null) {
            family(process).forEach(ProcessHandle::destroyForcibly);
            process.destroy();
            process = null;
        }
    }

    private static List<ProcessHandle> family(Process process) {
        return process.isAlive()
                ? Stream.concat(Stream.of(process.toHandle()), process.descendants())
                        .toList()
                : List.of();
    }
}
