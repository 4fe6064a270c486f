package dev.millrace.spark;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.millrace.api.Threads;
import dev.millrace.api.config.Secrets;
import dev.millrace.bulk.run.Messages;
import java.io.BufferedReader;
import java.io.Closeable;
import java.io.File;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;
import org.apache.commons.io.IOUtils;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Spark's driver, as a child process. What it prints is logged at the debug level, and its last error is kept for messages. */
final class DriverProcess implements Closeable {
    private static final Logger LOG = LoggerFactory.getLogger(DriverProcess.class);
    private static final Duration STOP_TIMEOUT = Duration.ofMinutes(1);
    private static final Pattern ERROR = Pattern.compile("^(Exception in thread|Error:|Caused by:)| ERROR ");

    /** Spark repeats this warning for as long as a job waits for executors. */
    private static final String NO_EXECUTORS = "has not accepted any resources";

    private final Process process;
    private final Thread reader;
    private final List<String> secrets;
    private volatile String lastError = "";

    DriverProcess(ProcessBuilder command, List<String> secrets, Messages messages) throws IOException {
        this.secrets = secrets;
        process = command.redirectErrorStream(true)
                .redirectInput(new File("/dev/null"))
                .start();
        reader = Threads.daemon("Spark's output", () -> readOutput(messages));
        reader.start();
    }

    private void readOutput(Messages messages) {
        try (BufferedReader lines = process.inputReader(UTF_8)) {
            for (String line; (line = lines.readLine()) != null; ) {
                if (LOG.isDebugEnabled()) {
                    LOG.debug("Spark: {}", safe(line));
                }
                if (ERROR.matcher(line).find()) {
                    lastError = line;
                } else if (line.contains(NO_EXECUTORS)) {
                    messages.note("Waiting for Spark to grant executors");
                }
            }
        } catch (IOException e) {
            LOG.debug("Spark's output has ended", e);
        }
    }

    String safe(String text) {
        return Secrets.redact(Secrets.hide(text, secrets));
    }

    void onExit(Closeable action) {
        var unused = process.onExit().thenRun(() -> IOUtils.closeQuietly(action));
    }

    /** Ends the process, and describes why it has stopped answering. */
    IOException failure() throws IOException {
        close();
        return new IOException("Spark's driver ended with status " + process.exitValue()
                + (lastError.isEmpty() ? "" : ": " + safe(lastError)) + ". -l debug shows its log");
    }

    /** Waits for the process, which ends by itself once its socket is closed. */
    @Override
    public void close() throws IOException {
        try {
            if (!process.waitFor(STOP_TIMEOUT.toSeconds(), TimeUnit.SECONDS)) {
                process.descendants().forEach(ProcessHandle::destroyForcibly);
                process.destroyForcibly().waitFor();
            }
            reader.join(1000);
        } catch (InterruptedException e) {
            throw new InterruptedIOException("the run was interrupted");
        }
    }
}
