package dev.millrace.agent.monitor;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import dev.millrace.agent.config.ComponentId;
import dev.millrace.agent.flow.Telemetry;
import dev.millrace.api.ComponentKind;
import dev.millrace.api.Metric;
import java.io.IOException;
import java.io.StringWriter;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Function;

/** Writes a {@link Status} in the formats that tools read. */
final class Reports {
    private static final JsonFactory JSON = new JsonFactory();
    private static final Metric STUCK = Metric.gauge("Stuck");
    private static final Metric DEGRADED = Metric.gauge("Degraded");

    private Reports() {}

    /** The format of Flume's HTTP reporter, in which every value is a string. */
    static String flume(Status status) throws IOException {
        StringWriter text = new StringWriter();
        try (JsonGenerator json = JSON.createGenerator(text)) {
            json.writeStartObject();
            for (Status.Part part : status.parts()) {
                json.writeObjectFieldStart(part.id().inMetrics());
                for (Map.Entry<String, Object> value : part.flumeAttributes().entrySet()) {
                    json.writeStringField(value.getKey(), value.getValue().toString());
                }
                json.writeEndObject();
            }
            json.writeEndObject();
        }
        return text.toString();
    }

    /** Prometheus's text format, in which the samples of one metric must stand together. */
    static String prometheus(Status status) {
        Map<String, StringBuilder> families = new TreeMap<>();
        for (Status.Part part : status.parts()) {
            String labels = "{agent=" + label(status.agent()) + ",name="
                    + label(part.id().name()) + ",type=" + label(part.node().type()) + "} ";
            Map<Metric, Long> values = new LinkedHashMap<>(part.metrics());
            values.put(STUCK, part.stuck().isPresent() ? 1L : 0L);
            if (part.id().kind() == ComponentKind.SINK) {
                values.put(DEGRADED, part.degraded().isPresent() ? 1L : 0L);
            }
            values.forEach((metric, value) -> {
                String name = prometheusName(part.id().kind(), metric);
                String heading = "# TYPE " + name + (metric.isGauge() ? " gauge\n" : " counter\n");
                families.computeIfAbsent(name, any -> new StringBuilder(heading))
                        .append(name + labels + value + "\n");
            });
        }
        return String.join("", families.values());
    }

    /** For example, a channel's {@code EventPutErrorCount} becomes {@code millrace_channel_event_put_error_total}. */
    private static String prometheusName(ComponentKind kind, Metric metric) {
        String words = metric.name()
                .replaceFirst("Count$", "")
                .replaceAll("(?<=[a-z])(?=[A-Z])|\\W", "_")
                .toLowerCase(Locale.ROOT);
        return "millrace_" + kind + "_" + words.replaceFirst("^" + kind + "_", "") + (metric.isGauge() ? "" : "_total");
    }

    private static String label(String text) {
        return '"' + text.replace("\\", "\\\\").replace("\"", "\\\"").replace("\n", "\\n") + '"';
    }

    /** The format that the live page and {@code millrace top} read, on one line. */
    static String json(Status status, Function<ComponentId, List<Long>> rates) throws IOException {
        StringWriter text = new StringWriter();
        try (JsonGenerator json = JSON.createGenerator(text)) {
            json.writeStartObject();
            json.writeStringField("agent", status.agent());
            json.writeNumberField("time", status.time().toEpochMilli());
            json.writeArrayFieldStart("parts");
            for (Status.Part part : status.parts()) {
                write(part, rates.apply(part.id()), json);
            }
            json.writeEndArray();
            json.writeEndObject();
        }
        return text.toString();
    }

    private static void write(Status.Part part, List<Long> rates, JsonGenerator json) throws IOException {
        Optional<Telemetry.Failure> failure = part.lastFailure();
        List<String> channels = part.node().channels();
        json.writeStartObject();
        json.writeStringField("kind", part.id().kind().toString());
        json.writeStringField("name", part.id().name());
        json.writeStringField("type", part.node().type());
        json.writeNumberField("events", part.events());
        json.writeNumberField("started", part.started().toEpochMilli());
        json.writeStringField("stuck", part.stuck().orElse(null));
        json.writeStringField("degraded", part.degraded().orElse(null));
        json.writeStringField("error", failure.map(Telemetry.Failure::message).orElse(null));
        json.writeNumberField(
                "errorTime", failure.isEmpty() ? 0 : failure.get().time().toEpochMilli());
        json.writeNumberField(
                "errorCount", failure.isEmpty() ? 0 : failure.get().count());
        for (Map.Entry<Metric, Long> value : part.metrics().entrySet()) {
            json.writeNumberField(value.getKey().name(), value.getValue());
        }
        json.writeFieldName("channels");
        json.writeArray(channels.toArray(String[]::new), 0, channels.size());
        json.writeFieldName("rates");
        json.writeArray(rates.stream().mapToLong(Long::longValue).toArray(), 0, rates.size());
        json.writeEndObject();
    }
}
