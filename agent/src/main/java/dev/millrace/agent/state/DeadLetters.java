package dev.millrace.agent.state;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import dev.millrace.api.Batch;
import dev.millrace.storage.LocalFiles;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Clock;
import java.util.Arrays;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The events that could not be delivered: a folder of JSON Lines files, one for each component and start. */
public final class DeadLetters {
    private static final Logger LOG = LoggerFactory.getLogger(DeadLetters.class);

    private final Path folder;
    private final String component;
    private final Clock clock;
    private @Nullable Path file;

    /** For one component, named as in {@code source.r1}. */
    public DeadLetters(Path folder, String component, Clock clock) {
        this.folder = folder;
        this.component = component;
        this.clock = clock;
    }

    /** Appends events and syncs them. */
    public synchronized void add(Batch events, String reason) throws IOException {
        boolean first = file == null;
        Path target = file != null
                ? file
                : folder.resolve(
                        clock.millis() + "-" + StateFolder.fileName(component).replace("%2E", ".") + ".jsonl");
        // After a failure the file may end in half a line, so the next letter begins another.
        file = null;
        LocalFiles.createPrivateFolder(folder);
        try (FileChannel channel = LocalFiles.openPrivate(target, StandardOpenOption.APPEND);
                JsonGenerator json = new JsonFactory()
                        .setRootValueSeparator(null)
                        .createGenerator(java.nio.channels.Channels.newOutputStream(channel))) {
            for (int i = 0; i < events.size(); i++) {
                write(json, events, i, reason);
            }
            json.flush();
            channel.force(false);
        }
        if (first) {
            LocalFiles.syncFolder(folder);
            LOG.warn("{} cannot deliver an event: {}. This one and any more are kept in {}", component, reason, target);
        }
        file = target;
    }

    private void write(JsonGenerator json, Batch events, int event, String reason) throws IOException {
        json.writeStartObject();
        json.writeNumberField("version", 1);
        json.writeStringField("time", clock.instant().toString());
        json.writeStringField("component", component);
        json.writeStringField("reason", reason);
        json.writeObjectFieldStart("headers");
        for (Map.Entry<String, String> header : events.headersOf(event).entrySet()) {
            json.writeStringField(header.getKey(), header.getValue());
        }
        json.writeEndObject();
        String text = events.text(event);
        byte[] body = events.body(event);
        if (Arrays.equals(text.getBytes(UTF_8), body)) {
            json.writeStringField("body", text);
        } else {
            json.writeBinaryField("bodyBase64", body);
        }
        json.writeEndObject();
        json.writeRaw('\n');
    }
}
