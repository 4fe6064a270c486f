package dev.millrace.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.io.TempDir;

/** The base of tests that type the loader's commands in a folder, which is also their home. */
abstract class Commands {
    @TempDir
    Path home;

    void put(String name, String text) throws IOException {
        Files.createDirectories(home.resolve(name).getParent());
        Files.writeString(home.resolve(name), text);
    }

    /** Runs a command whose words have no blanks in them, and gives what it printed. */
    String expect(int status, String line) throws Exception {
        try (AgentProcess command = AgentProcess.millrace(home, line.split(" ", -1))) {
            assertThat(command.awaitEnd()).as(command::printed).isEqualTo(status);
            return command.printed();
        }
    }

    String succeed(String line) throws Exception {
        return expect(0, line);
    }

    /** Runs {@code millrace new} for each kind, with the name mine. */
    void skeletons(String language, String... categories) throws Exception {
        for (String category : categories) {
            succeed("new " + language + "-" + category + " mine");
        }
    }
}
