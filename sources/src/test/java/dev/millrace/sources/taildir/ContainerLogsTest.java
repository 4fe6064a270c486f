package dev.millrace.sources.taildir;

import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import dev.millrace.testkit.Components;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.stream.Stream;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ContainerLogsTest extends TailedFolder {
    private static final String ID = "0123456789abcdef".repeat(4);
    private static final String TIME = "2026-03-05T07:08:09.123456789Z";

    private Path link;
    private int rotations;

    @BeforeEach
    void layOutAsTheKubeletDoes() throws IOException {
        log = Files.createDirectories(root.resolve("pods/shop_web-7d9_5f2c-11ee/side-car"))
                .resolve("0.log");
        link = Files.createDirectory(root.resolve("containers")).resolve("web-7d9_shop_side-car-" + ID + ".log");
        Files.createSymbolicLink(link, Files.createFile(log));
    }

    private void tailLinks(String... settings) throws IOException {
        // The position file must not list as delivered what a crash then takes from the channel.
        harness.stallDelivery();
        tail(link.resolveSibling(".*[.]log"), Components.with(List.of("format=container"), settings));
        scan(1);
    }

    /** Writes records that are given as, for example, {@code out P text}. */
    private void cri(String... records) throws IOException {
        write(log, Stream.of(records).map(record -> TIME + " std" + record).toList());
    }

    private static String docker(String stream, String escapedLog) {
        return "{\"log\":\"" + escapedLog + "\",\"stream\":\"" + stream + "\",\"time\":\"" + TIME + "\"}";
    }

    private Path rotate() throws IOException {
        Path rotated = Files.move(log, beside("0.log.20260305-%06d".formatted(++rotations)));
        Files.createFile(log);
        return rotated;
    }

    private List<String> header(String name) {
        return harness.headers().stream()
                .map(headers -> headers.getOrDefault(name, ""))
                .toList();
    }

    @Test
    void interleavedPartsAreJoinedAndTheLinkNamesThePod() throws IOException {
        cri("out P a ", "err P x", "out F  b\r", "err F y", "out F", "out F:more c");
        tailLinks();
        assertThat(everything()).containsExactly("a  b", "xy", "", "c");
        assertThat(header("stream")).containsExactly("stdout", "stderr", "stdout", "stdout");
        assertThat(harness.headers().get(0))
                .isEqualTo(Map.of(
                        "pod",
                        "web-7d9",
                        "namespace",
                        "shop",
                        "container",
                        "side-car",
                        "containerId",
                        ID,
                        "stream",
                        "stdout",
                        "time",
                        TIME,
                        "timestamp",
                        "1772694489123"));
    }

    @Test
    void thePodsFolderNamesThePodToo() throws IOException {
        write(log, List.of("2026-03-05T16:08:09.1+09:00 stdout F a", "2026-03-05T16:08:09Z stdout F b"));
        tail(root.resolve("pods/.*[.]log"), "format=container", "recursive=true");
        harness.read(2);
        assertThat(harness.headers().get(0))
                .containsAllEntriesOf(Map.of("pod", "web-7d9", "namespace", "shop", "container", "side-car"));
        assertThat(header("timestamp")).containsExactly("1772694489100", "1772726889000");
    }

    @Test
    void dockersSplitLinesAreJoinedAcrossItsRotation() throws IOException {
        log = beside(ID + "-json.log");
        String part = "x".repeat(16 << 10);
        write(
                log,
                List.of(
                        docker("stdout", part),
                        docker("stderr", "\\u003c\\\"é\\r\\n").replace("}", ",\"attrs\":{\"tag\":\"t\"}}")));
        tail(log, "format=container");
        scan(2);
        Files.move(log, beside(ID + "-json.log.1"));
        write(log, List.of(docker("stdout", part), docker("stdout", "\\n")));
        assertThat(everything()).containsExactly(part + part, "<\"é");
        assertThat(harness.headers().get(1)).containsEntry("containerId", ID).containsEntry("attrs.tag", "t");
    }

    @Test
    void malformedLinesAreSentAsTheyAreAndBreakNoLine() throws IOException {
        List<String> malformed = List.of(
                "",
                "plain",
                TIME + " stdout",
                TIME + " stdout X a",
                TIME + " stdin F a",
                "2026-13-05T07:08:09Z stdout F a",
                "{\"log\":\"cut",
                "{\"log\":1}",
                "{}",
                "{\0\0\0",
                docker("stdout", "a") + "x",
                docker("stdout", "a").replace("}", ",\"more\":1}"));
        cri("out P a");
        write(log, malformed);
        cri("out F b");
        tailLinks();
        assertThat(everything())
                .startsWith("ab")
                .endsWith(malformed.toArray(String[]::new))
                .hasSize(malformed.size() + 1);
        assertThat(header("malformed")).filteredOn("true"::equals).hasSameSizeAs(malformed);
        assertThat(harness.counter("MalformedLineCount").getCount()).isEqualTo(malformed.size());
    }

    @Test
    void aLineThatIsNeverFinishedIsSentAfterTheTimeout() throws Exception {
        cri("out P prompt", "err F a");
        tailLinks();
        scan(2);
        assertThat(harness.bodies()).isEmpty();
        assertThat(harness.reader().poll()).isFalse();
        write(log, List.of("2026-03-05T07:11:00Z stderr F b", "2026-03-05T07:11:00Z stdout P last"));
        assertThat(harness.read(3)).containsExactly("prompt", "a", "b");
        assertThat(everything()).containsExactly("prompt", "a", "b", "last");
        assertThat(header("partial")).containsExactly("true", "", "", "true");
    }

    @Test
    void eachStreamHasItsOwnStackTraces() throws IOException {
        cri("err F E 1", "out F E 2", "err P  a", "out P E", "err F t", "out F  3");
        tailLinks("multiline.start=E \\d");
        rotate();
        cri("err F  at", "out F E 4");
        assertThat(everything()).containsExactly("E 1\n at\n at", "E 2", "E 3", "E 4");
    }

    @Test
    void aLineGoesOnThroughFilesThatWereRotatedAndCompressedDuringAStop() throws Exception {
        cri("out F first", "out P a");
        tailLinks();
        harness.read(1);
        harness.close();
        run("gzip", rotate());
        cri("out P b");
        run("gzip", rotate());
        cri("out F c");
        harness.start(source).read(2);
        harness.crashKeeping(1);
        harness.start(source);
        assertThat(everything()).containsExactly("first", "abc");
        assertThat(lost("File")).isZero();
    }

    @Test
    void anArchivesLastPartWaitsForTheNextFile() throws Exception {
        tailLinks();
        cri("out F first", "out P a");
        harness.read(1);
        harness.close();
        run("gzip", rotate());
        harness.start(source);
        scan(3);
        cri("out F b", "out P never finished");
        harness.read(2);
        harness.close();
        run("gzip", rotate());
        harness.start(source);
        assertThat(everything()).containsExactly("first", "ab", "never finished");
    }

    @Test
    void theLossOfALinesFirstPartIsReported() throws Exception {
        cri("out F first", "out P a");
        tailLinks();
        Path rotated = rotate();
        cri("out F b");
        harness.read(2);
        harness.crashKeeping(1);
        Files.delete(rotated);
        harness.start(source);
        assertThat(everything()).containsExactly("first", "b");
        assertThat(lost("File")).isOne();
    }

    @Test
    void aLineOverTheLimitIsSentInParts() throws IOException {
        String part = "x".repeat(1 << 20);
        cri(Collections.nCopies(20, "out P " + part).toArray(String[]::new));
        cri("out F end");
        tailLinks();
        assertThat(harness.read(2)).map(String::length).containsExactly(15 << 20, (5 << 20) + 3);
        assertThat(header("partial")).containsExactly("true", "");
    }

    @Test
    void anUnfinishedLineHoldsBackOnlySoManyRecords() throws IOException {
        cri("out P prompt");
        write(log, Collections.nCopies(ContainerEvents.MAX_RECORDS + 9, ""));
        tailLinks();
        assertThat(harness.read(written.size())).hasSameSizeAs(written).startsWith("prompt");
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 2, 3, 4, 5, 6})
    void eachEventArrivesOnceThroughRotationsAndCrashes(int seed) throws Exception {
        Random random = new Random(seed);
        boolean isMultiline = seed % 2 == 0;
        tailLinks(isMultiline ? new String[] {"multiline.start=E"} : new String[0]);
        List<StringBuilder> events = new ArrayList<>();
        Map<String, StringBuilder> current = new HashMap<>();
        Set<String> inLine = new HashSet<>();
        for (int step = 0; step < 80; step++) {
            String stream = random.nextBoolean() ? "out" : "err";
            String text = "." + step;
            if (inLine.add(stream)) {
                if (isMultiline && current.containsKey(stream) && random.nextBoolean()) {
                    requireNonNull(current.get(stream)).append('\n');
                } else {
                    text = "E" + step;
                    events.add(new StringBuilder());
                    current.put(stream, events.get(events.size() - 1));
                }
            }
            requireNonNull(current.get(stream)).append(text);
            cri(stream + (random.nextInt(5) < 3 && inLine.remove(stream) ? " F " : " P ") + text);
            switch (random.nextInt(8)) {
                case 0 -> rotate();
                case 1, 2 -> scan(1);
                case 3 -> {
                    harness.crashKeeping(Math.max(0, harness.bodies().size() - random.nextInt(5)));
                    harness.start(source);
                }
                default -> {}
            }
        }
        scan(4);
        assertThat(everything()).isEqualTo(events.stream().map(String::valueOf).toList());
        assertThat(lost("File")).isZero();
    }

    private void startContainer(String pod) throws IOException {
        log = Files.createDirectories(root.resolve("pods/shop_" + pod + "_1/app"))
                .resolve("0.log");
        link = Files.createSymbolicLink(link.resolveSibling(pod + "_shop_app-" + ID + ".log"), Files.createFile(log));
    }

    /** Compresses the last rotated file through a temporary one with a new time, and then rotates the log. */
    private void compressAndRotate(Path last) throws IOException {
        awaitNextFileTime();
        Path temporary = Path.of(last + ".tmp");
        try (OutputStream archive = new GZIPOutputStream(Files.newOutputStream(temporary))) {
            Files.copy(last, archive);
        }
        Files.move(temporary, Path.of(last + ".gz"));
        Files.delete(last);
        rotate();
    }

    @Test
    void aContainerThatStartedAndWasRotatedDuringAStopIsReadWholeAndInOrder() throws Exception {
        tailLinks();
        harness.close();
        startContainer("new");
        cri("out F one", "out P t");
        Path first = rotate();
        cri("out F wo");
        compressAndRotate(first);
        cri("out F three");
        harness.start(source);
        assertThat(everything()).containsExactly("one", "two", "three");
    }

    @Test
    void aDeletedPodIsForgottenButOneWhoseDiskIsMissingIsNot() throws Exception {
        tailLinks();
        startContainer("job");
        cri("out F done");
        assertThat(everything()).containsExactly("done");
        harness.close();
        Files.delete(log);
        Files.delete(log.getParent());
        harness.start(source);
        everything();
        assertThat(harness.positions()).hasSize(2);
        Files.delete(link);
        everything();
        assertThat(harness.positions()).hasSize(1);
        assertThat(lost("File")).isZero();
    }
}
