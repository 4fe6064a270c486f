package dev.millrace.plugins.ruby;

import dev.millrace.api.config.ComponentType;
import dev.millrace.api.config.Node;
import dev.millrace.api.config.Plugin;
import dev.millrace.api.config.Setting;
import dev.millrace.api.config.Shipper;
import dev.millrace.api.load.Data;
import dev.millrace.api.load.Filter;
import dev.millrace.api.load.Formatter;
import dev.millrace.api.load.Input;
import dev.millrace.api.load.Output;
import dev.millrace.api.load.Parser;
import dev.millrace.records.guess.Guesser;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Optional;

/** Offers the eval filter, and each Ruby plugin by its name. */
public final class RubyBridge implements Plugin {
    @Override
    public List<ComponentType<?>> types() {
        return List.of(EvalFilter.TYPE);
    }

    @Override
    public <T> Optional<ComponentType<T>> resolve(Class<T> kind, String name) {
        String category = kind == Guesser.class ? "guess" : kind.getSimpleName().toLowerCase(Locale.ROOT);
        try {
            if (!List.of(Input.class, Parser.class, Guesser.class, Filter.class, Formatter.class, Output.class)
                            .contains(kind)
                    || !name.matches("[\\w-]+")
                    || !RubySetup.find().mayHave("embulk/" + category + "/" + name)) {
                return Optional.empty();
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return Optional.of(new ComponentType<>(
                kind,
                List.of(name),
                "A Ruby plugin.",
                List.of(Setting.ANY),
                options -> kind.cast(adapt(kind, new RubyPlugin(category, name, options)))));
    }

    private static Object adapt(Class<?> kind, RubyPlugin plugin) {
        if (kind == Input.class) {
            return new RubyInput(plugin);
        }
        if (kind == Output.class) {
            return new RubyOutput(plugin);
        }
        if (kind == Filter.class) {
            return (Filter) schema -> new RubyStage(plugin.begin(schema.fields(), 0, false)).asFilter(plugin.name());
        }
        if (kind == Formatter.class) {
            return (Formatter) schema -> new RubyStage(plugin.begin(schema.fields(), 0, false)).asFormat();
        }
        if (kind == Guesser.class) {
            return (Guesser) (input, sample) ->
                    plugin.guess(Node.of(input, plugin.options().node().origin()), sample);
        }
        try {
            return new RubyParser(plugin.begin(List.of(), 0, false));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** JRuby and the gems are large, so they are shipped only if the config has needed them here. */
    @Override
    public Data share(Shipper files) throws IOException {
        return JRuby.hasStarted() ? RubySetup.find().ship(files) : Data.NONE;
    }

    @Override
    public void adopt(Data shared, Path files) {
        if (!shared.isEmpty()) {
            RubySetup.adopt(shared, files);
        }
    }
}
