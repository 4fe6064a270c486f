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
    /** The default end of a file's name, with its dot, or the empty text. */
    String extension();

    /** Whether a file stays valid when it is truncated to a commit. If not, each commit must finish all open files. */
    boolean isTruncatable();

    SinkWriter writer(SinkFiles files, RollPolicy policy);

    /** Returns lines that show what would become of some events. The function names the files that they would go to. */
    List<String> preview(Batch events, Context context, Function<TemplateValues, List<String>> places)
            throws IOException;

    /** The events as a serializer lays them out. */
    record Serialized(Serializer serializer, String extension) implements Content {
        @Override
        public boolean isTruncatable() {
            return true;
        }

        @Override
        public SinkWriter writer(SinkFiles files, RollPolicy policy) {
            return new RollingWriter(files, serializer, policy);
        }

        @Override
        public List<String> preview(Batch events, Context context, Function<TemplateValues, List<String>> places)
                throws IOException {
            return places.apply(serializer.rejectInvalid(events, context));
        }
    }
}
