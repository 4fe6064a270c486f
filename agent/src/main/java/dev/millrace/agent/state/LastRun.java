package dev.millrace.agent.state;

import dev.millrace.storage.Binary;
import dev.millrace.storage.StateFile;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;

/** Where an agent last ran on a state folder. A copy of the folder learns from it where its original is. */
record LastRun(String host, Path folder) {
    static LastRun here(Path folder) throws IOException {
        // InetAddress would ask a name server, which can be slow or fail.
        Path hostName = folder.resolve("/proc/sys/kernel/hostname");
        return new LastRun(
                Files.isReadable(hostName) ? Files.readString(hostName).strip() : "", folder.toRealPath());
    }

    /** Returns nothing if there is no record. A damaged one counts as none, since no event depends on it. */
    static Optional<LastRun> read(Path stateFolder) throws IOException {
        try {
            return file(stateFolder)
                    .read(in -> new LastRun(Binary.readText(in), stateFolder.resolve(Binary.readText(in))));
        } catch (StateFile.DamagedException e) {
            return Optional.empty();
        }
    }

    void write() throws IOException {
        file(folder).write(out -> {
            Binary.writeText(out, host);
            Binary.writeText(out, folder.toString());
        });
    }

    private static StateFile file(Path stateFolder) {
        return new StateFile(stateFolder.resolve("last-run"), "MRUN");
    }
}
