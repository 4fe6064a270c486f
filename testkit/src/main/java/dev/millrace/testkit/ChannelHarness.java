package dev.millrace.testkit;

import dev.millrace.api.Batch;
import dev.millrace.api.ComponentKind;
import dev.millrace.api.channel.ChannelContext;
import dev.millrace.api.channel.SinkTransaction;
import java.io.IOException;
import java.io.InputStream;
import java.io.RandomAccessFile;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;

/** The context of a channel in a folder. */
public final class ChannelHarness extends TestContext implements ChannelContext {
    private final Path folder;

    public ChannelHarness(Path folder) {
        super(ComponentKind.CHANNEL);
        this.folder = folder;
    }

    @Override
    public Path folder() {
        return folder;
    }

    /** Takes all events that are available without waiting, and returns their bodies. */
    public static List<String> takeAll(SinkTransaction transaction) throws IOException, InterruptedException {
        List<String> bodies = new ArrayList<>();
        for (Batch batch; (batch = transaction.take(1000, Duration.ZERO)) != null; ) {
            bodies.addAll(Events.bodies(batch));
        }
        return bodies;
    }

    /** Copies a folder as it is at one moment, which is what a killed process would leave. */
    public static Path snapshot(Path from, Path to) throws IOException {
        while (true) {
            try {
                Map<Path, FileTime> before = changeTimes(from);
                for (Path path : before.keySet()) {
                    copySparsely(path, to.resolve(from.relativize(path)));
                }
                if (before.equals(changeTimes(from))) {
                    return to;
                }
            } catch (NoSuchFileException | UncheckedIOException changedMeanwhile) {
                Files.createDirectories(to);
            }
            Scratch.delete(to);
        }
    }

    private static Map<Path, FileTime> changeTimes(Path folder) throws IOException {
        Map<Path, FileTime> times = new TreeMap<>();
        try (Stream<Path> tree = Files.walk(folder)) {
            for (Path path : tree.toList()) {
                times.put(path, Files.getLastModifiedTime(path));
            }
        }
        return times;
    }

    private static void copySparsely(Path from, Path to) throws IOException {
        if (Files.isDirectory(from)) {
            Files.createDirectory(to);
            return;
        }
        byte[] block = new byte[64 << 10];
        byte[] zeros = new byte[block.length];
        try (InputStream in = Files.newInputStream(from);
                RandomAccessFile out = new RandomAccessFile(to.toFile(), "rw")) {
            long at = 0;
            for (int length; (length = in.readNBytes(block, 0, block.length)) > 0; at += length) {
                if (!Arrays.equals(block, 0, length, zeros, 0, length)) {
                    out.seek(at);
                    out.write(block, 0, length);
                }
            }
            out.setLength(at);
        }
    }
}
