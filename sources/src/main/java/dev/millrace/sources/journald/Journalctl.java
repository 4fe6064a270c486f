package dev.millrace.sources.journald;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.millrace.api.Batch;
import dev.millrace.api.Context;
import dev.millrace.api.Deadline;
import dev.millrace.sources.lines.LineBuffer;
import dev.millrace.sources.lines.Lines;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.io.InterruptedIOException;
import java.time.Clock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One run of {@code journalctl}. Reading takes only what the pipe already holds, so it never blocks. */
final class Journalctl implements Closeable, LineBuffer.Receiver {
    private static final Logger LOG = LoggerFactory.getLogger(Journalctl.class);
    private static final Duration QUERY_TIMEOUT = Duration.ofMinutes(1);
    private static final Duration QUERY_POLL = Duration.ofMillis(2);
    private static final int MAX_READ = 512 << 10;

    private final byte[] buffer = new byte[64 << 10];
    private final LineBuffer lines = new LineBuffer(Lines.MAX_LENGTH, Clock.systemUTC(), this);
    private final List<JournalEntry> entries = new ArrayList<>();
    private final List<Batch> overlong = new ArrayList<>();
    private final Set<String> fields;
    private final Process process;
    private String lastComplaint = "";
    private boolean hasEnded;

    private Journalctl(JournaldSource settings, List<String> options) throws IOException {
        fields = settings.fields();
        List<String> command = new ArrayList<>(settings.command());
        // Without --merge, some versions follow only the last boot, even from a cursor in an earlier one.
        command.addAll(List.of("--merge", "--output=json", "--all", "--no-pager"));
        command.addAll(options);
        ProcessBuilder builder = new ProcessBuilder(command);
        builder.environment().put("SYSTEMD_COLORS", "0");
        process = builder.start();
    }

    /**
     * Follows the journal from an entry on, or from the next one if that is gone. {@code --after-cursor} would not do: in
     * some versions it skips an entry although that is not the cursor's.
     */
    static Journalctl follow(JournaldSource settings, JournalCursor from) throws IOException {
        return new Journalctl(settings, List.of("--follow", "--no-tail", "--cursor=" + from.text()));
    }

    /** Returns the cursor of the first entry that {@code journalctl} prints with these options, if there is one. */
    static Optional<JournalCursor> first(JournaldSource settings, String... options) throws IOException {
        try (Journalctl query = new Journalctl(settings, List.of(options))) {
            Deadline deadline = Deadline.in(QUERY_TIMEOUT);
            while (!query.hasEnded()) {
                List<JournalEntry> found = query.read();
                if (!found.isEmpty()) {
                    return Optional.of(found.get(0).cursor());
                }
                if (deadline.hasPassed()) {
                    throw new IOException(
                            "journalctl has not answered within " + QUERY_TIMEOUT.toSeconds() + " seconds");
                }
                query.process.waitFor(QUERY_POLL.toMillis(), TimeUnit.MILLISECONDS);
            }
            return Optional.empty();
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new InterruptedIOException("interrupted while waiting for journalctl");
        }
    }

    /** Returns the entries that have been printed since the last call. It throws once a failed run has no more. */
    List<JournalEntry> read() throws IOException {
        boolean hasExited = !process.isAlive();
        int total = 0;
        for (int length; total < MAX_READ && (length = readAvailable(process.getInputStream())) > 0; total += length) {
            lines.add(buffer, length);
        }
        hasEnded = hasExited && total == 0;
        String complaint = new String(buffer, 0, readAvailable(process.getErrorStream()), UTF_8).strip();
        if (!complaint.isEmpty()) {
            lastComplaint = complaint;
            LOG.warn("journalctl says: {}", complaint);
        }
        if (hasEnded && process.exitValue() != 0) {
            throw new IOException(
                    ("journalctl ended with status " + process.exitValue() + ". " + lastComplaint).strip());
        }
        List<JournalEntry> found = List.copyOf(entries);
        entries.clear();
        return found;
    }

    private int readAvailable(InputStream in) throws IOException {
        return in.readNBytes(buffer, 0, Math.min(buffer.length, in.available()));
    }

    /** Whether the run is over, and all its entries have been read. */
    boolean hasEnded() {
        return hasEnded;
    }

    /** Makes dead letters of the entries that were too long to be parsed. */
    void deadLetterOverlong(Context context) throws IOException {
        while (!overlong.isEmpty()) {
            context.deadLetter(
                    overlong.remove(0), "part of a journal entry of more than " + Lines.MAX_LENGTH + " bytes as JSON");
        }
    }

    @Override
    public void lines(Batch batch) throws IOException {
        for (int i = 0; i < batch.size(); i++) {
            entries.add(JournalEntry.parse(batch, i, fields));
        }
    }

    @Override
    public void overlong(Batch piece, boolean isFirst) {
        overlong.add(piece);
    }

    @Override
    public void close() {
        process.destroyForcibly();
    }
}
