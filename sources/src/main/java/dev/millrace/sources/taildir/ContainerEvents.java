package dev.millrace.sources.taildir;

import dev.millrace.api.Batch;
import dev.millrace.api.HeaderValues;
import dev.millrace.sources.container.Message;
import dev.millrace.sources.container.Messages;
import dev.millrace.sources.lines.Lines;
import java.util.List;

/**
 * The events of a container's log. The records of two events can interleave, and reading must never resume between the
 * records of one. So events that overlap share the offset of the first, and the channels commit them together.
 */
final class ContainerEvents implements WholeEvents {
    /** The most records that are parsed at once. It bounds the memory that very short ones take. */
    static final int MAX_RECORDS = 50_000;

    private final Messages messages;
    private final long[] offsets;
    private int count;
    private int end;

    /**
     * Leaves out the first event that may go on, those that overlap it, and all later ones.
     *
     * @param inherited the lines that an earlier generation has handed off. They count as lying at the buffer's start.
     * @param base the buffer's offset in the stream
     */
    ContainerEvents(byte[] inherited, Lines lines, long base, TaildirSource settings, Ending ending) {
        messages = new Messages(settings.idleTimeout());
        messages.add(new Lines(inherited, 0, inherited.length).toBatch(0), -inherited.length);
        messages.add(lines.toBatch(0), 0);
        if (ending == Ending.LINE) {
            messages.closeWaiting();
        }
        settings.multiline().ifPresent(rule -> {
            messages.joinLines(rule::beginsEvent, rule.timeout());
            if (ending != Ending.NOTHING) {
                messages.closeWaiting();
            }
        });
        List<Message> all = messages.list();
        offsets = new long[all.size()];
        int reach = Integer.MIN_VALUE;
        for (int i = 0; i < all.size() && !all.get(i).isOpen(); i++) {
            offsets[i] = base + Math.max(0, end);
            reach = Math.max(reach, all.get(i).end());
            if (i + 1 == all.size() || all.get(i + 1).start() >= reach) {
                count = i + 1;
                end = reach;
            }
        }
    }

    @Override
    public int end() {
        return end;
    }

    @Override
    public HeaderValues offsets() {
        return HeaderValues.ofNumbers(offsets);
    }

    @Override
    public Batch toBatch(long arrival) {
        return messages.toBatch(count, arrival);
    }
}
