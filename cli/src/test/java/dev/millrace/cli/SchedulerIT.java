package dev.millrace.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import org.junit.jupiter.api.Test;

/** What a scheduler sees of a load. */
class SchedulerIT extends Commands {
    private static final String PARSER = "parser: {type: csv, columns: [{name: id, type: long}]}";

    @Test
    void progressAppearsInALog() throws Exception {
        put(
                "config.yml",
                "in: {type: command, command: 'until [ -e go ]; do sleep 0.1; done; echo 1', " + PARSER
                        + "}\nout: {type: 'null'}");
        try (AgentProcess run = AgentProcess.millrace(home, "run", "config.yml", "--log", "run.log")) {
            try {
                run.untilPrinted("Progress: 0 rows read");
            } finally {
                Files.createFile(home.resolve("go"));
            }
            assertThat(run.awaitEnd()).isZero();
        }
        assertThat(home.resolve("run.log"))
                .content()
                .startsWith("Progress: 0 rows read\n")
                .contains("1 written");
    }
}
