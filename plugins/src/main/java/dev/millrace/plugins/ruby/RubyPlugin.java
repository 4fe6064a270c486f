package dev.millrace.plugins.ruby;

import dev.millrace.api.config.Node;
import dev.millrace.api.config.Settings;
import dev.millrace.api.page.Field;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A Ruby plugin that a config names. */
record RubyPlugin(String category, String name, Settings options) {
    RubyHost.Transaction begin(List<Field> input, int tasks, boolean preview) throws IOException {
        return JRuby.host().begin(category, name, options.node(), input, tasks, preview);
    }

    Map<String, ?> guess(Node.Mapping config, byte @Nullable [] sample) throws IOException {
        return JRuby.host().guess(category, name, config, sample);
    }
}
