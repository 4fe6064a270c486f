package dev.millrace.channels;

import dev.millrace.api.config.Setting;
import dev.millrace.api.config.ValueType;
import java.time.Duration;

/** The limits that all channel types have, and the settings that declare them. */
public record Limits(long capacity, int transactionCapacity, Duration keepAlive) {
    public static final Setting<Duration> KEEP_ALIVE = Setting.of(
                    "keep-alive",
                    ValueType.SECONDS,
                    "How long a request, or a batch for an optional channel, waits for room. Other sources wait for as long as it takes.")
            .byDefault(3);

    public static Setting<Integer> capacity(int byDefault) {
        return Setting.of("capacity", ValueType.POSITIVE, "The most events that may wait for a sink.")
                .byDefault(byDefault);
    }

    public static Setting<Integer> transactionCapacity(int byDefault) {
        return Setting.of(
                        "transactionCapacity",
                        ValueType.POSITIVE,
                        "The largest batch size that a source or sink on this channel may set.")
                .byDefault(byDefault);
    }
}
