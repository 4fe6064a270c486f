package dev.millrace.sources.container;

import dev.millrace.api.page.Bytes;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The records of one stream that make one line of the container's output, or one event of several lines. */
public final class Message {
    private final LogRecord first;
    private List<LogRecord> later = List.of();
    private boolean isOpen;

    Message(LogRecord first) {
        this.first = first;
        isOpen = first.isPartial();
    }

    /** Where the first record begins. */
    public int start() {
        return first.start();
    }

    /** Where the last record ends. Records of other messages may lie before that. */
    public int end() {
        return last().end();
    }

    /** Whether later records may still belong to the message. */
    public boolean isOpen() {
        return isOpen;
    }

    void setOpen(boolean open) {
        isOpen = open;
    }

    @Nullable
    String stream() {
        return first.stream();
    }

    LogRecord first() {
        return first;
    }

    LogRecord last() {
        return later.isEmpty() ? first : later.get(later.size() - 1);
    }

    void append(Message next) {
        later = later.isEmpty() ? new ArrayList<>() : later;
        later.add(next.first);
        later.addAll(next.later);
    }

    /** Replaces the content of a buffer with the message's text. Its lines are joined by line feeds. */
    void copyText(Bytes out) {
        out.reset();
        copyText(first, out);
        later.forEach(next -> copyText(next, out));
        out.truncate(out.size() - (last().isPartial() ? 0 : 1));
    }

    private static void copyText(LogRecord part, Bytes out) {
        out.write(part.data(), part.from(), part.to() - part.from());
        if (!part.isPartial()) {
            // A terminal ends its lines with CRLF.
            out.truncate(out.size() - (out.size() > 0 && out.data()[out.size() - 1] == '\r' ? 1 : 0));
            out.write('\n');
        }
    }
}
