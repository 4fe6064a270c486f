package dev.millrace.agent.monitor;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import java.io.IOException;
import java.io.StringWriter;
import java.util.Map;

/** Writes the metrics in the format of Flume's HTTP reporter, in which every value is a string. */
final class FlumeReport {
    private static final JsonFactory JSON = new JsonFactory();

    private FlumeReport() {}

    static String of(Status status) throws IOException {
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
}
