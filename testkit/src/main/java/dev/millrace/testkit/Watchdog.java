package dev.millrace.testkit;

import java.io.IOException;
import java.nio.file.Path;
import java.util.concurrent.CompletableFuture;

/**
 * Cleans up after this JVM however it ends, even when it is halted or killed and so runs no shutdown hook. A watchdog is a shell that
 * reads a pipe from the JVM. The pipe closes when the JVM is gone.
 */
public final class Watchdog {
    private Watchdog() {}

    /** Starts a process that is killed if it is still running when this JVM has ended. */
    public static Process start(ProcessBuilder builder) throws IOException {
        Process process = builder.start();
        Process watchdog = afterThisJvm("kill -KILL \"$1\"", Long.toString(process.pid()));
        // The id of a process that has ended may be given to another.
        CompletableFuture<?> unused =
                process.onExit().thenRun(() -> watchdog.toHandle().destroyForcibly());
        return process;
    }

    /** Deletes a folder when this JVM has ended. The second try is for a server that was still writing during the first. */
    static void deleteAfterThisJvm(Path folder) throws IOException {
        afterThisJvm("rm -rf \"$1\" || { sleep 2; rm -rf \"$1\"; }", folder.toString());
    }

    /** The shell ignores the signals that a terminal sends to the JVM and its children alike. */
    private static Process afterThisJvm(String script, String argument) throws IOException {
        return new ProcessBuilder("sh", "-c", "trap '' HUP INT TERM; read -r _; " + script, "watchdog", argument)
                .redirectErrorStream(true)
                .redirectOutput(ProcessBuilder.Redirect.DISCARD)
                .start();
    }
}
