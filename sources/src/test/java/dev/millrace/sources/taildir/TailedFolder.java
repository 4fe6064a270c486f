package dev.millrace.sources.taildir;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.millrace.api.source.Source;
import dev.millrace.testkit.Components;
import dev.millrace.testkit.Installed;
import dev.millrace.testkit.SourceHarness;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;

/** A log with a writer of numbered lines, the real tools to rotate it with, and a source that tails it. */
abstract class TailedFolder {
    @TempDir
    Path root;

    final SourceHarness harness = new SourceHarness();
    final List<String> written = new ArrayList<>();
    Path log;
    Source source;

    @BeforeEach
    void createFolder() throws IOException {
        log = Files.createDirectory(root.resolve("in")).resolve("app.log");
    }

    @AfterEach
    void closeHarness() throws IOException {
        harness.close();
    }

    void tail(Path pattern, String... settings) throws IOException {
        List<String> basics =
                List.of("filegroups=g", "filegroups.g=" + pattern, "positionFile=" + root.resolve("positions.json"));
        source = Components.create(Source.class, "taildir", Components.with(basics, settings));
        harness.start(source);
    }

    Path beside(String name) {
        return log.resolveSibling(name);
    }

    void write(int lines) throws IOException {
        write(log, lines);
    }

    void write(Path file, int lines) throws IOException {
        int first = written.size();
        write(
                file,
                IntStream.range(first, first + lines).mapToObj(i -> "line " + i).toList());
    }

    void write(Path file, List<String> lines) throws IOException {
        awaitNextFileTime();
        Files.write(file, lines, StandardOpenOption.CREATE, StandardOpenOption.APPEND);
        written.addAll(lines);
    }

    /** File times advance in ticks of some milliseconds, and real rotations are further apart than that. */
    void awaitNextFileTime() throws IOException {
        Path probe = root.resolve("tick");
        long before = Files.getLastModifiedTime(Files.writeString(probe, "-")).toMillis();
        for (FileTime now = FileTime.fromMillis(0); now.toMillis() <= before + 1; Thread.onSpinWait()) {
            now = Files.getLastModifiedTime(Files.writeString(probe, "-"));
        }
    }

    void run(String program, Object... arguments) throws Exception {
        List<String> command = new ArrayList<>(
                List.of(Installed.require(program, Path.of("/usr/sbin")).toString()));
        List.of(arguments).forEach(argument -> command.add(argument.toString()));
        Process process = new ProcessBuilder(command).redirectErrorStream(true).start();
        String output = new String(process.getInputStream().readAllBytes(), UTF_8);
        assertThat(process.waitFor()).as(output).isZero();
    }

    /** Plays a full channel until the source has opened the file that is the log now. */
    void holdUntilScanned() {
        Awaitility.await()
                .pollInSameThread()
                .pollDelay(Duration.ZERO)
                .pollInterval(Duration.ofMillis(5))
                .atMost(Duration.ofSeconds(30))
                .until(() -> {
                    long scans = harness.counter("ScanCount").getCount();
                    harness.reader().hold();
                    return harness.counter("ScanCount").getCount() > scans;
                });
    }

    void scan(int times) {
        long target = harness.counter("ScanCount").getCount() + times;
        harness.pollUntil(() -> harness.counter("ScanCount").getCount() >= target);
    }

    void catchUp() {
        harness.read(written.size());
    }

    /** Lets all timeouts pass, before and after a restart, so that anything that would be read wrongly is. */
    List<String> everything() throws IOException {
        for (int life = 0; life < 2; life++) {
            for (int round = 0; round < 3; round++) {
                scan(4);
                harness.clock().advance(Duration.ofMinutes(3));
            }
            harness.start(source);
        }
        scan(2);
        return harness.bodies();
    }

    void assertEachLineOnceInOrder() throws IOException {
        assertThat(runs(everything())).isEqualTo(runs(written));
        assertThat(lost("File")).isZero();
    }

    /** Abbreviates each run of consecutive lines, so that a failure is readable. */
    static List<String> runs(List<String> lines) {
        List<String> runs = new ArrayList<>();
        int first = 0;
        for (int i = 1; i <= lines.size(); i++) {
            if (i == lines.size() || !follows(lines.get(i - 1), lines.get(i))) {
                runs.add(i - first == 1 ? lines.get(first) : lines.get(first) + " to " + lines.get(i - 1));
                first = i;
            }
        }
        return runs;
    }

    private static boolean follows(String line, String next) {
        return line.startsWith("line ") && next.equals("line " + (Integer.parseInt(line.substring(5)) + 1));
    }

    long lost(String unit) {
        return harness.counter("Lost" + unit + "Count").getCount();
    }
}
