package dev.millrace.api.config;

import java.util.List;
import java.util.stream.Collectors;

/** One or more errors in a config. The message has a line for each error, which begins with its file and line. */
public final class ConfigException extends RuntimeException {
    private final transient List<Problems.Problem> errors;

    /** Use this where no setting is at fault, as for a syntax error. Otherwise call {@link Settings#invalid}. */
    public ConfigException(Origin origin, String message) {
        this(List.of(new Problems.Problem(true, origin, message)));
    }

    ConfigException(List<Problems.Problem> errors) {
        super(errors.stream().map(Problems.Problem::toString).collect(Collectors.joining("\n")));
        this.errors = errors;
    }

    public List<Problems.Problem> errors() {
        return errors;
    }
}
