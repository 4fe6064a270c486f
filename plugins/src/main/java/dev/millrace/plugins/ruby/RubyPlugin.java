package dev.millrace.plugins.ruby;

import dev.millrace.api.config.Node;
import dev.millrace.api.config.Settings;
import dev.millrace.api.load.Data;
import dev.millrace.api.page.Field;
import dev.millrace.bulk.SchemaData;
import dev.millrace.plugins.SharedFacts;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A Ruby plugin that a config names. */
record RubyPlugin(String category, String name, Settings options) {
    RubyHost.Transaction begin(List<Field> input, int tasks, boolean preview) throws IOException {
        String key = SharedFacts.key(
                category + " " + name, options, input.stream().map(Field::name).toList());
        if (SharedFacts.isAdopted()) {
            Data begun = SharedFacts.get(key);
            return JRuby.host()
                    .join(
                            category,
                            name,
                            options.node(),
                            input,
                            begun.text("task"),
                            SchemaData.decode(begun.list("columns")).fields());
        }
        RubyHost.Transaction transaction = JRuby.host().begin(category, name, options.node(), input, tasks, preview);
        SharedFacts.put(
                key,
                Data.NONE
                        .with("task", transaction.taskJson())
                        .with("columns", SchemaData.encode(transaction.columns())));
        return transaction;
    }

    Map<String, ?> guess(Node.Mapping config, byte @Nullable [] sample) throws IOException {
        return JRuby.host().guess(category, name, config, sample);
    }
}
