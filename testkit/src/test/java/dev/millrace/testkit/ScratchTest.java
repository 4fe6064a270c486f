package dev.millrace.testkit;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ScratchTest {
    /** Starts a server as the fixtures do, prints its id and its folder, and ends in the given way. */
    static final class Owner {
        private Owner() {}

        public static void main(String[] arguments) {
            Scratch.<AutoCloseable>forThisJvm(folder -> {
                Process server = Watchdog.start(new ProcessBuilder("sleep", "100"));
                System.out.println(server.pid() + "\n" + folder);
                return () -> System.out.println("closed");
            });
            // This is what stopping an HDFS cluster does.
            org.apache.hadoop.util.ShutdownHookManager.get().clearShutdownHooks();
            System.gc();
            if (arguments[0].equals("halt")) {
                Runtime.getRuntime().halt(0);
            }
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"exit", "halt"})
    void aServerAndItsFolderEndWithTheirJvm(String end) throws IOException {
        Process jvm = new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        "-cp",
                        System.getProperty("java.class.path"),
                        Owner.class.getName(),
                        end)
                .redirectError(ProcessBuilder.Redirect.DISCARD)
                .start();
        List<String> printed = jvm.inputReader(UTF_8).lines().toList();

        assertThat(printed.contains("closed")).isEqualTo(end.equals("exit"));
        // A killed process that nothing has collected yet still has its id, but no command.
        await().until(() -> ProcessHandle.of(Long.parseLong(printed.get(0)))
                .flatMap(server -> server.info().command())
                .isEmpty());
        await().until(() -> Files.notExists(Path.of(printed.get(1))));
    }
}
