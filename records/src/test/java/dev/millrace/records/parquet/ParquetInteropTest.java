package dev.millrace.records.parquet;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.fail;

import dev.millrace.api.page.BadDataException;
import dev.millrace.api.page.ColumnType;
import dev.millrace.api.page.Field;
import dev.millrace.api.page.Schema;
import dev.millrace.records.Rows;
import dev.millrace.records.text.Utf8;
import dev.millrace.testkit.DuckDb;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.apache.parquet.ParquetReadOptions;
import org.apache.parquet.column.ParquetProperties.WriterVersion;
import org.apache.parquet.column.page.PageReadStore;
import org.apache.parquet.conf.PlainParquetConfiguration;
import org.apache.parquet.example.data.Group;
import org.apache.parquet.example.data.simple.SimpleGroup;
import org.apache.parquet.example.data.simple.convert.GroupRecordConverter;
import org.apache.parquet.hadoop.ParquetFileReader;
import org.apache.parquet.hadoop.ParquetFileWriter;
import org.apache.parquet.hadoop.example.ExampleParquetWriter;
import org.apache.parquet.hadoop.metadata.ColumnChunkMetaData;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;
import org.apache.parquet.internal.column.columnindex.ColumnIndex;
import org.apache.parquet.internal.column.columnindex.OffsetIndex;
import org.apache.parquet.io.ColumnIOFactory;
import org.apache.parquet.io.LocalInputFile;
import org.apache.parquet.io.LocalOutputFile;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.MessageTypeParser;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Checks our Parquet against parquet-java and DuckDB, in both directions. */
class ParquetInteropTest {
    private static final Schema SCHEMA = new Schema(List.of(
            new Field("n", ColumnType.LONG),
            new Field("d", ColumnType.DOUBLE),
            new Field("s", ColumnType.STRING),
            new Field("b", ColumnType.BOOLEAN)));

    @TempDir
    Path folder;

    /** The number of distinct values and the share of nulls change half way, so dictionaries and levels change their form. */
    private static List<List<Object>> rows(long seed) {
        Random random = new Random(seed);
        int size = 1 + random.nextInt(random.nextBoolean() ? 100 : 70_000);
        int[] kinds =
                random.ints(2, 0, 7).map(power -> (int) Math.pow(10, power)).toArray();
        int[] nulls = random.ints(2, 0, 4)
                .map(kind -> new int[] {0, 1, 50, 100}[kind])
                .toArray();
        String prefix = List.of("", "配達".repeat(11), "\u007f".repeat(60), "x".repeat(70))
                .get(random.nextInt(4));
        return IntStream.range(0, size)
                .mapToObj(row -> {
                    int half = row * 2 / size;
                    long value = (long) random.nextInt(kinds[half]) - kinds[half] / 2;
                    return Stream.<Object>of(value, value / 4.0, prefix + value, value % 2 == 0)
                            .map(each -> random.nextInt(100) < nulls[half] ? null : each)
                            .toList();
                })
                .toList();
    }

    private static Path temporary(byte[] bytes) throws IOException {
        return Files.write(Files.createTempFile("interop-", ".parquet"), bytes);
    }

    private static ParquetFileReader open(Path file) throws IOException {
        return ParquetFileReader.open(
                new LocalInputFile(file),
                ParquetReadOptions.builder(new PlainParquetConfiguration())
                        .usePageChecksumVerification()
                        .build());
    }

    private static List<List<Object>> readWithLibrary(ParquetFileReader reader) throws IOException {
        MessageType type = reader.getFileMetaData().getSchema();
        List<List<Object>> rows = new ArrayList<>();
        for (PageReadStore pages; (pages = reader.readNextRowGroup()) != null; ) {
            var records =
                    new ColumnIOFactory().getColumnIO(type).getRecordReader(pages, new GroupRecordConverter(type));
            for (long left = pages.getRowCount(); left > 0; left--) {
                Group row = records.read();
                rows.add(IntStream.range(0, 4)
                        .mapToObj(column -> row.getFieldRepetitionCount(column) == 0
                                ? null
                                : switch (column) {
                                    case 0 -> (Object) row.getLong(0, 0);
                                    case 1 -> (Object) row.getDouble(1, 0);
                                    case 2 -> row.getString(2, 0);
                                    default -> (Object) row.getBoolean(3, 0);
                                })
                        .toList());
            }
        }
        return rows;
    }

    @Property(tries = 25, seed = "1607")
    void parquetJavaReadsOurValuesAndFindsThemWithinOurBounds(@ForAll long seed) throws IOException {
        List<List<Object>> rows = rows(seed);
        String codec = List.of("none", "snappy", "gzip", "zstd", "lz4").get(Math.floorMod(seed, 5));
        Path file = temporary(Rows.of(SCHEMA, rows).format("{type: parquet, codec: " + codec + "}"));
        try (ParquetFileReader reader = open(file)) {
            assertThat(readWithLibrary(reader).equals(rows)).isTrue();
            List<ColumnChunkMetaData> chunks = reader.getRowGroups().get(0).getColumns();
            for (int column = 0; column < chunks.size(); column++) {
                int index = column;
                checkIndexes(
                        reader,
                        chunks.get(column),
                        rows.stream().map(row -> row.get(index)).toList());
            }
        } finally {
            Files.delete(file);
        }
    }

    private static void checkIndexes(ParquetFileReader reader, ColumnChunkMetaData chunk, List<Object> values)
            throws IOException {
        ColumnIndex bounds = reader.readColumnIndex(chunk);
        OffsetIndex pages = reader.readOffsetIndex(chunk);
        assertThat(chunk.getStatistics().getNumNulls())
                .isEqualTo(values.stream().filter(Objects::isNull).count());
        assertThat(pages.getOffset(0)).isEqualTo(chunk.getFirstDataPageOffset());
        if (values.stream()
                        .anyMatch(value ->
                                value instanceof String text && text.startsWith("\u007f") && text.length() > 64)
                && bounds == null) {
            return;
        }
        assertThat(isWithin(
                        values,
                        chunk.getStatistics().getMinBytes(),
                        chunk.getStatistics().getMaxBytes()))
                .isTrue();
        for (int page = 0; page < pages.getPageCount(); page++) {
            List<Object> own = values.subList(
                    (int) pages.getFirstRowIndex(page), (int) pages.getLastRowIndex(page, values.size()) + 1);
            assertThat(bounds.getNullCounts().get(page))
                    .isEqualTo(own.stream().filter(Objects::isNull).count());
            assertThat(bounds.getNullPages().get(page)).isEqualTo(own.stream().allMatch(Objects::isNull));
            assertThat(isWithin(
                            own,
                            bytes(bounds.getMinValues().get(page)),
                            bytes(bounds.getMaxValues().get(page))))
                    .isTrue();
        }
    }

    private static byte[] bytes(ByteBuffer buffer) {
        byte[] bytes = new byte[buffer.remaining()];
        buffer.duplicate().get(bytes);
        return bytes;
    }

    private static boolean isWithin(List<Object> values, byte[] min, byte[] max) {
        return values.stream()
                .filter(Objects::nonNull)
                .allMatch(value -> compare(value, min) >= 0 && compare(value, max) <= 0);
    }

    private static int compare(Object value, byte[] bound) {
        ByteBuffer plain = ByteBuffer.wrap(bound).order(ByteOrder.LITTLE_ENDIAN);
        if (value instanceof String text) {
            return Utf8.isValid(bound, 0, bound.length)
                    ? Arrays.compareUnsigned(text.getBytes(UTF_8), bound)
                    : fail("a bound is not UTF-8");
        }
        if (value instanceof Boolean flag) {
            return Boolean.compare(flag, bound[0] != 0);
        }
        return value instanceof Long number
                ? Long.compare(number, plain.getLong())
                : Double.compare((Double) value, plain.getDouble());
    }

    @Property(tries = 30, seed = "1608")
    void weReadWhatParquetJavaWritesInEachEncoding(@ForAll long seed) throws IOException {
        Random random = new Random(seed);
        List<List<Object>> rows = rows(seed);
        MessageType type = MessageTypeParser.parseMessageType(
                "message m { optional int64 n; optional double d; optional binary s (STRING); optional boolean b; }");
        Path file = temporary(new byte[0]);
        try (var writer = ExampleParquetWriter.builder(new LocalOutputFile(file))
                .withWriteMode(ParquetFileWriter.Mode.OVERWRITE)
                .withConf(new PlainParquetConfiguration())
                .withType(type)
                .withWriterVersion(random.nextBoolean() ? WriterVersion.PARQUET_1_0 : WriterVersion.PARQUET_2_0)
                .withDictionaryEncoding(random.nextBoolean())
                .withByteStreamSplitEncoding(random.nextBoolean())
                .withRowGroupSize(1L << (15 + random.nextInt(8)))
                .withPageSize(1 << (10 + random.nextInt(10)))
                .withCompressionCodec(
                        CompressionCodecName.valueOf(List.of("UNCOMPRESSED", "SNAPPY", "GZIP", "ZSTD", "LZ4", "LZ4_RAW")
                                .get(random.nextInt(6))))
                .build()) {
            for (List<Object> row : rows) {
                Group group = new SimpleGroup(type);
                Optional.ofNullable((Long) row.get(0)).ifPresent(value -> group.add(0, value));
                Optional.ofNullable((Double) row.get(1)).ifPresent(value -> group.add(1, value));
                Optional.ofNullable((String) row.get(2)).ifPresent(value -> group.add(2, value));
                Optional.ofNullable((Boolean) row.get(3)).ifPresent(value -> group.add(3, value));
                writer.write(group);
            }
        }
        byte[] bytes = Files.readAllBytes(file);
        Files.delete(file);

        assertThat(Rows.parse(Rows.options("{type: parquet}"), bytes).values().equals(rows))
                .isTrue();
    }

    @ParameterizedTest
    @ValueSource(strings = {"v1", "v2"})
    void nestedColumnsComeBackToDuckDbUnchanged(String version) throws Exception {
        Path in = folder.resolve("in.parquet");
        DuckDb.query("""
                copy (select i, (i - 15000)::decimal(30,3) as wide,
                  case when i % 7 > 0 then [case when j % 3 > 0 then {'k': j, 'l': range(j % 3), 'at': to_timestamp(j)} end for j in range(i % 5)] end as items,
                  case when i % 11 > 0 then map {i: ['\\xff'::blob, null], -1 - i: null} end as by_key
                from range(30000) t(i)) to""" + " '" + in + "' (row_group_size 25000, parquet_version " + version + ")");
        Path out = Files.write(
                folder.resolve("out.parquet"),
                Rows.parse(Rows.options("{type: parquet}"), Files.readAllBytes(in))
                        .format("{type: parquet}"));

        assertThat(DuckDb.query("describe from '" + out + "'")).isEqualTo(DuckDb.query("describe from '" + in + "'"));
        assertThat(DuckDb.query("select count(*) from (from '" + in + "' intersect from '" + out + "')"))
                .containsExactly("30000");
        assertThat(DuckDb.query("select count(*) from '" + out + "' where wide between -2 and 2"))
                .containsExactly("5");
    }

    @Test
    void theListsOfOlderWritersAreRead() throws IOException {
        MessageType type = MessageTypeParser.parseMessageType("""
                message m {
                  repeated int32 bare;
                  optional group two (LIST) { repeated binary array (UTF8); }
                  optional group tuples (LIST) { repeated group tuples_tuple { required int32 x; } }
                }""");
        Group row = new SimpleGroup(type).append("bare", 1).append("bare", 2);
        row.addGroup("two").append("array", "a");
        row.addGroup("tuples").addGroup(0).append("x", 3);
        Path file = folder.resolve("old.parquet");
        try (var writer = ExampleParquetWriter.builder(new LocalOutputFile(file))
                .withConf(new PlainParquetConfiguration())
                .withType(type)
                .build()) {
            writer.write(row);
            writer.write(new SimpleGroup(type));
        }

        assertThat(Rows.parse(Rows.options("{type: parquet}"), Files.readAllBytes(file))
                        .texts())
                .containsExactly("[1,2]|[\"a\"]|[{\"x\":3}]", "[]|null|null");
    }

    @Test
    void aChunkWithNaNHasNoBoundsThatWouldHideIt() throws Exception {
        Path file = Files.write(
                folder.resolve("out.parquet"),
                Rows.parse("{type: csv, columns: [{name: d, type: double}]}", "1\nNaN\n2")
                        .format("{type: parquet}"));

        assertThat(DuckDb.query("select stats_max_value from parquet_metadata('" + file + "')"))
                .containsExactly("null");
    }

    @Test
    void aChangedBitFailsItsPagesChecksum() throws IOException {
        byte[] file = Rows.parse("{type: csv, columns: [{name: s, type: string}]}", "needle")
                .format("{type: parquet, codec: none}");
        file[new String(file, ISO_8859_1).indexOf("needle")] ^= 1;

        assertThatThrownBy(() -> Rows.parse(Rows.options("{type: parquet}"), file))
                .isInstanceOf(BadDataException.class)
                .hasRootCauseMessage("a page does not match its checksum");
    }
}
