package dev.millrace.bulk;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;

import dev.millrace.api.config.ComponentType;
import dev.millrace.api.load.Parser;
import dev.millrace.api.page.PageConsumer;
import dev.millrace.api.page.Schema;
import dev.millrace.records.avro.AvroParser;
import dev.millrace.records.parquet.ParquetParser;
import dev.millrace.storage.LocalFiles;
import dev.millrace.testkit.HdfsCluster;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Parquet is read in place and Avro as a stream, and both keep the promises about files that change. */
class TypedInputTest extends Loads {
    private static final String ROWS = "1,a\n2,b\n";

    private interface Action {
        void run() throws IOException;
    }

    private volatile Action whileParsing = () -> {};

    @BeforeEach
    void watchTheParsers() throws IOException {
        put("in/a", ROWS);
        for (ComponentType<Parser> type : List.of(ParquetParser.TYPE, AvroParser.TYPE)) {
            register(new ComponentType<>(
                    Parser.class,
                    type.names(),
                    type.about(),
                    type.settings(),
                    settings -> watched(type.factory().apply(settings))));
        }
    }

    private Parser watched(Parser real) {
        return new Parser() {
            @Override
            public Schema schema() {
                return real.schema();
            }

            @Override
            public boolean needsSeek() {
                return real.needsSeek();
            }

            @Override
            public void read(InputStream in, String name, PageConsumer consumer) throws IOException {
                real.read(in, name, pageTask -> {
                    whileParsing.run();
                    consumer.add(pageTask);
                });
            }
        };
    }

    /** Writes the rows to a typed file in a folder, and returns the config that loads them back. */
    private String convert(String to, String format, String codecs) throws IOException {
        run(
                in("") + "out: {type: file, path_prefix: '" + to + "/t', file_ext: x, formatter: {type: " + format
                        + "}, encoders: [" + codecs + "]}",
                "");
        return "in: {type: file, path_prefix: '" + to + "/t', decoders: [" + codecs + "], parser: {type: " + format
                + ", columns: [{name: id, type: long}, {name: v, type: string}]}}\n" + out(folder + "/out/p");
    }

    /** A temporary copy has no name, so only the process's descriptors show it. */
    private static List<Path> openCopies() throws IOException {
        List<Path> copies = new ArrayList<>();
        for (Path descriptor : LocalFiles.list(Path.of("/proc/self/fd"))) {
            try {
                copies.add(Files.readSymbolicLink(descriptor));
            } catch (NoSuchFileException ignored) {
                // It has been closed since the listing.
            }
        }
        return copies.stream()
                .filter(file -> file.toString().matches(".*/millrace-\\d+\\.tmp.*"))
                .toList();
    }

    @EnabledOnOs(OS.LINUX)
    @ParameterizedTest
    @CsvSource({
        "true, parquet, '', '', 0",
        "true, parquet, '', c, 0",
        "false, parquet, '', '', 0",
        "false, parquet, '', c, 0",
        "true, parquet, {type: gzip}, c, 1",
        "true, avro, '', c, 0",
        "false, avro, {type: gzip}, '', 0"
    })
    void onlyParquetThatCannotSeekIsCopied(boolean onHdfs, String format, String codecs, String flags, int copies)
            throws IOException {
        String config = convert(onHdfs ? HdfsCluster.shared().newFolder().uri() : folder + "/typed", format, codecs);
        List<Integer> seen = new ArrayList<>();
        whileParsing = () -> seen.add(openCopies().size());
        run(config, flags);

        assertThat(seen).containsExactly(copies);
        assertThat(openCopies()).isEmpty();
        assertThat(output().texts()).containsExactly(ROWS);
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "c"})
    void aFileThatIsWrittenDuringTheReadFailsTheRun(String flags) throws IOException {
        String config = convert(folder + "/typed", "parquet", "");
        whileParsing = () -> Files.writeString(folder.resolve("typed/t000.00.x"), "more", StandardOpenOption.APPEND);

        assertThatIOException().isThrownBy(() -> run(config, flags)).withMessageContaining("replaced during the run");
        assertThat(output().names()).isEmpty();
    }

    @Test
    void aFileThatIsReplacedOnHdfsDuringTheReadFailsTheRun() throws IOException {
        var typed = HdfsCluster.shared().newFolder();
        String config = convert(typed.uri(), "parquet", "");
        whileParsing = () -> typed.fileSystem().create(typed.path("t000.00.x")).close();

        assertThatIOException().isThrownBy(() -> run(config, "")).withMessageContaining("replaced during the run");
        assertThat(output().names()).isEmpty();
    }

    @Test
    void theDiffHoldsTheChecksumOfTheBytesThatWereParsed() throws IOException {
        String config = convert(folder + "/typed", "parquet", "");
        Path file = folder.resolve("typed/t000.00.x");
        byte[] bytes = Files.readAllBytes(file);
        whileParsing = () -> Files.move(
                Files.write(folder.resolve("other"), new byte[bytes.length]), file, StandardCopyOption.ATOMIC_MOVE);
        run(config, "c");
        assertThatIOException().isThrownBy(() -> run(config, "c")).withMessageContaining("the loaded bytes differ");

        Files.write(file, bytes);
        run(config, "c");
        assertThat(output().texts()).containsExactly(ROWS);
    }
}
