package dev.millrace.channels.file;

import dev.millrace.api.Failures;
import dev.millrace.storage.Binary;
import dev.millrace.storage.LocalFiles;
import dev.millrace.storage.StateFile;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.SecureRandom;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Finds and creates the folders in which a channel keeps segments, apart from its own. There is one in each further entry of
 * {@code dataDirs}. Its name is random, so channels may share an entry, and a folder is recognised after it has been moved.
 * The channel's own folder lists them, so that their segments are still read after an edit of the config.
 *
 * @param own the channel's own folder, which the caller has locked
 */
record DataDirs(Path own, List<Path> dataDirs, SegmentFraming framing) {
    private static final Logger LOG = LoggerFactory.getLogger(DataDirs.class);
    private static final SecureRandom NAMES = new SecureRandom();

    /** Finds the listed folders, and changes nothing. */
    LogFolder find() throws IOException {
        return logFolder(locate(listed()));
    }

    /** Also gives each new entry of {@code dataDirs} a folder, and drops the empty folders of former entries. */
    LogFolder update() throws IOException {
        List<Path> listed = listed();
        List<Path> found = locate(listed);
        List<Path> wanted = new ArrayList<>();
        for (Path folder : found) {
            if (isConfigured(folder) || !LocalFiles.list(folder).isEmpty()) {
                wanted.add(folder);
            }
        }
        for (Path dataDir : dataDirs.stream().distinct().skip(1).toList()) {
            if (wanted.stream().noneMatch(folder -> dataDir.equals(folder.getParent()))) {
                create(dataDir).ifPresent(wanted::add);
            }
        }
        try {
            if (!wanted.equals(listed)) {
                file().write(out -> Binary.writeList(out, wanted, (to, path) -> Binary.writeText(to, path.toString())));
            }
        } catch (IOException e) {
            // A channel must open on a full disk, to drain it.
            LOG.warn("The change of dataDirs waits for the next start: {}", Failures.describe(e));
            return logFolder(found);
        }
        for (Path folder : found) {
            if (!wanted.contains(folder)) {
                Files.delete(folder);
            }
        }
        return logFolder(wanted);
    }

    private StateFile file() {
        return new StateFile(own.resolve("folders"), "MDIR");
    }

    private List<Path> listed() throws IOException {
        return file().read(in -> Binary.readList(in, item -> own.resolve(Binary.readText(item))))
                .orElse(List.of());
    }

    /** A missing folder is an error, since its disk may only be unmounted, and going on would write its events off. */
    private List<Path> locate(List<Path> listed) throws IOException {
        List<Path> found = new ArrayList<>();
        for (Path folder : listed) {
            found.add(Stream.concat(
                            dataDirs.stream().map(dataDir -> dataDir.resolve(folder.getFileName())), Stream.of(folder))
                    .filter(Files::isDirectory)
                    .findFirst()
                    .orElseThrow(
                            () -> new IOException(folder + " is missing, and may hold events of the channel in " + own
                                    + ". Mount its disk, or name its new place in dataDirs. If it is gone for good, create it empty,"
                                    + " and its events count as lost")));
        }
        return found;
    }

    private static Optional<Path> create(Path dataDir) {
        Path folder = dataDir.resolve("millrace-" + HexFormat.of().toHexDigits(NAMES.nextInt()));
        try {
            LocalFiles.createPrivateFolder(folder);
            return Optional.of(folder);
        } catch (IOException e) {
            LOG.warn("{} of dataDirs is not used: {}", dataDir, Failures.describe(e));
            return Optional.empty();
        }
    }

    private boolean isConfigured(Path folder) {
        return dataDirs.contains(LocalFiles.parent(folder));
    }

    private LogFolder logFolder(List<Path> others) {
        return new LogFolder(
                own,
                Stream.concat(Stream.of(own), others.stream().filter(this::isConfigured))
                        .toList(),
                Stream.concat(Stream.of(own), others.stream()).toList(),
                framing);
    }
}
