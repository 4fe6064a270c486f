package dev.millrace.bulk;

import static java.nio.charset.StandardCharsets.UTF_16LE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.StandardOpenOption.APPEND;
import static java.nio.file.StandardOpenOption.CREATE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.millrace.api.page.BadDataException;
import dev.millrace.testkit.HdfsCluster;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.FileTime;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.zip.GZIPOutputStream;
import org.apache.hadoop.fs.FSDataOutputStream;
import org.apache.hadoop.fs.FileSystem;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ChangedFilesTest extends Loads {
    private Path file;

    @BeforeEach
    void makeTheFolder() throws IOException {
        file = Files.createDirectories(folder.resolve("in")).resolve("a");
    }

    private String config(String input, String parser) {
        return in(parser).replace("type: file", "type: file" + input) + out(folder + "/out/p");
    }

    private void append(String text) throws IOException {
        Files.writeString(file, text, CREATE, APPEND);
    }

    private void age() throws IOException {
        Files.setLastModifiedTime(file, FileTime.fromMillis(1_000_000));
    }

    private void useDiff(String fixture) throws IOException {
        byte[] text = getClass().getResourceAsStream("/fixtures/" + fixture).readAllBytes();
        put("diff.yml", new String(text, UTF_8).replace("FOLDER", folder.toString()));
    }

    @ParameterizedTest
    @ValueSource(strings = {"\n", "\r\n", "\r"})
    void aFileThatGrewGivesItsNewRowsWithTheirOwnLineNumbers(String end) throws IOException {
        String config = config("", ", skip_header_lines: 1");
        append((char) 0xfeff + "id,v" + end + ("1,\"a" + end + "b\"" + end).repeat(50_000));
        age();
        run(config, "c");
        append("2,b" + end);
        age();
        assertThat(run(config, "c").read()).isOne();
        append("x,c" + end);
        age();
        assertThatThrownBy(() -> run(config, "c")).hasMessageStartingWith(file + ":100003:");
    }

    @ParameterizedTest
    @ValueSource(strings = {"csv", "jsonl"})
    void aWriterMayBeCaughtAtAnyByte(String type) throws IOException {
        String config = config("", ", charset: UTF-16LE").replaceFirst("type: csv", "type: " + type);
        String row = type.equals("csv") ? "%d,\"é\n\"\r\n" : "{\"id\": %d,\n \"v\": \"é\\n\"}\n";
        byte[] rest = IntStream.range(1, 6)
                .mapToObj(row::formatted)
                .collect(Collectors.joining())
                .getBytes(UTF_16LE);
        Files.writeString(file, (char) 0xfeff + row.formatted(0), UTF_16LE);
        run(config, "c");
        Random random = new Random(1);
        for (int at = 0, count; at < rest.length; at += count) {
            count = Math.min(rest.length - at, 1 + random.nextInt(type.equals("csv") ? 9 : 30));
            try (OutputStream out = Files.newOutputStream(file, APPEND)) {
                out.write(rest, at, count);
            }
            run(config, "c");
        }
        assertThat(String.join("", output().texts()))
                .isEqualTo(
                        IntStream.range(0, 6).mapToObj(id -> id + ",\"é\n\"\n").collect(Collectors.joining()));
    }

    @Test
    void aLastLineWithoutAnEndIsLoadedOnceTheFileIsQuiet() throws IOException {
        append("1,a\n");
        run(files(), "c");
        append("2,b");
        assertThat(run(files(), "c").read()).isZero();
        assertThat(notes).anyMatch(note -> note.contains("left for a later run"));
        age();
        assertThat(run(files(), "c").read()).isOne();
        append("\n3,c");
        age();
        run(files(), "c");
        assertThat(output().finishedLines()).containsExactly("1,a", "2,b", "3,c");
    }

    @Test
    void aLineThatWasLoadedTooEarlyStopsTheRun() throws IOException {
        append("1,a\n2,b");
        age();
        run(files(), "c");
        append("c\n3,d\n");
        assertThatThrownBy(() -> run(files(), "c")).hasMessageContaining("line 2 was loaded before it was complete");
        run(config(", on_changed_file: resume", ""), "c");
        assertThat(output().finishedLines()).containsExactly("1,a", "2,b", "2,bc", "3,d");
    }

    @Test
    void appendedGzipMembersAreNewRows() throws IOException {
        for (String row : List.of("1,a\n", "2,b\n", "3,c\n")) {
            try (OutputStream out = new GZIPOutputStream(Files.newOutputStream(file, CREATE, APPEND))) {
                out.write(row.getBytes(UTF_8));
            }
            run(config(", decoders: [{type: gzip}]", ""), "c");
        }
        assertThat(output().finishedLines()).containsExactly("1,a", "2,b", "3,c");
    }

    @ParameterizedTest
    @CsvSource({"'1,x|2,b|', reload, 2", "'1,a|', reload, 1", "'1,x|2,b|3,c|', skip, 0", "'1,x|2,b|3,c|', resume, 1"})
    void anyOtherChangeStopsTheRunUntilTheConfigDecides(String text, String choice, int rows) throws IOException {
        append("1,a\n2,b\n");
        age();
        run(files(), "c");
        put("in/a", text.replace('|', '\n'));
        age();
        assertThatThrownBy(() -> run(files(), "c"))
                .isInstanceOf(BadDataException.class)
                .hasMessageContainingAll(file + " has changed", "on_changed_file");
        assertThat(run(config(", on_changed_file: " + choice, ""), "c").read()).isEqualTo(rows);
        append("4,d\n");
        assertThat(run(files(), "c").read()).isOne();
    }

    @Test
    void aTouchedOrCopiedFileIsUnchanged() throws IOException {
        append("1,a\n");
        run(files(), "c");
        age();
        assertThat(run(files(), "c").read()).isZero();
        Files.move(Files.copy(file, folder.resolve("copy")), file, StandardCopyOption.REPLACE_EXISTING);
        assertThat(run(files(), "c").read()).isZero();
    }

    @Test
    void aFormatThatCannotBeContinuedStopsTheRun() throws IOException {
        put("rows/a", "1,a\n");
        run(
                in("").replace("/in/", "/rows/") + "out: {type: file, path_prefix: " + folder
                        + "/in/t, file_ext: avro, formatter: {type: avro}}",
                "");
        String config = "in: {type: file, path_prefix: " + folder + "/in/, parser: {type: avro, columns: "
                + "[{name: id, type: long}]}}\n" + out(folder + "/out/p");
        run(config, "c");
        Files.writeString(folder.resolve("in/t000.00.avro"), "more", APPEND);
        assertThatThrownBy(() -> run(config, "c")).hasMessageContaining("cannot be continued");
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void theFilesOfAnOlderDiffAreWatchedFromTheFirstRunOn(boolean ofEmbulk) throws IOException {
        append("1,a\n");
        if (ofEmbulk) {
            put("diff.yml", "in: {last_path: " + file + "}\nout: {}\n");
        } else {
            useDiff("diff-1.yml");
        }
        assertThat(run(files(), "c").read()).isZero();
        append("2,b\n");
        run(files(), "c");
        assertThat(output().finishedLines()).containsExactly("2,b");
    }

    @Test
    void growthThatNoChecksumProvesNeedsTheUsersWord() throws IOException {
        useDiff("diff-1.yml");
        append("1,a\n2,b\n");
        assertThatThrownBy(() -> run(files(), "c")).hasMessageContainingAll("no checksum", "resume");
        run(config(", on_changed_file: resume", ""), "c");
        assertThat(output().finishedLines()).containsExactly("2,b");
    }

    @Test
    void version2OfTheListOpens() throws IOException {
        useDiff("diff-2.yml");
        append("1,a\n2,bc\n");
        run(files(), "c");
        assertThat(output().finishedLines()).containsExactly("2,bc");
    }

    @Test
    void aFileThatIsOpenOnHdfsIsFollowed() throws IOException {
        HdfsCluster cluster = HdfsCluster.shared();
        FileSystem hdfs = cluster.fileSystem();
        String config = files().replace(folder + "/in/", cluster.root() + folder + "/in/");
        assertThatThrownBy(() -> run(config, "c")).hasMessageContaining("does not exist");
        org.apache.hadoop.fs.Path path = new org.apache.hadoop.fs.Path(file.toString());
        try (FSDataOutputStream out = hdfs.create(path)) {
            for (String text : List.of("1,a\n2,", "b\n3", ",c\n")) {
                out.writeBytes(text);
                out.hflush();
                assertThat(run(config, "c").read()).isOne();
            }
        }
        assertThat(run(config, "c").read()).isZero();
        assertThat(output().finishedLines()).containsExactly("1,a", "2,b", "3,c");
        try (FSDataOutputStream out = hdfs.create(path)) {
            out.writeBytes("7,a\n8,b\n9,c\n");
        }
        assertThatThrownBy(() -> run(config, "c")).hasMessageContaining("has changed");
    }
}
