package dev.millrace.cli;

import static java.util.Objects.requireNonNull;

import dev.millrace.api.Batch;
import dev.millrace.api.Counter;
import dev.millrace.api.Metric;
import dev.millrace.api.Numbers;
import dev.millrace.api.Position;
import dev.millrace.api.Span;
import dev.millrace.api.config.Node;
import dev.millrace.api.config.Origin;
import dev.millrace.api.config.Problems;
import dev.millrace.api.config.Registry;
import dev.millrace.api.config.Settings;
import dev.millrace.api.source.Source;
import dev.millrace.api.source.SourceContext;
import dev.millrace.api.source.SourceReader;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Runs a spooldir source until its folder is empty, with an avro source in place of a channel. */
final class FolderSender implements SourceContext {
    private static final Duration POLL_INTERVAL = Duration.ofMillis(20);

    private final AvroSender sender;
    private final Map<Metric, Counter> counters = new HashMap<>();

    /** How far each file that is not yet renamed has been sent. */
    private final Map<String, Long> offsets = new HashMap<>();

    private boolean isCaughtUp;

    FolderSender(AvroSender sender) {
        this.sender = sender;
    }

    void send(Path folder, Registry registry) throws IOException, InterruptedException {
        Map<String, ?> keys =
                Map.of("type", "spooldir", "spoolDir", folder, "quietPeriod", 0, "pollDelay", POLL_INTERVAL.toMillis());
        Source source = Settings.flat(Node.of(keys, Origin.of("--dirname")), registry, new Problems())
                .create(Source.class);
        source.probe();
        try (SourceReader reader = source.open(this)) {
            while (!isCaughtUp) {
                if (!reader.poll()) {
                    scheduler().sleep(POLL_INTERVAL);
                }
            }
            reader.poll(); // This renames the last files.
        }
        if (!offsets.isEmpty()) {
            throw new IOException(Numbers.count(offsets.size(), "file", "is", "are") + " still being written in "
                    + folder + ", or cannot be renamed; the next run would send them again");
        }
        if (counter(Metric.PROCESSING_FAILURES).getCount()
                        + counter(Metric.LOST_FILES).getCount()
                > 0) {
            throw new IOException("some files of " + folder + " could not be read");
        }
    }

    @Override
    public void put(Batch batch) throws IOException {
        sender.send(batch);
        Span span = requireNonNull(batch.span());
        if (span.kind() == Span.Kind.LAST) {
            offsets.remove(span.stream());
        } else {
            offsets.put(span.stream(), span.to());
        }
    }

    @Override
    public long safeOffset(String stream) {
        return offsets.getOrDefault(stream, -1L);
    }

    @Override
    public void caughtUp() {
        isCaughtUp = true;
    }

    @Override
    public void deadLetter(Batch events, String reason) throws IOException {
        throw new IOException("cannot send " + reason);
    }

    @Override
    public List<Position> positions() {
        return List.of();
    }

    @Override
    public boolean offer(List<Batch> request, Duration waited) throws IOException {
        for (Batch batch : request) {
            put(batch);
        }
        return true;
    }

    @Override
    public boolean flush(Duration wait) {
        return true;
    }

    @Override
    public boolean awaitSafe(Map<String, Long> wanted, Duration wait) {
        return true;
    }

    @Override
    public String name() {
        return "avro-client";
    }

    @Override
    public String agentId() {
        return name();
    }

    @Override
    public Clock clock() {
        return scheduler().clock();
    }

    @Override
    public Counter counter(Metric metric) {
        return counters.computeIfAbsent(metric, any -> Counter.detached());
    }
}
