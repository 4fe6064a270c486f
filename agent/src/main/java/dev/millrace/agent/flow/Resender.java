package dev.millrace.agent.flow;

import dev.millrace.agent.config.ComponentId;
import dev.millrace.agent.config.Topology;
import dev.millrace.agent.selector.Routing;
import dev.millrace.agent.state.DeadLetterFile;
import dev.millrace.api.Batch;
import dev.millrace.api.ComponentKind;
import dev.millrace.api.HeaderValues;
import dev.millrace.api.Position;
import dev.millrace.api.Span;
import dev.millrace.storage.LocalFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Sends dead letters again when their file is moved into the resend folder. Those of a source pass its interceptors and
 * selector; those of a sink or a channel go into the channel. Each file is a stream whose offsets are line numbers, so
 * a crash repeats nothing.
 */
public final class Resender extends Runner {
    private static final Logger LOG = LoggerFactory.getLogger(Resender.class);
    private static final ComponentId ID = new ComponentId(ComponentKind.SOURCE, "dead-letters");
    private static final Duration POLL = Duration.ofSeconds(1);

    private final Environment environment;
    private final Topology topology;
    private final Map<String, OpenChannel> channels;
    private final Signal stopping;
    private final Map<Path, Retries> retries = new HashMap<>();

    public Resender(Environment environment, Topology topology, Map<String, OpenChannel> channels, Signal stopping) {
        super(environment.scheduler(), "resending", "dead letters");
        this.environment = environment;
        this.topology = topology;
        this.channels = channels;
        this.stopping = stopping;
    }

    @Override
    void run() throws InterruptedException {
        Path folder = DeadLetterFile.resendFolder(environment.state().path());
        do {
            try {
                for (DeadLetterFile file : DeadLetterFile.list(folder)) {
                    attempt(file);
                }
            } catch (IOException e) {
                report(folder, e);
            }
        } while (!stopping.await(POLL));
    }

    private void attempt(DeadLetterFile file) throws InterruptedException {
        try {
            resend(file, fanOutFor(file.component()));
        } catch (IOException | RuntimeException e) {
            report(file.path(), e);
        }
    }

    private void report(Path path, Exception failure) {
        retries.computeIfAbsent(path, any -> new Retries("Resending " + path, new Telemetry(scheduler)))
                .failed(failure);
    }

    private void resend(DeadLetterFile file, FanOut output) throws IOException, InterruptedException {
        String stream = file.path().getFileName().toString();
        long size = Files.size(file.path());
        // A channel that does not know this key has no say in the resume point, and would miss letters after a crash.
        output.registerPositions(List.of());
        // Lines that the channels already have are skipped here, or an interceptor would reject them once more.
        AtomicLong end = new AtomicLong(output.positions().stream()
                .filter(position -> position.stream().equals(stream))
                .mapToLong(Position::offset)
                .sum());
        boolean whole = file.read((line, event, reason) -> {
            if (line < end.get()) {
                return true;
            }
            output.put(event.at(
                    new Span(stream, 0, end.getAndSet(line + 1), line + 1, "", Span.Kind.RETAINED),
                    HeaderValues.ofNumbers(new long[] {line})));
            return untilStopped(() -> output.drain(POLL));
        });
        boolean safe =
                whole && (end.get() == 0 || untilStopped(() -> output.awaitSafe(Map.of(stream, end.get()), POLL)));
        // The component may have been appending a letter just as the file was moved.
        if (safe && Files.size(file.path()) == size) {
            Files.delete(file.path());
            LocalFiles.syncFolder(LocalFiles.parent(file.path()));
            output.put(Batch.marker(new Span(stream, 0, end.get(), end.get(), "", Span.Kind.LAST)));
            output.flush(POLL);
            LOG.info("Sent the dead letters of {} again", stream);
        }
    }

    private boolean untilStopped(Attempt attempt) throws IOException, InterruptedException {
        while (!stopping.isRaised()) {
            if (attempt.succeeds()) {
                return true;
            }
        }
        return false;
    }

    private FanOut fanOutFor(String component) throws IOException {
        Topology.Node node = topology.nodes()
                .filter(each -> each.id().inDeadLetters().equals(component))
                .findFirst()
                .orElseThrow(() -> new IOException("the config has no " + component
                        + "; put the name of a source or sink that it has into the file's name"));
        if (node instanceof Topology.SourceNode source) {
            String key = source.name() + " resent";
            return new FanOut(
                    environment,
                    source.id(),
                    key,
                    source::intercept,
                    source.routing(),
                    channels,
                    stopping,
                    Optional.empty());
        }
        Routing direct = Routing.to(node.channels().get(0));
        return new FanOut(
                environment,
                ID,
                "dead letters",
                (batch, context) -> batch,
                direct,
                channels,
                stopping,
                Optional.empty());
    }

    private interface Attempt {
        boolean succeeds() throws IOException, InterruptedException;
    }
}
