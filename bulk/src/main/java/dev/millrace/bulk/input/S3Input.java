package dev.millrace.bulk.input;

import dev.millrace.api.config.ComponentType;
import dev.millrace.api.config.Setting;
import dev.millrace.api.config.Settings;
import dev.millrace.api.config.ValueType;
import dev.millrace.api.load.Data;
import dev.millrace.api.load.GuessResult;
import dev.millrace.api.load.Input;
import dev.millrace.bulk.S3Keys;
import dev.millrace.records.Compressions;
import dev.millrace.records.guess.Guess;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.regex.Pattern;

/** Embulk's s3 input: the file input, with the bucket and the connection in keys of their own. */
public record S3Input(FileInput files, boolean isIncremental) implements Input {
    private static final Setting<String> PREFIX =
            Setting.text("path_prefix", "Every object whose key begins with this is read.");
    private static final Setting<String> PATH =
            Setting.text("path", "The key of one object to read. It wins over `path_prefix`.");
    private static final Setting<Pattern> PATTERN =
            Setting.of("path_match_pattern", ValueType.REGEX, "Only keys in which this is found are read.");
    private static final Setting<Integer> LIMIT =
            Setting.of("total_file_count_limit", ValueType.POSITIVE, "A run reads at most this many new objects.");
    private static final Setting<Boolean> INCREMENTAL =
            Setting.flag("incremental", true, "Whether `-c` notes the objects that were loaded.");
    private static final String RETRIES = "The AWS SDK retries by itself.";

    public static final ComponentType<Input> TYPE = new ComponentType<>(
            Input.class,
            List.of("s3"),
            "Reads objects from [S3](../../s3.md#the-loader).",
            S3Keys.and(
                    PREFIX,
                    PATH,
                    PATTERN,
                    LIMIT,
                    INCREMENTAL,
                    Guess.PARSER,
                    Compressions.DECODERS,
                    FileInput.EXCLUDE,
                    PathColumns.PARTITIONS,
                    PathColumns.FILE_NAME,
                    PathColumns.FILE_PATH,
                    FileInput.READ_HIDDEN,
                    FileTaskReader.ON_CHANGE,
                    LoadedFiles.LAST_PATH,
                    LoadedFiles.LOADED,
                    Setting.ignored("min_task_size", "Small objects are combined where the output gains from it."),
                    Setting.ignored("maximum_retries", RETRIES),
                    Setting.ignored("initial_retry_interval_millis", RETRIES),
                    Setting.ignored("maximum_retry_interval_millis", RETRIES),
                    Setting.ignored("use_modified_time", "`-c` finds new objects whatever their names are."),
                    Setting.refused(
                            "last_modified_time",
                            "objects are not chosen by time; name the last loaded key under last_path")),
            S3Input::create);

    private static Input create(Settings options) {
        Optional<String> only = options.find(PATH);
        String prefix = only.or(() -> options.find(PREFIX))
                .orElseThrow(() -> options.invalid(PREFIX, "is required, unless path is set"));
        String root = S3Keys.uri(options, "");
        Map<String, String> uris = new HashMap<>(Map.of(PREFIX.key(), root + prefix));
        // Embulk's diff has a bare key.
        options.find(LoadedFiles.LAST_PATH)
                .filter(last -> !last.startsWith("s3://"))
                .ifPresent(last -> uris.put(LoadedFiles.LAST_PATH.key(), root + last));
        Predicate<String> wanted = key -> only.map(key::equals).orElse(true)
                && options.find(PATTERN).map(it -> it.matcher(key).find()).orElse(true);
        return new S3Input(
                new FileInput(
                        options.withValues(uris),
                        S3Keys.storeOptions(options, Map.of()),
                        uri -> wanted.test(uri.substring(root.length())),
                        options.find(LIMIT).orElse(Integer.MAX_VALUE)),
                options.get(INCREMENTAL));
    }

    private Purpose actual(Purpose purpose) {
        return purpose == Purpose.INCREMENTAL_RUN && !isIncremental ? Purpose.FULL_RUN : purpose;
    }

    @Override
    public Plan plan(Purpose purpose) throws IOException {
        return files.plan(actual(purpose));
    }

    @Override
    public TaskReader attach(Purpose purpose, Data shared) throws IOException {
        return files.attach(actual(purpose), shared);
    }

    @Override
    public GuessResult guess(long budget, List<String> guessers) throws IOException {
        return files.guess(budget, guessers);
    }

    @Override
    public Optional<String> whyNotRemote(boolean sharesDisk) {
        return files.whyNotRemote(sharesDisk);
    }
}
