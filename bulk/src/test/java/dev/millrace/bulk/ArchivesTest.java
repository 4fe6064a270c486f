package dev.millrace.bulk;

import static dev.millrace.bulk.Archives.gzip;
import static dev.millrace.bulk.Archives.tar;
import static dev.millrace.bulk.Archives.zip;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.millrace.api.page.BadDataException;
import dev.millrace.testkit.S3Server;
import dev.millrace.testkit.Scratch;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.StandardOpenOption;
import java.util.Arrays;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import software.amazon.awssdk.core.sync.RequestBody;

class ArchivesTest extends GuessedLoads {
    private static final String FIRST = "id,v\n1,a\n2,b";
    private static final String SECOND = "v,id\nc,3\n";

    private static byte[] pack(String format, Object... members) throws IOException {
        return switch (format) {
            case "zip" -> zip(members);
            case "tar" -> tar(members);
            case "tar.gz" -> gzip(tar(members));
            case "zip.gz" -> gzip(zip(members));
            default -> zip("inner.tgz", gzip(tar(members)));
        };
    }

    @ParameterizedTest
    @ValueSource(strings = {"zip", "tar", "tar.gz", "zip.gz", "nested"})
    void eachMemberIsAFileWithItsOwnHeader(String format) throws IOException {
        put(
                "in/a",
                pack(
                        format,
                        "README.txt",
                        "About this data",
                        "./x/",
                        "",
                        "./x/._1.csv",
                        "\0\5",
                        "x/empty.csv",
                        "",
                        "./x/1.csv",
                        FIRST,
                        "x/2.csv.gz",
                        gzip(SECOND),
                        "__MACOSX/x/1.csv",
                        "\0\5",
                        "x/.DS_Store",
                        "\0",
                        "x/_old.csv",
                        FIRST));
        assertThat(load(guess(", file_name_column: file"))).containsExactly("1,a,1.csv", "2,b,1.csv", "3,c,2.csv.gz");
        assertThat(notes)
                .anyMatch(note -> note.contains("excluded: README.txt"))
                .anyMatch(note -> note.contains("!/x/_old.csv is passed over"))
                .noneMatch(note -> note.contains("MACOSX") || note.contains("DS_Store"));
    }

    @Test
    void aBadRowIsNamedByItsMember() throws IOException {
        put("in/a.zip", zip("1.csv", FIRST));
        String config = guess("");
        put("in/a.zip", zip("1.csv", FIRST, "x/2.csv", "id,v\n3,c\nfour,d\n"));
        assertThatThrownBy(() -> run(config, "")).hasMessageContaining("a.zip!/x/2.csv:3: column id");
    }

    @ParameterizedTest
    @ValueSource(strings = {"zip", "tar", "tar.gz", "nested"})
    void aCutOrDamagedArchiveNeverGivesOtherRows(String format) throws IOException {
        byte[] whole = pack(format, "1.csv", FIRST, "2.csv", SECOND);
        put("in/a", whole);
        String config = guess("");
        // A tar archive may lose the second of its two end blocks.
        int needed = format.equals("tar") ? 5 * 512 : whole.length;
        for (int length = 0; length < needed; length += format.equals("tar") ? 128 : 13) {
            put("in/a", Arrays.copyOf(whole, length));
            assertThatThrownBy(() -> run(config, ""))
                    .as("cut at " + length)
                    .isInstanceOf(BadDataException.class)
                    .hasMessageContaining("/in/a");
        }
        Random random = new Random(7);
        for (int i = 0; i < 40; i++) {
            byte[] damaged = whole.clone();
            // Only the headers of a plain tar archive have checksums.
            int at = format.equals("tar") ? 1024 + random.nextInt(512) : random.nextInt(whole.length);
            damaged[at] ^= (byte) (1 << random.nextInt(8));
            put("in/a", damaged);
            try {
                assertThat(load(config)).as("damage at " + at).containsExactly("1,a", "2,b", "3,c");
            } catch (BadDataException e) {
                assertThat(e).hasMessageContaining("/in/a");
            }
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"zip", "tar.gz"})
    void anIncrementalRunLoadsEachArchiveOnce(String format) throws IOException {
        put("in/a", pack(format, "1.csv", FIRST));
        String config = guess("");
        assertThat(run(config, "c").written()).isEqualTo(2);
        put("in/b", pack(format, "1.csv", SECOND));
        assertThat(run(config, "c").written()).isOne();
        assertThat(run(config, "c").written()).isZero();
        assertThat(output().finishedLines()).containsExactlyInAnyOrder("1,a", "2,b", "3,c");
        put("in/b", pack(format, "1.csv", SECOND, "2.csv", FIRST));
        assertThatThrownBy(() -> run(config, "c")).hasMessageContaining("has changed since it was loaded");
    }

    @Test
    void theLimitsCoverCompressedMembersAndCanBeRaised() throws IOException {
        put("in/a", zip("1.csv", FIRST));
        String config = guess("");
        put("in/a", zip("1.csv.gz", gzip("id,v\n" + ("1," + "a".repeat(4094) + "\n").repeat(17_000))));
        String discarding = config.substring(0, config.indexOf("out:")) + "out: {type: 'null'}";
        assertThatThrownBy(() -> run(discarding, "")).hasMessageContaining("raise max_expansion");
        assertThat(run(discarding.replace("type: zip", "type: zip, max_expansion: 1000000"), "")
                        .written())
                .isEqualTo(17_000);
        put("in/a", zip("1.csv", FIRST, "2.csv", FIRST));
        assertThatThrownBy(() -> run(config.replace("type: zip", "type: zip, max_members: 1"), ""))
                .hasMessageContaining("raise max_members");
    }

    @Test
    void aCutZipDoesNotPassForTheZipInsideIt() throws IOException {
        byte[] inner = zip("1.csv", FIRST);
        put("in/a", inner);
        String config = guess("");
        put("in/a", Arrays.copyOf(inner, 40));
        Files.write(folder.resolve("in/a"), inner, StandardOpenOption.APPEND);
        assertThatThrownBy(() -> run(config, "")).hasMessageContaining("not a whole zip file");
    }

    @Test
    void aTarThatWasUpdatedOrJoinedIsRefused() throws IOException {
        byte[] one = tar("1.csv", FIRST);
        put("in/a", one);
        String config = guess("");
        put("in/a", tar("1.csv", FIRST, "1.csv", FIRST));
        assertThatThrownBy(() -> run(config, "")).hasMessageContaining("1.csv more than once");
        Files.write(folder.resolve("in/a"), one);
        Files.write(folder.resolve("in/a"), one, StandardOpenOption.APPEND);
        assertThatThrownBy(() -> run(config, "")).hasMessageContaining("goes on after its end");
    }

    @Test
    void onAPipeTheFirstMemberGivesTheReferenceHeader() throws IOException {
        put("in/a", tar("1.csv", FIRST, "2.csv", SECOND, "3.log", "other"));
        String input = "in: {type: command, command: cat " + folder
                + "/in/a, decoders: [{type: tar, include: '*.csv'}], parser: {type: csv,"
                + " skip_header_lines: 1, columns: [{name: x, type: string}, {name: y, type: string}]}}\n";
        assertThat(load(input + out(folder + "/out/p"))).containsExactly("1,a", "2,b", "3,c");
    }

    @Test
    void aGuessTakesTheEndOfItsSampleOfAPipeForNoDamage() throws IOException {
        put("in/a", tar("1.csv", FIRST, "._1.csv", new byte[17 << 20]));
        assertThat(load(guessFor("type: command, command: cat " + folder + "/in/a")))
                .containsExactly("1,a", "2,b");
    }

    @Test
    void aZipOfParquetFilesIsReadFromS3ByAGlob() throws IOException {
        put("in/a", "1,a\n");
        run(
                in("") + "out: {type: file, path_prefix: " + folder
                        + "/made/p, file_ext: parquet, formatter: {type: parquet}}",
                "");
        String key = Scratch.name();
        byte[] archive = zip("shop=x/p", Files.readAllBytes(folder.resolve("made/p000.00.parquet")));
        S3Server.shared()
                .client()
                .putObject(request -> request.bucket("lake").key(key + "/day=1/a.zip"), RequestBody.fromBytes(archive));
        String input = "in: {type: file, path_prefix: 's3://lake/" + key + "/*/*.zip', decoders: [{type: zip}],"
                + " parser: {type: parquet}, partition_columns: [day, shop]}\n";
        assertThat(load(input + out(folder + "/out/p"))).containsExactly("1,a,1,x");
    }

    @Test
    void anArchiveIsNoEncoder() throws IOException {
        put("in/a", "1,a\n");
        assertThatThrownBy(() -> run(files().replace("file_ext:", "encoders: [{type: zip}], file_ext:"), ""))
                .hasMessageContaining("can only be read");
    }
}
