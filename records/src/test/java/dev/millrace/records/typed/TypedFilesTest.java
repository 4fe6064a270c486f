package dev.millrace.records.typed;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.millrace.api.load.GuessResult;
import dev.millrace.api.load.Parser;
import dev.millrace.api.page.BadDataException;
import dev.millrace.api.page.ColumnType;
import dev.millrace.api.page.Field;
import dev.millrace.api.page.LogicalType;
import dev.millrace.api.page.Schema;
import dev.millrace.records.Rows;
import dev.millrace.records.config.YamlWriter;
import dev.millrace.records.guess.Guess;
import dev.millrace.records.guess.Sample;
import dev.millrace.testkit.DuckDb;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.SequenceInputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.apache.avro.file.DataFileWriter;
import org.apache.avro.generic.GenericDatumReader;
import org.apache.avro.generic.GenericDatumWriter;
import org.apache.avro.io.DecoderFactory;
import org.apache.parquet.conf.PlainParquetConfiguration;
import org.apache.parquet.example.data.simple.SimpleGroup;
import org.apache.parquet.hadoop.example.ExampleParquetWriter;
import org.apache.parquet.io.LocalOutputFile;
import org.apache.parquet.io.api.Binary;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.MessageTypeParser;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class TypedFilesTest {
    private static final Schema SCHEMA = new Schema(Stream.of(ColumnType.values())
            .map(type -> new Field("a_" + type, type))
            .toList());

    @TempDir
    Path folder;

    private static List<List<Object>> rows(long seed) {
        Random random = new Random(seed);
        return Stream.<List<Object>>generate(() -> Stream.<Object>of(
                                random.nextBoolean(),
                                random.nextLong(),
                                Double.longBitsToDouble(random.nextLong()),
                                "é\n\0".repeat(random.nextInt(4)),
                                Instant.ofEpochSecond(random.nextInt() * 20L, random.nextInt(1_000_000) * 1000L),
                                "{\"n\":[" + random.nextInt() + "]}")
                        .map(value -> random.nextInt(5) == 0 ? null : value)
                        .toList())
                .limit(1 + random.nextInt(6000))
                .toList();
    }

    private static Rows guessAndParse(byte[] file) throws IOException {
        GuessResult guess = Guess.of(
                Rows.options("{}"),
                List.of(new Sample.File("in", () -> new ByteArrayInputStream(file))),
                1 << 20,
                List.of());
        return Rows.parse(Rows.options(YamlWriter.write(guess.options())).section(Guess.PARSER), file);
    }

    @Property(tries = 24, seed = "1159")
    void everyValueComesBack(@ForAll long seed) throws IOException {
        List<String> formats = List.of(
                "parquet, codec: none",
                "parquet",
                "parquet, codec: gzip",
                "parquet, codec: zstd",
                "parquet, codec: lz4",
                "avro",
                "avro, codec: deflate",
                "avro, codec: zstd");
        Rows back = guessAndParse(
                Rows.of(SCHEMA, rows(seed)).format("{type: " + formats.get(Math.floorMod(seed, formats.size())) + "}"));
        assertThat(back.names()).isEqualTo(SCHEMA.names());
        assertThat(back.values()).isEqualTo(rows(seed));
    }

    @ParameterizedTest
    @ValueSource(strings = {"none", "snappy", "gzip", "zstd", "lz4"})
    void duckDbReadsTheTypesAndTheValues(String codec) throws Exception {
        Path file = Files.write(
                folder.resolve("out.parquet"),
                Rows.of(
                                SCHEMA,
                                List.of(
                                        List.of(
                                                true,
                                                7L,
                                                1.5,
                                                "둘",
                                                Instant.parse("1969-12-31T23:59:59.123456Z"),
                                                "{\"a\":4}"),
                                        Collections.nCopies(6, null)))
                        .format("{type: parquet, codec: " + codec + "}"));
        assertThat(DuckDb.query("select column_type from (describe from '" + file + "')"))
                .containsExactly("BOOLEAN", "BIGINT", "DOUBLE", "VARCHAR", "TIMESTAMP WITH TIME ZONE", "JSON");
        assertThat(DuckDb.query("select columns(*)::varchar from '" + file + "'"))
                .containsExactly(
                        "true|7|1.5|둘|1969-12-31 23:59:59.123456+00|{\"a\":4}", "null|null|null|null|null|null");
    }

    @Test
    void duckDbsOtherTypesKeepTheirMeaning() throws Exception {
        Path file = folder.resolve("in.parquet");
        DuckDb.query("""
        copy (select 12.30::decimal(9,2), -1234567890123456789012.5::decimal(30,1), date '2024-03-05', time '07:08:09',
          timestamp '2024-03-05 07:08:09.5', 0.1::float, 4000000000::uinteger, 18446744073709551615::ubigint,
          '00000000-0000-0000-0000-0000000000ff'::uuid, [1, null], {'a': {'b': ['x']}}, map {'k': 1.5}) to
        """ + "'" + file + "'");
        assertThat(guessAndParse(Files.readAllBytes(file)).texts())
                .containsExactly(
                        "12.3|-1234567890123456789012.5|2024-03-05T00:00:00Z|07:08:09|2024-03-05T07:08:09.500Z|0.1|4000000000|18446744073709551615|00000000-0000-0000-0000-0000000000ff|[1,null]|{\"a\":{\"b\":[\"x\"]}}|{\"k\":1.5}");
    }

    @Test
    void halfFloatsAreNumbers() throws Exception {
        MessageType type =
                MessageTypeParser.parseMessageType("message m { required fixed_len_byte_array(2) h (FLOAT16); }");
        Path file = folder.resolve("half.parquet");
        try (var writer = ExampleParquetWriter.builder(new LocalOutputFile(file))
                .withConf(new PlainParquetConfiguration())
                .withType(type)
                .build()) {
            for (int bits : new int[] {0x3c00, 0xc100, 0x7bff, 0x0001, 0x8000, 0xfc00, 0x7e00}) {
                writer.write(new SimpleGroup(type).append("h", Binary.fromConstantByteArray(new byte[] {
                    (byte) bits, (byte) (bits >> 8)
                })));
            }
        }
        assertThat(guessAndParse(Files.readAllBytes(file)).values())
                .map(row -> row.get(0))
                .containsExactly(1.0, -2.5, 65504.0, 0x1p-24, -0.0, Double.NEGATIVE_INFINITY, Double.NaN);
    }

    @ParameterizedTest
    @ValueSource(strings = {"parquet", "avro"})
    void aDateKeepsItsDay(String type) throws Exception {
        Field day = new Field("d", ColumnType.TIMESTAMP)
                .withLogicalType(new LogicalType.Date(java.time.ZoneId.of("Asia/Tokyo")));
        byte[] file = Rows.of(new Schema(List.of(day)), List.of(List.of(Instant.parse("2026-03-13T15:00:00Z"))))
                .format("{type: " + type + "}");
        assertThat(guessAndParse(file).texts()).containsExactly("2026-03-14T00:00:00Z");
    }

    @Test
    void avrosOtherTypesKeepTheirMeaning() throws Exception {
        var schema = new org.apache.avro.Schema.Parser().parse("""
        {"type": "record", "name": "R", "fields": [
          {"name": "day", "type": {"type": "int", "logicalType": "date"}},
          {"name": "at", "type": {"type": "long", "logicalType": "timestamp-millis"}},
          {"name": "price", "type": {"type": "bytes", "logicalType": "decimal", "precision": 4, "scale": 2}},
          {"name": "kind", "type": {"type": "enum", "name": "Kind", "symbols": ["A"]}},
          {"name": "tags", "type": {"type": "map", "values": {"type": "array", "items": "float"}}}]}
        """);
        ByteArrayOutputStream file = new ByteArrayOutputStream();
        try (var writer = new DataFileWriter<>(new GenericDatumWriter<>(schema)).create(schema, file)) {
            writer.append(
                    new GenericDatumReader<>(schema)
                            .read(
                                    null,
                                    DecoderFactory.get()
                                            .jsonDecoder(
                                                    schema,
                                                    "{\"day\": 1, \"at\": -1, \"price\": \"d\", \"kind\": \"A\", \"tags\": {\"k\": [0.1]}}")));
        }
        assertThat(guessAndParse(file.toByteArray()).texts())
                .containsExactly("1970-01-02T00:00:00Z|1969-12-31T23:59:59.999Z|1.0|A|{\"k\":[0.1]}");
    }

    @ParameterizedTest
    @ValueSource(strings = {"parquet", "avro"})
    void aCutFileAndAMissingColumnAreErrors(String type) throws Exception {
        byte[] file = Rows.of(SCHEMA, rows(1)).format("{type: " + type + "}");
        assertThatThrownBy(() -> guessAndParse(Arrays.copyOf(file, file.length - 40)))
                .isInstanceOf(IOException.class)
                .hasMessageStartingWith("in ");
        assertThatThrownBy(() ->
                        Rows.parse(Rows.options("{type: " + type + ", columns: [{name: a_lang, type: long}]}"), file))
                .hasMessageContainingAll("no column named a_lang", "a_long");
    }

    @Test
    void anAvroFileThatEndsAnywhereButAfterABlockIsAnError() throws IOException {
        byte[] file = Rows.of(SCHEMA, rows(1).subList(0, 3)).format("{type: avro}");
        var parser = Rows.options("{type: avro, columns: [{name: a_long, type: long}]}");
        List<Integer> accepted = new ArrayList<>();
        for (int length = 0; length <= file.length; length++) {
            try {
                accepted.add(
                        Rows.parse(parser, Arrays.copyOf(file, length)).values().size());
            } catch (BadDataException e) {
                assertThat(e).hasMessageStartingWith("in ");
            }
        }
        assertThat(accepted).as("the header alone, and the whole file").containsExactly(0, 3);
    }

    @Test
    void aFailedReadOfAnAvroFileIsNotBlamedOnItsData() throws IOException {
        byte[] file = Rows.of(SCHEMA, rows(1)).format("{type: avro}");
        Parser parser = Rows.options("{type: avro, columns: [{name: a_long, type: long}]}")
                .create(Parser.class);
        IOException failure = new IOException("the disk failed");
        for (int length : new int[] {10, file.length / 2}) {
            InputStream in = new SequenceInputStream(new ByteArrayInputStream(file, 0, length), new InputStream() {
                @Override
                public int read() throws IOException {
                    throw failure;
                }

                @Override
                public int read(byte[] into, int from, int count) throws IOException {
                    throw failure;
                }
            });
            assertThatThrownBy(() -> parser.read(in, "in", piece -> {})).isSameAs(failure);
        }
    }

    @Test
    void namesThatAReaderWouldTripOverAreRefused() {
        Schema twins = new Schema(List.of(new Field("a b", ColumnType.LONG), new Field("A B", ColumnType.LONG)));
        assertThatThrownBy(() -> Rows.of(twins, List.of()).format("{type: parquet}"))
                .hasMessageContaining("two columns are named A B");
        assertThatThrownBy(() -> Rows.of(new Schema(twins.fields().subList(0, 1)), List.of())
                        .format("{type: avro}"))
                .hasMessageContaining("cannot name a column \"a b\"");
    }
}
