package dev.millrace.channels.memory;

import dev.millrace.api.Batch;
import dev.millrace.api.channel.Channel;
import dev.millrace.api.channel.ChannelContext;
import dev.millrace.api.channel.ChannelReport;
import dev.millrace.api.channel.EventQueue;
import dev.millrace.api.channel.Relay;
import dev.millrace.api.config.ComponentType;
import dev.millrace.api.config.Setting;
import dev.millrace.api.config.Settings;
import dev.millrace.api.config.ValueType;
import dev.millrace.channels.Limits;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;

/**
 * The settings of a memory channel.
 *
 * @param byteCapacity the most bytes that it may hold, or 0 for its whole share of the memory budget
 * @param writeThrough whether {@link EventQueue#sync} waits until the channel's only sink has committed the events
 */
public record MemoryChannel(Limits limits, long byteCapacity, boolean writeThrough, Optional<Relay> relay)
        implements Channel {
    private static final Setting<Integer> CAPACITY = Limits.capacity(100);
    private static final Setting<Integer> TRANSACTION_CAPACITY = Limits.transactionCapacity(100);
    private static final Setting<Long> BYTE_CAPACITY = Setting.of(
                    "byteCapacity",
                    ValueType.BYTES,
                    "The most bytes held, headers included. 0, or anything larger, means this channel's share of the [memory budget](../guarantees.md#memory).")
            .byDefault(0);

    public static final ComponentType<Channel> TYPE = new ComponentType<>(
            Channel.class,
            List.of(Relay.LOCAL_TYPE, "org.apache.flume.channel.MemoryChannel"),
            "Holds events in the heap. Events that their source can replay survive a crash; others do not.",
            List.of(
                    CAPACITY,
                    TRANSACTION_CAPACITY,
                    Limits.KEEP_ALIVE,
                    BYTE_CAPACITY,
                    Setting.ignored("byteCapacityBufferPercentage", "Headers are counted.")),
            MemoryChannel::create);

    private static Channel create(Settings settings) {
        Limits limits =
                new Limits(settings.get(CAPACITY), settings.get(TRANSACTION_CAPACITY), settings.get(Limits.KEEP_ALIVE));
        return new MemoryChannel(limits, settings.get(BYTE_CAPACITY), false, Optional.empty());
    }

    @Override
    public int transactionCapacity() {
        return limits.transactionCapacity();
    }

    @Override
    public ChannelReport inspect(Path folder, Consumer<Batch> backlog) throws IOException {
        CommitRecord record = CommitRecord.read(folder);
        SavedBacklog.read(folder).undelivered(record).forEach(part -> backlog.accept(part.batch()));
        return new ChannelReport(
                record.delivered().bySource(),
                record.progress(),
                PreparedTransaction.progressOf(record.prepared()),
                List.of());
    }

    @Override
    public EventQueue open(ChannelContext context) throws IOException {
        return new MemoryQueue(context, this);
    }
}
