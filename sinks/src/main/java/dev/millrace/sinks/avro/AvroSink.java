package dev.millrace.sinks.avro;

import dev.millrace.api.config.ComponentType;
import dev.millrace.api.config.Setting;
import dev.millrace.api.config.ValueType;
import dev.millrace.api.sink.Sink;
import dev.millrace.api.sink.SinkContext;
import dev.millrace.api.sink.SinkWriter;
import dev.millrace.wire.avro.AvroRpc;
import dev.millrace.wire.tls.Tls;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * The settings of an avro sink.
 *
 * @param level the deflate compression level, or empty for no compression
 */
public record AvroSink(
        String host,
        int port,
        int batchSize,
        Duration connectTimeout,
        Duration requestTimeout,
        Duration resetInterval,
        Optional<Integer> level,
        Optional<Tls> tls)
        implements Sink {
    private static final Setting<String> HOST =
            Setting.text("hostname", "The receiver's name or address.").required();
    private static final Setting<Integer> PORT =
            Setting.of("port", ValueType.PORT, "Its port.").required();
    private static final Setting<Integer> BATCH_SIZE = Setting.batchSize(
            "batch-size",
            100,
            "The most events in one call. A receiving Flume takes no more than its `transactionCapacity`.");
    private static final Setting<Duration> CONNECT_TIMEOUT = Setting.of(
                    "connect-timeout", ValueType.MILLISECONDS, "The time allowed for connecting.")
            .byDefault(20_000);
    private static final Setting<Duration> REQUEST_TIMEOUT = Setting.of(
                    "request-timeout", ValueType.MILLISECONDS, "The time allowed for a call.")
            .byDefault(20_000);
    private static final Setting<Duration> RESET = Setting.of(
                    "reset-connection-interval",
                    ValueType.SECONDS,
                    "Connect anew this often, as behind a load balancer; 0 is never.")
            .byDefault(0);
    private static final Setting<Integer> LEVEL = Setting.of(
                    "compression-level", ValueType.integer(0, 9), "The level of deflate.")
            .byDefault(6);

    public static final ComponentType<Sink> TYPE = new ComponentType<>(
            Sink.class,
            List.of("avro", "org.apache.flume.sink.AvroSink"),
            "Sends events to an avro source of Millrace or Flume, at least once.",
            Tls.clientSettings(Stream.of(
                    HOST,
                    PORT,
                    BATCH_SIZE,
                    CONNECT_TIMEOUT,
                    REQUEST_TIMEOUT,
                    RESET,
                    AvroRpc.COMPRESSION,
                    LEVEL,
                    Setting.ignored("maxIoWorkers", "A sink has one thread."))),
            settings -> new AvroSink(
                    settings.get(HOST),
                    settings.get(PORT),
                    settings.get(BATCH_SIZE),
                    settings.get(CONNECT_TIMEOUT),
                    settings.get(REQUEST_TIMEOUT),
                    settings.get(RESET),
                    Optional.of(settings.get(LEVEL))
                            .filter(level -> settings.get(AvroRpc.COMPRESSION) == AvroRpc.Compression.DEFLATE),
                    Tls.client(settings, false)));

    @Override
    public SinkWriter open(SinkContext context) {
        return new AvroSinkWriter(this, context);
    }

    @Override
    public Optional<String> probe() throws IOException {
        AvroClient.connect(this).close();
        return Optional.of(host + ":" + port + " takes connections");
    }
}
