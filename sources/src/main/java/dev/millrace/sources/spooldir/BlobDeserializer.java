package dev.millrace.sources.spooldir;

import dev.millrace.api.Batch;
import dev.millrace.api.Context;
import java.io.IOException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Gives a whole file as one event. A file that is too large for that is set aside. */
record BlobDeserializer(int maxLength) implements Deserializer {
    @Override
    public boolean needsCompleteFile() {
        return true;
    }

    @Override
    public Events open(Path file, FileContent content, long from, Context context) throws IOException {
        long length = content.length() - from;
        if (length > maxLength) {
            throw new BadFile("it has " + length + " bytes, and deserializer.maxBlobLength is " + maxLength);
        }
        // A channel or a sink may need a copy of the event.
        if (length > context.memory().limit() / 2) {
            throw new BadFile("the agent has too little memory for an event of " + length + " bytes; raise its -Xmx");
        }
        content.seek(from);
        return new Events() {
            private boolean isRead = from > 0 && length == 0;

            @Override
            public @Nullable List<Batch> next() throws IOException {
                if (isRead) {
                    return null;
                }
                byte[] line = new byte[(int) length + 1];
                if (content.readNBytes(line, 0, (int) length) < length) {
                    throw new NoSuchFileException(file.toString(), null, "it has become shorter");
                }
                line[(int) length] = '\n';
                isRead = true;
                return List.of(Batch.wrap(
                        line, new int[] {0, line.length}, 1, context.clock().millis()));
            }

            @Override
            public long position() {
                return content.tell();
            }

            @Override
            public long bytesRead() {
                return position();
            }
        };
    }
}
