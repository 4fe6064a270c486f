package dev.millrace.plugins;

import dev.millrace.api.channel.FlumeBacklog;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Opens the backlog of Flume's file channel. Flume's jars are loaded only then, and apart from users' plugins. */
public final class FlumeBacklogs implements FlumeBacklog.Opener {
    private static FlumeBacklog.@Nullable Opener hosted;

    @Override
    public FlumeBacklog open(List<FlumeBacklog.Log> logs, List<Path> checkpointDirs, FlumeBacklog.Listener listener)
            throws IOException {
        return hosted().open(logs, checkpointDirs, listener);
    }

    private static synchronized FlumeBacklog.Opener hosted() throws IOException {
        if (hosted == null) {
            Path folder = FlumeLoader.library().resolve("file-channel");
            List<Path> jars = UserJars.jarsIn(folder);
            if (jars.isEmpty()) {
                throw new IOException("the jars that read Flume's file channel are missing from " + folder
                        + "; is Millrace's build complete?");
            }
            try {
                hosted = new FlumeLoader(new UserJars(jars, List.of()))
                        .loadClass("dev.millrace.plugins.backlog.Replay")
                        .asSubclass(FlumeBacklog.Opener.class)
                        .getConstructor()
                        .newInstance();
            } catch (ReflectiveOperationException | LinkageError e) {
                throw new IOException("the jars in " + folder + " cannot be loaded", e);
            }
        }
        return hosted;
    }
}
