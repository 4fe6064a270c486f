package dev.millrace.plugins.embulk;

import static java.util.Objects.requireNonNull;

import dev.millrace.api.Failures;
import dev.millrace.api.config.ComponentType;
import dev.millrace.api.config.Plugin;
import dev.millrace.api.config.Setting;
import dev.millrace.api.config.Settings;
import dev.millrace.api.config.Shipper;
import dev.millrace.api.load.Compression;
import dev.millrace.api.load.Data;
import dev.millrace.api.load.Filter;
import dev.millrace.api.load.Formatter;
import dev.millrace.api.load.Input;
import dev.millrace.api.load.Output;
import dev.millrace.api.load.Parser;
import dev.millrace.bulk.output.Encoding;
import dev.millrace.plugins.SharedFacts;
import dev.millrace.plugins.UserJars;
import dev.millrace.plugins.embulk.MavenRepository.Coordinates;
import dev.millrace.plugins.ruby.RubySetup;
import dev.millrace.records.Compressions;
import dev.millrace.records.guess.Guesser;
import dev.millrace.records.json.Json;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import org.embulk.spi.DecoderPlugin;
import org.embulk.spi.EncoderPlugin;
import org.embulk.spi.FileInputPlugin;
import org.embulk.spi.FileOutputPlugin;
import org.embulk.spi.FilterPlugin;
import org.embulk.spi.FormatterPlugin;
import org.embulk.spi.GuessPlugin;
import org.embulk.spi.HostSession;
import org.embulk.spi.InputPlugin;
import org.embulk.spi.OutputPlugin;
import org.embulk.spi.ParserPlugin;

/**
 * Finds Embulk's Java plugins in Embulk's order: one that the config or {@code plugins.CATEGORY.NAME} names, then the
 * built-in types, then {@code plugins.default.CATEGORY.NAME}, and then gems.
 */
public final class EmbulkBridge implements Plugin {
    private static final Map<Class<?>, String> CATEGORIES = Map.of(
            Input.class,
            "input",
            Output.class,
            "output",
            Parser.class,
            "parser",
            Formatter.class,
            "formatter",
            Filter.class,
            "filter",
            Guesser.class,
            "guess");

    /** Finds the jars of a plugin, once a config has named it. */
    private interface Finder {
        PluginJars find() throws IOException;
    }

    /** The plugins that the config has named, by their category and type. */
    private final Map<String, PluginJars> found = new ConcurrentHashMap<>();

    @Override
    public Data share(Shipper files) throws IOException {
        Data plugins = Data.NONE;
        for (Map.Entry<String, PluginJars> plugin : found.entrySet()) {
            plugins = plugins.with(
                    plugin.getKey(),
                    Data.NONE
                            .with("class", plugin.getValue().mainClass())
                            .with("jars", UserJars.ship(plugin.getValue().jars(), files)));
        }
        return found.isEmpty()
                ? Data.NONE
                : Data.NONE
                        .with("plugins", plugins)
                        .with(
                                "start",
                                HostSession.RUN.getTransactionTimeInstant().toEpochMilli());
    }

    @Override
    public void adopt(Data shared, Path files) {
        shared.data("plugins")
                .values()
                .forEach((key, plugin) -> found.put(
                        key,
                        new PluginJars(
                                Data.of(plugin).text("class"), UserJars.shipped(Data.of(plugin), "jars", files))));
        if (shared.has("start")) {
            HostSession.setStart(Instant.ofEpochMilli(shared.number("start")));
        }
    }

    @Override
    public List<ComponentType<?>> types() {
        return List.of();
    }

    @Override
    public <T> Optional<ComponentType<T>> substitute(Class<T> kind, Settings options, boolean isListed) {
        String category = kind == Compression.class
                ? (options.parentKey().equals(Compressions.DECODERS.key()) ? "decoder" : "encoder")
                : CATEGORIES.get(kind);
        Data type = Data.of(options.node().plain()).data(Settings.TYPE.key());
        String name = options.typeName(Settings.TYPE);
        if (category == null || !name.matches("[\\w-]+")) {
            return Optional.empty();
        }
        String key = category + " "
                + Json.text(Data.of(options.node().plain()).values().get(Settings.TYPE.key()));
        if (SharedFacts.isAdopted()) {
            return Optional.ofNullable(found.get(key)).map(jars -> hosted(kind, category, name, key, () -> jars));
        }
        EmbulkProperties properties = EmbulkProperties.find();
        Optional<Coordinates> coordinates = options.validate(
                Settings.TYPE,
                () -> (type.text("source").equals("maven")
                                ? Optional.of(coordinatesIn(options, name))
                                : properties
                                        .get("plugins." + category + "." + name)
                                        .or(() -> isListed
                                                ? Optional.empty()
                                                : properties.get("plugins.default." + category + "." + name)))
                        .map(text -> Coordinates.parse(text.replaceFirst("^maven:", ""), "embulk-" + category + "-")));
        if (coordinates.isEmpty()) {
            return isListed
                    ? Optional.empty()
                    : inGem(category, name).map(jars -> hosted(kind, category, name, key, () -> jars));
        }
        MavenRepository repository = new MavenRepository(properties.mavenRepository());
        if (repository.has(coordinates.get())) {
            return Optional.of(
                    hosted(kind, category, name, key, () -> PluginJars.ofManifest(repository.jars(coordinates.get()))));
        }
        String missing = "the plugin is not in " + repository.folder();
        String remedy = "millrace install " + coordinates.get();
        if (!isListed) {
            throw options.invalid(Settings.TYPE, missing + ". Fetch it with: " + remedy);
        }
        options.warn(
                Settings.TYPE,
                missing + ", so Millrace's own " + name + " " + category + " is used. To use the plugin, run: "
                        + remedy);
        return Optional.empty();
    }

    private static String coordinatesIn(Settings options, String name) {
        Map<String, String> keys = options.textMap(Settings.TYPE);
        return String.join(
                ":",
                keys.getOrDefault("group", ""),
                name,
                keys.getOrDefault("version", ""),
                keys.getOrDefault("classifier", ""));
    }

    private static Optional<PluginJars> inGem(String category, String name) {
        try {
            Optional<Path> script = RubySetup.find().locate("embulk/" + category + "/" + name);
            return script.isPresent() ? PluginJars.ofGem(script.get()) : Optional.empty();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private <T> ComponentType<T> hosted(Class<T> kind, String category, String name, String key, Finder finder) {
        return new ComponentType<>(
                kind, List.of(name), "One of Embulk's Java plugins.", List.of(Setting.ANY), options -> {
                    try {
                        if (!found.containsKey(key)) {
                            found.put(key, finder.find());
                        }
                        return kind.cast(adapt(
                                category,
                                HostedPlugin.load(
                                        "the " + category + " plugin " + name,
                                        requireNonNull(found.get(key)),
                                        options)));
                    } catch (IOException e) {
                        throw options.invalid(Settings.TYPE, Failures.describe(e));
                    }
                });
    }

    private static Object adapt(String category, HostedPlugin<?> plugin) throws IOException {
        return switch (category) {
            case "input" ->
                plugin.instance() instanceof FileInputPlugin
                        ? new HostedFileInput(plugin.as(FileInputPlugin.class))
                        : new HostedInput(plugin.as(InputPlugin.class));
            case "output" ->
                plugin.instance() instanceof FileOutputPlugin
                        ? new HostedFileOutput(plugin.as(FileOutputPlugin.class), Encoding.of(plugin.options()))
                        : new HostedOutput(plugin.as(OutputPlugin.class));
            case "parser" -> HostedParser.begin(plugin.as(ParserPlugin.class));
            case "formatter" -> new HostedFormatter(plugin.as(FormatterPlugin.class));
            case "filter" -> new HostedFilter(plugin.as(FilterPlugin.class));
            case "decoder" -> HostedDecoder.begin(plugin.as(DecoderPlugin.class));
            case "encoder" -> HostedEncoder.begin(plugin.as(EncoderPlugin.class));
            default -> new HostedGuesser(plugin.as(GuessPlugin.class));
        };
    }
}
