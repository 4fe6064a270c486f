package dev.millrace.bulk.run;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.typesafe.config.ConfigOriginFactory;
import dev.millrace.bulk.Data;
import dev.millrace.records.config.Node;
import dev.millrace.records.config.YamlReader;
import dev.millrace.records.config.YamlWriter;
import dev.millrace.storage.LocalFiles;
import dev.millrace.storage.Store;
import java.io.Closeable;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.UUID;

/**
 * The files of one load.
 *
 * @param diff what {@code -c} names
 * @param next what {@code -o} names: the config with the diff in it
 * @param resume what {@code -r} names
 * @param home holds the journal of a load without a diff file
 */
public record RunFiles(Path config, Optional<Path> diff, Optional<Path> next, Optional<Path> resume, Path home) {
    private static final String DIFF_HEADER = "# Millrace diff, version 1\n";

    boolean isIncremental() {
        return diff.isPresent() || next.isPresent();
    }

    /** The same for each run of this load, and another for any other. A diff file belongs to one load, wherever that writes. */
    String owner(String destination) {
        return digest(Path.of("").toAbsolutePath() + "\n"
                + diff.orElse(config).toAbsolutePath().normalize() + (isIncremental() ? "" : "\n" + destination));
    }

    /** It exists while a commit is under way. */
    Path journal(String owner) {
        return diff.or(() -> next)
                .map(file -> file.resolveSibling(Store.HIDDEN + file.getFileName() + ".commit"))
                .orElseGet(() -> home.resolve(owner + ".commit"));
    }

    /** Keeps a second run of this load out. */
    Closeable lock(Path journal) throws IOException {
        Path file = journal.resolveSibling(journal.getFileName().toString().replaceFirst("commit$", "lock"));
        LocalFiles.createFolder(LocalFiles.parent(file));
        FileChannel channel = LocalFiles.openPrivate(file);
        if (channel.tryLock() == null) {
            channel.close();
            throw new IOException("another run of " + config + " has not ended yet");
        }
        return channel;
    }

    /** Empty if there is none yet. */
    Node.Mapping readDiff() {
        return diff.filter(Files::exists)
                .map(YamlReader::read)
                .orElseGet(() -> Node.of(Map.of(), ConfigOriginFactory.newSimple()));
    }

    /** What a run says nothing about stays as it was. */
    void writeDiff(Node.Mapping plainConfig, Data changes) throws IOException {
        Data old = Data.of(readDiff().plain());
        Map<String, Object> sides = new TreeMap<>();
        List.of("in", "out")
                .forEach(side ->
                        sides.put(side, old.data(side).plus(changes.data(side)).values()));
        Node.Mapping updated = Node.of(old.plus(new Data(sides)).values(), plainConfig.origin());
        if (diff.isPresent()) {
            write(diff.get(), DIFF_HEADER + YamlWriter.write(updated));
        }
        if (next.isPresent()) {
            write(next.get(), YamlWriter.write(plainConfig.merge(updated)));
        }
    }

    private static void write(Path file, String text) throws IOException {
        LocalFiles.replace(file, out -> out.write(text.getBytes(UTF_8)));
    }

    static String digest(String text) {
        return UUID.nameUUIDFromBytes(text.getBytes(UTF_8))
                .toString()
                .replace("-", "")
                .substring(0, 12);
    }
}
