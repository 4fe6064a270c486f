package dev.millrace.agent.monitor;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import dev.millrace.agent.Agent;
import dev.millrace.agent.RefusedReload;
import dev.millrace.agent.config.ComponentId;
import dev.millrace.agent.config.Topology;
import dev.millrace.agent.flow.RuntimeMetrics;
import dev.millrace.agent.flow.Telemetry;
import dev.millrace.agent.group.SinkGroup;
import dev.millrace.agent.state.WaitingLetters;
import dev.millrace.api.KnownSecrets;
import dev.millrace.api.Metric;
import java.io.IOException;
import java.io.StringWriter;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;

/** Writes the line of JSON that the live page and {@code millrace top} read. It holds no event's body. */
final class StatusReport {
    private static final JsonFactory JSON = new JsonFactory();
    private static final int MAX_REASONS = 5;

    private StatusReport() {}

    static String of(Agent agent, Function<ComponentId, List<Double>> rates) throws IOException {
        Status status = Status.of(agent);
        StringWriter text = new StringWriter();
        try (JsonGenerator json = JSON.createGenerator(text)) {
            json.writeStartObject();
            json.writeStringField("agent", status.agent());
            json.writeNumberField("time", status.time().toEpochMilli());
            json.writeNumberField("stepMillis", RateHistory.STEP.toMillis());
            writeRefusedReload(agent.refusedReload(), json);
            writeDeadLetters(agent, json);
            json.writeArrayFieldStart("parts");
            for (Status.Part part : status.parts()) {
                writePart(part, rates.apply(part.id()), json);
            }
            json.writeEndArray();
            json.writeEndObject();
        }
        return text.toString();
    }

    private static void writeRefusedReload(Optional<RefusedReload> refused, JsonGenerator json) throws IOException {
        if (refused.isPresent()) {
            json.writeObjectFieldStart("refusedReload");
            json.writeNumberField("time", refused.get().time().toEpochMilli());
            json.writeStringField("reason", refused.get().reason());
            json.writeEndObject();
        }
    }

    private static void writeDeadLetters(Agent agent, JsonGenerator json) throws IOException {
        String state = agent.environment().state().path().toAbsolutePath().toString();
        json.writeStringField("resendCommand", "millrace dead-letters resend --state-dir " + shellWord(state));
        json.writeObjectFieldStart("deadLetters");
        for (Map.Entry<String, WaitingLetters.Summary> component :
                agent.waitingLetters().byComponent().entrySet()) {
            json.writeObjectFieldStart(component.getKey());
            json.writeNumberField("letters", component.getValue().letters());
            json.writeNumberField("resending", component.getValue().resending());
            json.writeArrayFieldStart("reasons");
            for (Map.Entry<String, Long> reason : commonest(component.getValue().reasons())) {
                json.writeStartObject();
                json.writeStringField("reason", KnownSecrets.hide(reason.getKey()));
                json.writeNumberField("letters", reason.getValue());
                json.writeEndObject();
            }
            json.writeEndArray();
            json.writeEndObject();
        }
        json.writeEndObject();
    }

    private static List<Map.Entry<String, Long>> commonest(Map<String, Long> reasons) {
        return reasons.entrySet().stream()
                .sorted(Map.Entry.<String, Long>comparingByValue().reversed().thenComparing(Map.Entry.comparingByKey()))
                .limit(MAX_REASONS)
                .toList();
    }

    private static String shellWord(String text) {
        return text.matches("[\\w./@:+-]+") ? text : "'" + text.replace("'", "'\\''") + "'";
    }

    private static void writePart(Status.Part part, List<Double> rates, JsonGenerator json) throws IOException {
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
        writeGroup(part, json);
        json.writeFieldName("channels");
        json.writeArray(channels.toArray(String[]::new), 0, channels.size());
        json.writeFieldName("rates");
        json.writeArray(rates.stream().mapToDouble(Double::doubleValue).toArray(), 0, rates.size());
        json.writeEndObject();
    }

    /** Only the sinks of a failover group report whether they stand by. */
    private static void writeGroup(Status.Part part, JsonGenerator json) throws IOException {
        if (part.node() instanceof Topology.SinkNode sink && !sink.group().equals(SinkGroup.NONE)) {
            json.writeObjectFieldStart("group");
            json.writeStringField("name", sink.groupName());
            json.writeStringField(
                    "kind", part.metrics().containsKey(RuntimeMetrics.STANDBY) ? "Failover" : "Load-balancing");
            json.writeEndObject();
        }
    }
}
