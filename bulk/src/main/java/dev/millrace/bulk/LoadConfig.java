package dev.millrace.bulk;

import dev.millrace.api.config.ConfigException;
import dev.millrace.api.config.Setting;
import dev.millrace.api.config.Settings;
import dev.millrace.api.config.ValueType;
import dev.millrace.api.load.Compression;
import dev.millrace.api.load.Formatter;
import dev.millrace.api.load.GuessResult;
import dev.millrace.api.load.Input;
import dev.millrace.api.load.Output;
import dev.millrace.api.load.Parser;
import dev.millrace.bulk.output.Encoding;
import dev.millrace.bulk.run.Cluster;
import dev.millrace.records.Compressions;
import dev.millrace.records.FilterChain;
import dev.millrace.records.config.ErrorSearch;
import dev.millrace.records.guess.Guess;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Stream;

/** A config of the loader. */
public record LoadConfig(Settings options) {
    public static final Setting<String> IN = Setting.mapping("in", "The input.").required();
    public static final Setting<String> OUT = Setting.mapping("out", "The output.");

    private static final Setting<String> EXEC = Setting.mapping("exec", "How the work is done.");
    private static final List<Setting<?>> SECTIONS = List.of(IN, OUT, FilterChain.FILTERS, EXEC);
    private static final Setting<Integer> THREADS =
            Setting.of("max_threads", ValueType.POSITIVE, "How many cores may work. By default all.");
    private static final Setting<Path> REJECT_FOLDER =
            Setting.of("reject_dir", ValueType.PATH, "Where reject files go.").byDefault(".");
    private static final Setting<RejectLimit> MAX_REJECTED = Setting.of(
            "max_rejected",
            RejectLimit.TYPE,
            "The run fails if it rejects more rows than this: a count such as `100`, or a share of the rows read such as `0.5%`. A run that rejects every row always fails.");
    /** Where tasks run. */
    private enum Engine {
        LOCAL,
        SPARK;

        @Override
        public String toString() {
            return name().toLowerCase(Locale.ROOT);
        }
    }

    private static final Setting<Engine> ENGINE = Setting.of(
                    "type",
                    ValueType.oneOf(Engine.class),
                    "Where the tasks run: in this process, or on [Spark](../../spark.md).")
            .byDefault(Engine.LOCAL);

    public static final Setting<String> CLUSTER_CONF = Setting.mapping(
                    "conf", "Spark's properties, such as `spark.master`. They win over its `spark-defaults.conf`.")
            .with(Setting.Trait.SECRET);

    private static final Setting<Integer> TASK_SIZE = Setting.of(
                    "task_size",
                    ValueType.POSITIVE.named("bytes"),
                    "How much input a task should have. On Spark, larger files and tables are split. Smaller files are combined there, and for outputs that are best written in large files.")
            .byDefault(128 << 20);

    private static final long MIN_SAMPLE = 256 << 20;
    private static final Setting<Long> SAMPLE = Setting.of(
                    "guess_sample_buffer_bytes",
                    ValueType.BYTES,
                    "How much `guess` reads. Less than the default counts as the default.")
            .byDefault(MIN_SAMPLE);
    private static final Setting<String> GUESSERS = Setting.list(
            "guess_plugins",
            "`csv_all_strings` makes every column a string. `exact_types` finds decimals, dates and nested types, as is done anyway for Parquet, Avro and databases. Other names are Ruby guess plugins, which are asked first.");
    private static final Setting<Integer> PREVIEW_ROWS = Setting.of(
                    "preview_sample_rows", ValueType.POSITIVE, "How many rows `preview` shows.")
            .byDefault(15);

    /** The options under {@code exec}. */
    public static final List<Setting<?>> EXEC_SETTINGS = List.of(
            ENGINE,
            CLUSTER_CONF,
            TASK_SIZE,
            THREADS,
            REJECT_FOLDER,
            MAX_REJECTED,
            SAMPLE,
            GUESSERS,
            PREVIEW_ROWS,
            Setting.ignored("min_output_tasks", "Every core works on every task."),
            Setting.ignored("preview_sample_buffer_bytes", "Whole rows are read."),
            Setting.ignored("exclude_guess_plugins", "Set the parser's `type` in the seed instead."));

    /** The heap that each thread may need for its unfinished pages. */
    private static final long HEAP_PER_THREAD = 24 << 20;

    public LoadConfig {
        options.check(SECTIONS).section(EXEC).check(EXEC_SETTINGS);
    }

    /**
     * Adds every other error of a config to the one that has stopped a command.
     *
     * @param isSeed whether the parser may be incomplete, since {@code guess} is to fill it in
     */
    public static ConfigException allErrors(Settings config, ConfigException first, boolean isSeed) {
        ErrorSearch search = new ErrorSearch(config, first);
        search.attempt(() -> config.check(SECTIONS));
        search.attempt(() -> config.section(EXEC).check(EXEC_SETTINGS));
        search.component(config, IN, Input.class);
        search.component(config, OUT, Output.class);
        Optional<Settings> in = search.owner(IN, Input.class, Guess.PARSER);
        in.ifPresent(input -> search.components(input, Compressions.DECODERS, Compression.class));
        search.filters(
                in.filter(input -> !isSeed).flatMap(input -> search.component(input, Guess.PARSER, Parser.class)));
        search.owner(OUT, Output.class, Encoding.FORMATTER).ifPresent(output -> {
            search.component(output, Encoding.FORMATTER, Formatter.class);
            search.components(output, Compressions.ENCODERS, Compression.class);
        });
        return search.result();
    }

    public Input input() {
        return options.section(IN).create(Input.class);
    }

    public Output output() {
        if (!options.isSet(OUT)) {
            throw options.invalid(OUT, "is required");
        }
        return options.section(OUT).create(Output.class);
    }

    /** Returns the cluster that the tasks are to run on, unless they run in this process. */
    public Optional<Cluster> cluster() {
        Settings exec = options.section(EXEC);
        return Optional.of(exec.get(ENGINE))
                .filter(engine -> engine != Engine.LOCAL)
                .map(engine -> options.registry()
                        .find(Cluster.class, engine.toString())
                        .orElseThrow()
                        .factory()
                        .apply(exec));
    }

    public long taskBytes() {
        return options.section(EXEC).get(TASK_SIZE);
    }

    public int threads() {
        Runtime machine = Runtime.getRuntime();
        return (int) Math.max(
                1,
                Math.min(
                        options.section(EXEC).find(THREADS).orElse(machine.availableProcessors()),
                        machine.maxMemory() / HEAP_PER_THREAD));
    }

    public Path rejectFolder() {
        return options.section(EXEC).get(REJECT_FOLDER);
    }

    public RejectLimit rejectLimit() {
        return options.section(EXEC).find(MAX_REJECTED).orElse(RejectLimit.NONE);
    }

    public int previewRows() {
        return options.section(EXEC).get(PREVIEW_ROWS);
    }

    /** Guesses the input's options, with the help of some more guess plugins. */
    public GuessResult guess(List<String> guessers) throws IOException {
        Settings exec = options.section(EXEC);
        return input().guess(
                        Math.max(MIN_SAMPLE, exec.get(SAMPLE)),
                        Stream.of(
                                        guessers,
                                        exec.texts(GUESSERS),
                                        storesExactTypes() ? List.of(Guess.EXACT_TYPES) : List.<String>of())
                                .flatMap(List::stream)
                                .toList());
    }

    /** A seed's output may be missing or unfinished, which must not stop a guess. */
    private boolean storesExactTypes() {
        try {
            return options.isSet(OUT)
                    && Settings.tree(options.node(), options.registry(), warning -> {})
                            .section(OUT)
                            .create(Output.class)
                            .storesExactTypes();
        } catch (ConfigException e) {
            return false;
        }
    }
}
