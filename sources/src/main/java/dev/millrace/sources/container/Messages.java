package dev.millrace.sources.container;

import dev.millrace.api.Batch;
import dev.millrace.api.BatchBuilder;
import dev.millrace.api.HeaderValues;
import dev.millrace.api.page.Bytes;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Joins records into messages, separately for each stream. A message stops waiting for more when a record of either
 * stream is later than its last one by more than a timeout. Only the records' own times count, so the same records always
 * give the same messages.
 */
public final class Messages {
    /** The header of an event that is a whole line of the file, since that line is no record. */
    public static final String MALFORMED = "malformed";

    private final RecordParser parser = new RecordParser();
    private final Bytes text = new Bytes(0);

    /** The messages that may go on: at most one for each stream. */
    private final List<Message> waiting = new ArrayList<>(2);

    private final Duration partialTimeout;
    private List<Message> messages = new ArrayList<>();

    /** Tells whether a line of the container's output is the first of an event. */
    public interface EventStart {
        boolean test(byte[] data, int from, int length);
    }

    public Messages(Duration partialTimeout) {
        this.partialTimeout = partialTimeout;
    }

    /** Adds the next lines of the file. A message's positions are those in the batch's buffer, plus {@code shift}. */
    public void add(Batch lines, int shift) {
        for (int i = 0; i < lines.size(); i++) {
            Message part = new Message(parser.parse(lines, i, shift));
            Message line = takeWaiting(part, partialTimeout);
            if (line == null) {
                line = part;
                messages.add(line);
            } else {
                line.append(part);
                line.setOpen(part.isOpen());
            }
            if (line.isOpen()) {
                waiting.add(line);
            }
        }
    }

    /** Removes and returns the message that waits on the stream of the next one. Those whose time is up are closed first. */
    private @Nullable Message takeWaiting(Message next, Duration timeout) {
        Message found = null;
        for (int i = waiting.size() - 1; i >= 0 && next.stream() != null; i--) {
            Message message = waiting.get(i);
            if (next.first().millis() - message.last().millis() > timeout.toMillis()) {
                waiting.remove(i).setOpen(false);
            } else if (Objects.equals(message.stream(), next.stream())) {
                found = waiting.remove(i);
            }
        }
        return found;
    }

    /** Closes the messages that wait, since no more records will come for them. */
    public void closeWaiting() {
        waiting.forEach(message -> message.setOpen(false));
        waiting.clear();
    }

    /** Joins lines into events of several lines. No records may be added afterwards. */
    public void joinLines(EventStart start, Duration timeout) {
        List<Message> lines = messages;
        messages = new ArrayList<>();
        waiting.clear();
        for (Message line : lines) {
            boolean isUnfinished = line.isOpen();
            Message event = takeWaiting(line, timeout);
            // An unfinished line cannot be judged yet, so it keeps the event before it open.
            if (event != null && (isUnfinished || !beginsEvent(line, start))) {
                event.append(line);
            } else {
                if (event != null) {
                    event.setOpen(false);
                }
                event = line;
                event.setOpen(event.stream() != null);
                messages.add(event);
            }
            if (event.isOpen() && !isUnfinished) {
                waiting.add(event);
            }
        }
    }

    private boolean beginsEvent(Message line, EventStart start) {
        line.copyText(text);
        return start.test(text.data(), 0, text.size());
    }

    /** Returns the messages in the order of their first records. */
    public List<Message> list() {
        return messages;
    }

    /** Builds events from the first messages. A malformed line has no time of its own, and gets that of its arrival. */
    public Batch toBatch(int count, long arrival) {
        BatchBuilder events = new BatchBuilder(
                count,
                count == 0 ? 0 : messages.get(count - 1).end() - messages.get(0).start());
        long[] timestamps = new long[count];
        for (int i = 0; i < count; i++) {
            Message message = messages.get(i);
            LogRecord first = message.first();
            message.copyText(text);
            events.add(text.data(), 0, text.size());
            String stream = first.stream();
            timestamps[i] = stream == null ? arrival : first.millis();
            if (stream == null) {
                events.header(MALFORMED, "true");
            } else {
                events.header("stream", stream).header("time", first.time());
            }
            if (message.last().isPartial()) {
                events.header("partial", "true");
            }
            first.attributes().forEach((name, value) -> events.header("attrs." + name, value));
        }
        return events.build(arrival).withHeader("timestamp", HeaderValues.ofNumbers(timestamps));
    }
}
