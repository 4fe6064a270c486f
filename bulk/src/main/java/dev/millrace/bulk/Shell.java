package dev.millrace.bulk;

import dev.millrace.api.config.Setting;
import java.io.Closeable;
import java.io.IOException;
import java.util.List;
import java.util.function.Consumer;

/** A command of the config, run by the shell. Messages do not quote it, since it may hold a password. */
public final class Shell implements Closeable {
    public static final Setting<String> COMMAND =
            Setting.text("command", "The command, which `sh` runs.").required().with(Setting.Trait.SECRET);

    private final Process process;

    /** Starts the command. It inherits the loader's standard streams, unless {@code preparation} redirects them. */
    public Shell(String command, Consumer<ProcessBuilder> preparation) throws IOException {
        ProcessBuilder builder = new ProcessBuilder("sh", "-c", command).inheritIO();
        preparation.accept(builder);
        process = builder.start();
    }

    public Process process() {
        return process;
    }

    public void awaitSuccess() throws IOException {
        int status = process.onExit().join().exitValue();
        if (status != 0) {
            throw new IOException("the command ended with status " + status);
        }
    }

    /** Kills the command if it still runs, so that it does not mistake a failed task's closed pipe for the end of its data. */
    @Override
    public void close() {
        if (process.isAlive()) {
            List<ProcessHandle> children = process.descendants().toList();
            process.toHandle().destroyForcibly();
            children.forEach(ProcessHandle::destroyForcibly);
        }
        process.destroy();
    }
}
