package dev.millrace.sinks.files;

import dev.millrace.api.Batch;
import dev.millrace.api.Context;
import dev.millrace.api.path.TemplateValues;
import dev.millrace.api.sink.Serializer;
import dev.millrace.api.sink.SinkWriter;
import java.io.IOException;
import java.util.List;
import java.util.function.Function;

/** What a sink's files hold. */
public interface Content {
    /** With its dot, or empty. */
    String extension();

    /** Whether an open file can be brought back to a commit. */
    boolean canBeCut();

    SinkWriter writer(FileSet files, RollPolicy policy);

    /** Lines that show what becomes of some events. The function names the files for a batch. */
    List<String> preview(Batch events, Context context, Function<TemplateValues, List<String>> places)
            throws IOException;

    /** The events as a serializer lays them out. */
    record Serialized(Serializer serializer, String extension) implements Content {
        @Override
        public boolean canBeCut() {
            return true;
        }

        @Override
        public SinkWriter writer(FileSet files, RollPolicy policy) {
            return new RollingWriter(files, serializer, policy);
        }

        @Override
        public List<String> preview(Batch events, Context context, Function<TemplateValues, List<String>> places)
                throws IOException {
            return places.apply(serializer.screen(events, context));
        }
    }
}
