package dev.millrace.sources.journald;

import dev.millrace.api.Batch;
import dev.millrace.api.Span;
import dev.millrace.api.source.SourceContext;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Optional;

/** Keeps the cursor at which a restart resumes. It follows the entries that have become safe in the channels. */
final class Bookmark {
    private static final String VERSION = "journald-1 ";
    private static final Duration INTERVAL = Duration.ofSeconds(1);
    private static final int MAX_PENDING = 1024;

    private final SourceContext context;
    private final String stream;

    /** The last entry of each batch that is not known to be safe, oldest first. */
    private final Deque<JournalCursor> pending = new ArrayDeque<>();

    private long nextAdvance;

    /** Each journal has a bookmark of its own, so that a config may be changed to read another. */
    Bookmark(SourceContext context, String journal) {
        this.context = context;
        stream = "bookmark " + journal;
    }

    /** Returns the stored cursor's text. That is empty if the journal had no entry at the first start. */
    Optional<String> stored() {
        return context.positions().stream()
                .filter(position ->
                        position.stream().equals(stream) && position.note().startsWith(VERSION))
                .map(position -> position.note().substring(VERSION.length()))
                .findFirst();
    }

    void store(String cursor) throws IOException {
        context.put(Batch.marker(new Span(stream, 0, 0, 0, VERSION + cursor, Span.Kind.PERISHABLE)));
    }

    /** Takes note of the last entry of a batch that has been put. */
    void passed(JournalCursor last) {
        // A later entry of a stream is safe only if the earlier ones are, so it can stand for them.
        if (pending.size() >= MAX_PENDING && pending.getLast().stream().equals(last.stream())) {
            pending.removeLast();
        }
        pending.addLast(last);
    }

    void advanceIfDue() throws IOException {
        if (context.clock().millis() >= nextAdvance) {
            advance();
        }
    }

    void advance() throws IOException {
        JournalCursor safe = null;
        while (!pending.isEmpty()
                && context.safeOffset(pending.getFirst().stream())
                        > pending.getFirst().number()) {
            safe = pending.removeFirst();
        }
        if (safe != null) {
            store(safe.text());
            nextAdvance = context.clock().millis() + INTERVAL.toMillis();
        }
    }
}
