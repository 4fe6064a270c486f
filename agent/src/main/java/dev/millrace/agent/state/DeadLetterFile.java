package dev.millrace.agent.state;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.millrace.api.Batch;
import dev.millrace.api.BatchBuilder;
import dev.millrace.storage.LocalFiles;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.net.URLDecoder;
import java.net.URLEncoder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A file of dead letters, named {@code TIME-COMPONENT.jsonl}. Moving it into the folder {@code resend} beside it asks
 * the agent to send its events again.
 *
 * @param component as in {@code source.r1}
 */
public record DeadLetterFile(Path path, String component) {
    private static final Pattern NAME = Pattern.compile("[\\d-]+-((?:source|channel|sink)\\..+)\\.jsonl");

    /** Receives the dead letters of a file in order. */
    public interface Visitor {
        /** Receives the event on a line, which is counted from 0, and returns whether to go on. */
        boolean letter(long line, Batch event, String reason) throws IOException, InterruptedException;
    }

    public static Path folder(Path stateFolder) {
        return stateFolder.resolve("dead-letters");
    }

    public static Path resendFolder(Path stateFolder) {
        return folder(stateFolder).resolve("resend");
    }

    static Path named(Path folder, long time, String component) {
        return folder.resolve(time + "-" + URLEncoder.encode(component, UTF_8) + ".jsonl");
    }

    public static List<DeadLetterFile> list(Path folder) throws IOException {
        List<DeadLetterFile> files = new ArrayList<>();
        for (Path path : LocalFiles.list(folder)) {
            Matcher name = NAME.matcher(path.getFileName().toString());
            if (name.matches()) {
                files.add(new DeadLetterFile(path, URLDecoder.decode(name.group(1), UTF_8)));
            }
        }
        return files;
    }

    /** Reads the file, and returns whether the visitor went on to its end. */
    public boolean read(Visitor visitor) throws IOException, InterruptedException {
        try (BufferedReader in = new BufferedReader(new InputStreamReader(Files.newInputStream(path), UTF_8))) {
            long number = 0;
            for (String line; (line = in.readLine()) != null; number++) {
                if (!line.isBlank() && !visit(visitor, number, line)) {
                    return false;
                }
            }
            return true;
        }
    }

    private boolean visit(Visitor visitor, long number, String line) throws IOException, InterruptedException {
        BatchBuilder event = new BatchBuilder();
        Map<String, String> fields;
        try {
            fields = EventJson.read(line, event);
        } catch (IOException e) {
            throw new IOException(path + ":" + (number + 1) + ": mend or delete this line, since " + e.getMessage(), e);
        }
        return visitor.letter(
                number, event.build(Files.getLastModifiedTime(path).toMillis()), fields.getOrDefault("reason", ""));
    }

    public void requestResend(Path stateFolder, Clock clock) throws IOException {
        Path folder = resendFolder(stateFolder);
        LocalFiles.createPrivateFolder(folder);
        Files.move(path, folder.resolve(clock.millis() + "-" + path.getFileName()));
        LocalFiles.syncFolder(folder);
    }
}
