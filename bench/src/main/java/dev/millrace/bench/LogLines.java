package dev.millrace.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.millrace.testkit.Output;
import java.io.BufferedReader;
import java.io.File;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.BitSet;
import java.util.List;
import java.util.Locale;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.hadoop.hdfs.client.HdfsDataInputStream;

/** Numbered lines of an access log, 200 bytes each, and a tally of those that arrived. */
final class LogLines {
    static final int BYTES = 200;

    private static final int DIGITS = 9;
    private static final List<String> REQUESTS =
            new Random(1).longs(10_007).mapToObj(LogLines::request).toList();

    private final BitSet seen = new BitSet();

    private static String request(long random) {
        String start = String.format(
                Locale.ROOT,
                " 203.0.113.%d - - [05/Mar/2024:07:08:09 +0000] \"GET /items/%016x HTTP/1.1\" 200 %d \"",
                random & 0xff,
                random,
                random >>> 48);
        return start
                + "Mozilla/5.0 (X11; Linux x86_64) ".repeat(5).substring(0, BYTES - DIGITS - start.length() - 2)
                + '"';
    }

    static String line(int number) {
        return Integer.toString(1_000_000_000 + number).substring(1) + REQUESTS.get(number % REQUESTS.size());
    }

    static List<String> lines(int from, int to) {
        return IntStream.range(from, to).mapToObj(LogLines::line).toList();
    }

    static Path append(Path file, int from, int to) throws IOException {
        try (Writer out = Files.newBufferedWriter(file, StandardOpenOption.CREATE, StandardOpenOption.APPEND)) {
            for (int number = from; number < to; number++) {
                out.write(line(number) + "\n");
            }
        }
        return file;
    }

    /** Whether that many lines can be read from a folder, also from its files in use. */
    static boolean haveArrived(Output output, int lines) throws IOException {
        if (output.uri().startsWith("file:")) {
            return bytesBelow(new File(output.uri().substring("file://".length()))) >= (long) lines * BYTES;
        }
        long bytes = 0;
        for (String name : output.names()) {
            try (FSDataInputStream in = output.fileSystem().open(output.path(name))) {
                bytes += name.startsWith(".") ? 0 : ((HdfsDataInputStream) in).getVisibleLength();
            } catch (IOException renamedOrChangingBlocks) {
                return false;
            }
        }
        return bytes >= (long) lines * BYTES;
    }

    private static long bytesBelow(File file) {
        File[] inside = file.listFiles((folder, name) -> !name.startsWith("."));
        return inside == null
                ? file.length()
                : Stream.of(inside).mapToLong(LogLines::bytesBelow).sum();
    }

    /** Fails unless a folder holds the lines below a number, each once. */
    static void check(Output output, int lines) throws IOException {
        LogLines tally = new LogLines();
        for (String name : output.names()) {
            if (!name.endsWith(".crc")) {
                tally.count(output, name);
            }
        }
        tally.expect(lines);
    }

    void count(Output output, String name) throws IOException {
        try (BufferedReader in =
                new BufferedReader(new InputStreamReader(output.fileSystem().open(output.path(name)), UTF_8))) {
            for (String line; (line = in.readLine()) != null; ) {
                int number = line.length() == BYTES - 1 ? Integer.parseInt(line, 0, DIGITS, 10) : -1;
                if (number < 0 || seen.get(number) || !line.equals(line(number))) {
                    throw new IOException(name + " has a torn or a repeated line: " + line);
                }
                seen.set(number);
            }
        }
    }

    boolean has(int lines) {
        return seen.cardinality() >= lines;
    }

    void expect(int lines) throws IOException {
        if (seen.cardinality() != lines || seen.length() != lines) {
            throw new IOException(seen.cardinality() + " of " + lines + " lines arrived");
        }
    }
}
