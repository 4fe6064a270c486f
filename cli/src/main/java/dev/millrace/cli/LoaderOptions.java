package dev.millrace.cli;

import dev.millrace.api.config.ConfigException;
import dev.millrace.api.config.Node;
import dev.millrace.api.config.Problems;
import dev.millrace.api.config.Registry;
import dev.millrace.api.config.Setting;
import dev.millrace.api.config.Settings;
import dev.millrace.bulk.LoadConfig;
import dev.millrace.bulk.run.Messages;
import dev.millrace.plugins.embulk.EmbulkProperties;
import dev.millrace.plugins.ruby.RubySetup;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options that all of the loader's commands have. */
final class LoaderOptions implements Messages {
    @Option(
            names = {"-l", "--log-level"},
            paramLabel = "LEVEL",
            description = "error, warn, info or debug.")
    String logLevel = "";

    @Option(
            names = {"--log-path", "--log"},
            paramLabel = "FILE",
            description = "Append the messages to this file too.")
    @Nullable
    Path logPath;

    @Option(
            names = "-X",
            paramLabel = "KEY=VALUE",
            description = "An option of exec, such as max_threads, or one of Embulk's properties, such as m2_repo.")
    Map<String, String> system = new LinkedHashMap<>();

    @Option(
            names = {"-L", "--load"},
            paramLabel = "DIR",
            description = "A Ruby plugin's folder.")
    List<Path> plugins = new ArrayList<>();

    @Option(
            names = {"-I", "--load-path"},
            paramLabel = "DIR",
            description = "More of Ruby's load path.")
    List<Path> loadPath = new ArrayList<>();

    @Option(
            names = {"-b", "--bundle"},
            paramLabel = "DIR",
            description = "The folder of a Gemfile.")
    String bundle = "";

    private final Set<Problems.Problem> warned = ConcurrentHashMap.newKeySet();
    private @Nullable Registry registry;
    private @Nullable Settings lastRead;
    private boolean isSeed;

    LoadConfig config(Node.Mapping file) {
        if (logLevel.matches("(?i)debug|trace")) {
            System.setProperty("millrace.log.level", "debug");
        }
        System.setProperty(
                RubySetup.LOAD_PATH,
                Stream.concat(plugins.stream().map(plugin -> plugin.resolve("lib")), loadPath.stream())
                        .map(Path::toString)
                        .collect(Collectors.joining(File.pathSeparator)));
        System.setProperty(RubySetup.BUNDLE, bundle);
        EmbulkProperties properties = properties(system);
        registry = registry != null ? registry : Registry.load();
        Map<String, String> exec = new HashMap<>(properties.stored());
        exec.putAll(system);
        exec.keySet()
                .retainAll(LoadConfig.EXEC_SETTINGS.stream().map(Setting::key).toList());
        lastRead = Settings.tree(file, registry, warning -> {
                    if (warned.add(warning)) {
                        report(warning.toString());
                    }
                })
                .withDefaults(Map.of("exec", exec));
        return new LoadConfig(lastRead);
    }

    /** Passes the options given with {@code -X} on to the plugin hosts. */
    static EmbulkProperties properties(Map<String, String> given) {
        given.forEach((key, value) -> System.setProperty(EmbulkProperties.PREFIX + key, value));
        return EmbulkProperties.find();
    }

    /** Reads a config that {@code guess} is to complete. */
    LoadConfig seed(Node.Mapping file) {
        isSeed = true;
        return config(file);
    }

    /** If a failure is an error in the config, returns one that lists the config's other errors too. */
    Exception withAllConfigErrors(Exception failure) {
        return failure instanceof ConfigException first && lastRead != null
                ? LoadConfig.allErrors(lastRead, first, isSeed)
                : failure;
    }

    /** Prints a message, unless the level asks only for warnings and errors. */
    @Override
    public void note(String message) {
        if (wantsNotes()) {
            report(message);
        }
    }

    @Override
    public void warn(String message) {
        report("millrace: warning: " + message);
    }

    /** Logs a line of progress. It is not printed on a terminal, which shows a bar instead. */
    void progress(String message) {
        if (!ProgressDisplay.ON_TERMINAL) {
            note(message);
        } else if (wantsNotes()) {
            appendToLog(message);
        }
    }

    private boolean wantsNotes() {
        return !logLevel.matches("(?i)error|warn|fatal");
    }

    synchronized void report(String message) {
        System.err.println(ProgressDisplay.CLEAR + message);
        appendToLog(message);
    }

    private synchronized void appendToLog(String message) {
        try {
            if (logPath != null) {
                Files.writeString(logPath, message + "\n", StandardOpenOption.CREATE, StandardOpenOption.APPEND);
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
