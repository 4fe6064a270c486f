package dev.millrace.sources.exec;

import dev.millrace.api.config.ComponentType;
import dev.millrace.api.config.Setting;
import dev.millrace.api.config.Settings;
import dev.millrace.api.config.ValueType;
import dev.millrace.api.source.Source;
import dev.millrace.api.source.SourceContext;
import dev.millrace.api.source.SourceReader;
import dev.millrace.sources.lines.Charsets;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * The settings of an exec source.
 *
 * @param restartAfter empty if the command runs once
 */
public record ExecSource(List<String> command, Optional<Duration> restartAfter, boolean logErrors) implements Source {
    private static final Setting<String> COMMAND = Setting.text(
                    "command", "The command. Without `shell` it is split on blanks, with no quoting.")
            .required()
            .with(Setting.Trait.SECRET);
    private static final Setting<String> SHELL =
            Setting.text("shell", "A shell such as `/bin/sh -c`, which gets the command as one argument.");
    private static final Setting<Boolean> RESTART =
            Setting.flag("restart", false, "Whether the command is run again when it ends.");
    private static final Setting<Duration> THROTTLE = Setting.of(
                    "restartThrottle", ValueType.MILLISECONDS, "The pause before it is run again.")
            .byDefault(10_000);
    private static final Setting<Boolean> LOG_ERRORS =
            Setting.flag("logStdErr", false, "Whether its standard error is logged.");

    public static final ComponentType<Source> TYPE = new ComponentType<>(
            Source.class,
            List.of("exec", "org.apache.flume.source.ExecSource"),
            "Runs a command and takes each line of its output, ended by LF, CR or CRLF. It cannot replay. A full channel makes the command wait.",
            List.of(
                    COMMAND,
                    SHELL,
                    RESTART,
                    THROTTLE,
                    LOG_ERRORS,
                    Setting.of("charset", Charsets.LINE_SAFE, "The charset of the output, which the bodies keep.")
                            .byDefault("UTF-8"),
                    Setting.batchSize("batchSize", 20, "Checked against the channels; batches size themselves."),
                    Setting.ignored("batchTimeout", "Lines go on as soon as they come.")),
            ExecSource::create);

    private static Source create(Settings settings) {
        String command = settings.get(COMMAND);
        List<String> words =
                new ArrayList<>(List.of(settings.find(SHELL).orElse(command).split("\\s+", -1)));
        if (settings.isSet(SHELL)) {
            words.add(command);
        }
        return new ExecSource(
                List.copyOf(words),
                Optional.of(settings.get(THROTTLE)).filter(pause -> settings.get(RESTART)),
                settings.get(LOG_ERRORS));
    }

    @Override
    public SourceReader open(SourceContext context) throws IOException {
        return new ExecReader(this, context);
    }

    @Override
    public Optional<SourceReader> openToSample(SourceContext context, int wanted) throws IOException {
        return Optional.of(open(context));
    }
}
