package dev.millrace.sources.journald;

import static java.util.Objects.requireNonNull;

import dev.millrace.api.Batch;
import dev.millrace.api.Deadline;
import dev.millrace.api.HeaderValues;
import dev.millrace.api.Span;
import dev.millrace.api.source.SourceContext;
import dev.millrace.api.source.SourceReader;
import dev.millrace.sources.files.UnreadablePaths;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Follows the journal, and puts the entries that the channels do not have yet. */
final class JournaldReader implements SourceReader {
    private static final Duration EMPTY_JOURNAL_PAUSE = Duration.ofSeconds(1);

    /** {@code journalctl} does not say when it has printed all there is, so this much silence is taken to mean it. */
    private static final Duration QUIET = Duration.ofSeconds(2);

    private static final Duration ACCESS_CHECK_INTERVAL = Duration.ofSeconds(2);

    private final JournaldSource settings;
    private final SourceContext context;
    private final Bookmark bookmark;
    private final GapDetector gaps;
    private final UnreadablePaths unreadable;

    /** The number after the last entry that was read, for each stream. */
    private final Map<String, Long> positions = new HashMap<>();

    /** The entry that was read last, or at which reading begins. It is null while the journal is empty. */
    private @Nullable JournalCursor previous;

    private @Nullable Journalctl journal;
    private Deadline nextLook = Deadline.in(Duration.ZERO);
    private Deadline nextAccessCheck = Deadline.in(Duration.ZERO);
    private Deadline quietAt = Deadline.in(QUIET);

    JournaldReader(JournaldSource settings, SourceContext context, boolean skipToEnd) throws IOException {
        this.settings = settings;
        this.context = context;
        bookmark = new Bookmark(context, settings.journal());
        gaps = new GapDetector(settings, context);
        unreadable = new UnreadablePaths(context);
        context.positions().forEach(position -> positions.put(position.stream(), position.offset()));
        Optional<String> stored = bookmark.stored();
        if (stored.isPresent()) {
            previous = stored.get().isEmpty() ? null : JournalCursor.parse(stored.get());
        } else if (skipToEnd) {
            previous = Journalctl.first(settings, "--lines=1").orElse(null);
            if (previous != null && previous.number() >= position(previous)) {
                context.put(Batch.marker(advance(previous)));
            }
            bookmark.store(previous == null ? "" : previous.text());
        }
    }

    @Override
    public boolean poll() throws IOException {
        if (nextAccessCheck.hasPassed()) {
            unreadable.update(settings.files().unreadable());
            nextAccessCheck = Deadline.in(ACCESS_CHECK_INTERVAL);
        }
        Journalctl running = journal != null ? journal : start();
        List<JournalEntry> entries = running == null ? List.of() : running.read();
        if (running != null) {
            running.deadLetterOverlong(context);
            if (running.hasEnded()) {
                throw new IOException("journalctl ended while it was to follow the journal");
            }
        }
        int from = 0;
        for (int to = 1; to <= entries.size(); to++) {
            if (to == entries.size()
                    || !entries.get(to).cursor().stream().equals(entries.get(from).cursor().stream())) {
                put(entries.subList(from, to));
                from = to;
            }
        }
        gaps.checkIfDue();
        bookmark.advanceIfDue();
        if (!entries.isEmpty()) {
            quietAt = Deadline.in(QUIET);
        } else if (quietAt.hasPassed()) {
            context.caughtUp();
        }
        return !entries.isEmpty();
    }

    /** Starts following once there is an entry to begin at.  */
    private @Nullable Journalctl start() throws IOException {
        if (previous == null && nextLook.hasPassed()) {
            previous = Journalctl.first(settings).orElse(null);
            nextLook = Deadline.in(EMPTY_JOURNAL_PAUSE);
        }
        journal = previous == null ? null : Journalctl.follow(settings, previous);
        return journal;
    }

    /** Puts those of some entries of one stream that are new and pass the filter. */
    private void put(List<JournalEntry> entries) throws IOException {
        List<JournalEntry> wanted = new ArrayList<>();
        JournalCursor last = null;
        long position = position(entries.get(0).cursor());
        for (JournalEntry entry : entries) {
            JournalCursor before = requireNonNull(previous);
            JournalCursor cursor = entry.cursor();
            if (cursor.number() >= position) {
                // At boot journald copies its entries from memory to the disk, where they get new numbers.
                boolean isCopy = cursor.isSameEntry(before) && !cursor.stream().equals(before.stream());
                if (!isCopy && settings.filter().test(entry)) {
                    wanted.add(entry);
                }
                gaps.observe(before, cursor, position);
                position = cursor.number() + 1;
                last = cursor;
            }
            previous = cursor;
        }
        if (last != null) {
            long[] numbers =
                    wanted.stream().mapToLong(entry -> entry.cursor().number()).toArray();
            context.put(settings.format()
                    .toBatch(wanted, context.clock().millis())
                    .at(advance(last), HeaderValues.ofNumbers(numbers)));
            bookmark.passed(last);
        }
    }

    private long position(JournalCursor cursor) {
        return positions.getOrDefault(cursor.stream(), 0L);
    }

    /** Moves a stream's position past an entry, and returns the span that it has moved over. */
    private Span advance(JournalCursor last) {
        Span span = new Span(last.stream(), 0, position(last), last.number() + 1, "", Span.Kind.PERISHABLE);
        positions.put(span.stream(), span.to());
        return span;
    }

    @Override
    public void stop() throws IOException {
        bookmark.advance();
        gaps.check();
    }

    @Override
    public void close() {
        unreadable.update(Map.of());
        if (journal != null) {
            journal.close();
        }
    }
}
