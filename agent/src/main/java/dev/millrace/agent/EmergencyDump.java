package dev.millrace.agent;

import dev.millrace.agent.flow.Environment;
import dev.millrace.agent.state.DeadLetterFile;
import dev.millrace.agent.state.DeadLetters;
import dev.millrace.api.Batch;
import dev.millrace.api.Failures;
import dev.millrace.api.channel.UnsavedEventsException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Keeps what a stopping channel could not save as dead letters in the temporary folder, which is often on another disk. */
final class EmergencyDump {
    private static final Logger LOG = LoggerFactory.getLogger(EmergencyDump.class);

    private EmergencyDump() {}

    static void attempt(String channel, UnsavedEventsException unsaved, Environment environment) {
        long left = unsaved.batches().stream().mapToLong(Batch::size).sum();
        try {
            Path temporary = environment.state().path().getFileSystem().getPath(System.getProperty("java.io.tmpdir"));
            Path folder = Files.createTempDirectory(temporary, "millrace-unsaved-");
            DeadLetters letters = new DeadLetters(
                    folder, "channel." + channel, environment.scheduler().clock());
            for (Batch batch : unsaved.batches()) {
                letters.add(batch, "the channel could not save it at a stop");
                left -= batch.size();
            }
            LOG.error(
                    "The unsaved events of channel {} are in {}. To deliver them, free some space and move that folder's file into {}",
                    channel,
                    DeadLetterFile.folder(folder),
                    DeadLetterFile.resendFolder(environment.state().path()));
        } catch (IOException e) {
            LOG.error("{} events of channel {} are lost: {}", left, channel, Failures.describe(e));
        }
    }
}
