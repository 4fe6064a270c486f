package dev.millrace.sinks.logger;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.millrace.api.Batch;
import dev.millrace.api.config.ComponentType;
import dev.millrace.api.config.Setting;
import dev.millrace.api.config.ValueType;
import dev.millrace.api.sink.Sink;
import dev.millrace.api.sink.SinkContext;
import dev.millrace.api.sink.SinkWriter;
import java.util.HexFormat;
import java.util.List;
import java.util.regex.Pattern;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Logs each event in Flume's layout: its headers, then the start of its body in hex and as text. */
public record LoggerSink(int maxBytes) implements Sink {
    private static final Setting<Integer> MAX_BYTES = Setting.of(
                    "maxBytesToLog", ValueType.integer(0, Integer.MAX_VALUE), "How much of each body is shown.")
            .byDefault(16);

    public static final ComponentType<Sink> TYPE = new ComponentType<>(
            Sink.class,
            List.of("logger", "org.apache.flume.sink.LoggerSink"),
            "Writes each event to the log, for trying things out.",
            List.of(MAX_BYTES),
            settings -> new LoggerSink(settings.get(MAX_BYTES)));

    private static final HexFormat HEX = HexFormat.ofDelimiter(" ").withUpperCase();
    private static final Pattern CONTROL = Pattern.compile("\\p{Cc}");

    @Override
    public SinkWriter open(SinkContext context) {
        Logger log = LoggerFactory.getLogger(LoggerSink.class);
        return batch -> {
            for (int i = 0; i < batch.size(); i++) {
                log.info("{}", describe(batch, i));
            }
        };
    }

    /** Control characters become dots, so that an event can neither forge a log line nor drive a terminal. */
    String describe(Batch batch, int event) {
        int from = batch.start(event);
        int length = Math.min(maxBytes, batch.length(event));
        String line = String.format(
                "Event: { headers:%s body: %-47s %s }",
                batch.printableHeadersOf(event),
                HEX.formatHex(batch.data(), from, from + length),
                new String(batch.data(), from, length, UTF_8));
        return CONTROL.matcher(line).replaceAll(".");
    }
}
