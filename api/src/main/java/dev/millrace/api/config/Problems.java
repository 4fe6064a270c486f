package dev.millrace.api.config;

import com.typesafe.config.ConfigOrigin;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;

/** Collects all that is wrong with a config, so that one run reports it all. */
public final class Problems {
    /** An error or a warning, at a line of a file where there is one. */
    public record Problem(boolean isError, ConfigOrigin origin, String message) {
        @Override
        public String toString() {
            String file = Objects.requireNonNullElse(origin.filename(), origin.description());
            String line = origin.lineNumber() > 0 ? ":" + origin.lineNumber() : "";
            return file + line + (isError ? ": error: " : ": warning: ") + message;
        }
    }

    private final Set<Problem> found = new LinkedHashSet<>();

    public void error(ConfigOrigin origin, String message) {
        found.add(new Problem(true, origin, message));
    }

    public void warning(ConfigOrigin origin, String message) {
        found.add(new Problem(false, origin, message));
    }

    public boolean hasErrors() {
        return found.stream().anyMatch(Problem::isError);
    }

    /** In the order of their files and lines. */
    public List<Problem> all() {
        return found.stream()
                .sorted(Comparator.comparing((Problem problem) ->
                                String.valueOf(problem.origin().filename()))
                        .thenComparingInt(problem -> problem.origin().lineNumber()))
                .toList();
    }
}
