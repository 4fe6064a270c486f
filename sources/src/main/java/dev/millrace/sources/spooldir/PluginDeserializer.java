package dev.millrace.sources.spooldir;

import dev.millrace.api.Batch;
import dev.millrace.api.Batches;
import dev.millrace.api.Context;
import dev.millrace.api.Failures;
import dev.millrace.api.source.FileDeserializer;
import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.charset.CodingErrorAction;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Gives the events that a plugin finds in a file. */
record PluginDeserializer(FileDeserializer plugin, Charset charset, CodingErrorAction onError, int batchSize)
        implements Deserializer {
    @Override
    public boolean needsCompleteFile() {
        return true;
    }

    @Override
    public Events open(Path file, FileContent content, long from, Context context) throws IOException {
        var input = new FileDeserializer.Input(file, from, content.length(), charset, onError);
        // Checked first, so that a file that is set aside has given nothing.
        try (Events trial = new Pass(input, context)) {
            while (trial.next() != null) {
                context.alive();
            }
        }
        return new Pass(input, context);
    }

    private final class Pass implements Events {
        private final FileDeserializer.Events events;
        private final Context context;

        Pass(FileDeserializer.Input input, Context context) throws IOException {
            this.context = context;
            try {
                events = plugin.open(input);
            } catch (IOException e) {
                throw input.file().toFile().exists()
                        ? new BadFile(Failures.describe(e))
                        : new NoSuchFileException(input.file().toString());
            }
        }

        @Override
        public @Nullable List<Batch> next() throws BadFile {
            Batches batches = new Batches(context.clock().millis(), Long.MAX_VALUE);
            try {
                return events.read(batchSize, batches) ? batches.finish() : null;
            } catch (IOException e) {
                throw new BadFile(Failures.describe(e));
            }
        }

        @Override
        public long position() {
            return events.position();
        }

        @Override
        public long bytesRead() {
            return position();
        }

        @Override
        public void close() throws BadFile {
            try {
                events.close();
            } catch (IOException e) {
                throw new BadFile(Failures.describe(e));
            }
        }
    }
}
