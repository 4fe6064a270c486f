package dev.millrace.agent.monitor;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import dev.millrace.agent.flow.ComponentHealth;
import java.io.IOException;
import java.io.StringWriter;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Function;

/** A status in the forms that tools read. */
final class Reports {
    private static final JsonFactory JSON = new JsonFactory();
    private static final Set<String> GAUGES =
            Set.of("ChannelSize", "ChannelCapacity", "OpenConnectionCount", "OpenFileCount", "LagEvents", "LagBytes");

    private Reports() {}

    static String flume(Status status) throws IOException {
        StringWriter text = new StringWriter();
        try (JsonGenerator json = JSON.createGenerator(text)) {
            json.writeStartObject();
            for (Status.Part part : status.parts()) {
                json.writeObjectFieldStart(part.id());
                for (Map.Entry<String, String> value : part.inFlumesForm().entrySet()) {
                    json.writeStringField(value.getKey(), value.getValue());
                }
                json.writeEndObject();
            }
            json.writeEndObject();
        }
        return text.toString();
    }

    static String prometheus(Status status) {
        SortedMap<String, StringBuilder> families = new TreeMap<>();
        for (Status.Part part : status.parts()) {
            String labels = "{agent=" + label(status.agent()) + ",name=" + label(part.name()) + ",type="
                    + label(part.type()) + "} ";
            Map<String, Long> numbers = new TreeMap<>(part.numbers());
            numbers.put("Stuck", part.stuck().isPresent() ? 1L : 0L);
            numbers.forEach((metric, value) -> {
                boolean gauge = GAUGES.contains(metric) || metric.equals("Stuck");
                String words = metric.replaceFirst("Count$", "")
                        .replaceAll("(?<=[a-z])(?=[A-Z])|\\W", "_")
                        .toLowerCase(Locale.ROOT);
                String name = "millrace_" + part.kind() + "_" + words.replaceFirst("^" + part.kind() + "_", "")
                        + (gauge ? "" : "_total");
                families.computeIfAbsent(
                                name, any -> new StringBuilder("# TYPE " + name + (gauge ? " gauge\n" : " counter\n")))
                        .append(name + labels + value + "\n");
            });
        }
        return String.join("", families.values());
    }

    private static String label(String text) {
        return '"' + text.replace("\\", "\\\\").replace("\"", "\\\"").replace("\n", "\\n") + '"';
    }

    /** For the page and for {@code millrace top}, on one line. */
    static String json(Status status, Function<String, List<Long>> rates) throws IOException {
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
        json.writeStartObject();
        json.writeStringField("kind", part.kind());
        json.writeStringField("name", part.name());
        json.writeStringField("type", part.type());
        json.writeNumberField("events", part.events());
        json.writeNumberField("started", part.started().toEpochMilli());
        json.writeStringField("stuck", part.stuck().orElse(null));
        json.writeStringField(
                "error",
                part.lastFailure().map(ComponentHealth.Failure::message).orElse(null));
        json.writeNumberField(
                "errorTime",
                part.lastFailure().map(failure -> failure.time().toEpochMilli()).orElse(0L));
        json.writeNumberField(
                "errorCount",
                part.lastFailure().map(ComponentHealth.Failure::count).orElse(0));
        for (Map.Entry<String, Long> number : part.numbers().entrySet()) {
            json.writeNumberField(number.getKey(), number.getValue());
        }
        json.writeFieldName("channels");
        json.writeArray(
                part.channels().toArray(String[]::new), 0, part.channels().size());
        json.writeFieldName("rates");
        json.writeArray(rates.stream().mapToLong(Long::longValue).toArray(), 0, rates.size());
        json.writeEndObject();
    }
}
