package dev.millrace.api.config;

import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** Collects the errors and warnings of a config, each once, so that one run reports them all. It is thread-safe. */
public final class Problems {
    /** An error or a warning. Credentials in any URL that the message quotes are masked here, for every caller. */
    public record Problem(boolean isError, Origin origin, String message) {
        public Problem {
            message = Secrets.redact(message);
        }

        @Override
        public String toString() {
            return origin + (isError ? ": error: " : ": warning: ") + message;
        }
    }

    private final Set<Problem> found = new LinkedHashSet<>();
    private final Consumer<Problem> onWarning;

    public Problems() {
        this(warning -> {});
    }

    /** Also passes on each warning when it is found, since a load finds some only while it runs. */
    Problems(Consumer<Problem> onWarning) {
        this.onWarning = onWarning;
    }

    /** Records an error. The caller throws the result if it cannot go on. */
    public ConfigException error(Origin origin, String message) {
        ConfigException failure = new ConfigException(origin, message);
        failure.errors().forEach(this::add);
        return failure;
    }

    public void warning(Origin origin, String message) {
        add(new Problem(false, origin, message));
    }

    synchronized void add(Problem problem) {
        if (found.add(problem) && !problem.isError()) {
            onWarning.accept(problem);
        }
    }

    /** Runs a step. If it throws {@link ConfigException}, its errors are recorded and the result is empty. */
    public <T> Optional<T> attempt(Supplier<T> step) {
        try {
            return Optional.of(step.get());
        } catch (ConfigException e) {
            e.errors().forEach(this::add);
            return Optional.empty();
        }
    }

    public boolean hasErrors() {
        return errorCount() > 0;
    }

    synchronized long errorCount() {
        return found.stream().filter(Problem::isError).count();
    }

    /** Returns an exception that lists every error so far. */
    public ConfigException toException() {
        return new ConfigException(all().stream().filter(Problem::isError).toList());
    }

    /** Returns the problems in the order of their files and lines. */
    public synchronized List<Problem> all() {
        Comparator<Origin> byPlace = Comparator.comparing(Origin::file).thenComparingInt(Origin::line);
        return found.stream()
                .sorted(Comparator.comparing(Problem::origin, byPlace))
                .toList();
    }
}
