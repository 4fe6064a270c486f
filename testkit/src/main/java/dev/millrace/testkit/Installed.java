package dev.millrace.testkit;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.api.Assumptions;

/** Programs that some tests need. Without one a test is skipped, unless {@code MILLRACE_SKIP_NO_TEST} is set, as in CI. */
public final class Installed {
    private Installed() {}

    /** Looks on the PATH, and then in some more folders. */
    public static Optional<Path> find(String program, Path... more) {
        return Stream.concat(
                        Stream.of(System.getenv("PATH").split(File.pathSeparator, -1))
                                .map(Path::of),
                        Stream.of(more))
                .map(folder -> folder.resolve(program))
                .filter(Files::isExecutable)
                .findFirst();
    }

    public static Path require(String program, Path... more) {
        Optional<Path> found = find(program, more);
        assume(found.isPresent(), program + " is not installed");
        return found.orElseThrow();
    }

    static void assume(boolean condition, String otherwise) {
        assertThat(condition || System.getenv("MILLRACE_SKIP_NO_TEST") == null)
                .as(otherwise)
                .isTrue();
        if (!condition) {
            System.err.println("Skipping a test, since " + otherwise);
        }
        Assumptions.assumeTrue(condition, otherwise);
    }
}
