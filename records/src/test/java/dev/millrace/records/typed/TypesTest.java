package dev.millrace.records.typed;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.millrace.api.page.BadDataException;
import dev.millrace.records.Rows;
import dev.millrace.records.config.YamlWriter;
import dev.millrace.records.guess.Guess;
import dev.millrace.records.guess.Sample;
import dev.millrace.records.text.Numbers;
import dev.millrace.testkit.DuckDb;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.apache.avro.file.DataFileStream;
import org.apache.avro.file.DataFileWriter;
import org.apache.avro.generic.GenericDatumReader;
import org.apache.avro.generic.GenericDatumWriter;
import org.apache.avro.generic.GenericRecord;
import org.apache.avro.generic.GenericRecordBuilder;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Follows the types beyond Embulk's six through the parsers, filters and formatters. */
class TypesTest {
    private static final String COLUMNS = """
            columns: [{name: i, type: int}, {name: f, type: float}, {name: cents, type: decimal, precision: 9, scale: 2},
              {name: price, type: decimal, precision: 18, scale: 4}, {name: wide, type: decimal, precision: 38, scale: 10},
              {name: d, type: date}, {name: t, type: time}, {name: b, type: binary},
              {name: loc, type: local_timestamp, precision: 3, format: '%Y-%m-%dT%H:%M:%S.%N'},
              {name: fine, type: timestamp, precision: 9, format: '%Y-%m-%dT%H:%M:%S.%N%z'},
              {name: l, type: list, element: {type: list, element: {type: int}}},
              {name: m, type: map, value: {type: decimal, precision: 5, scale: 1}},
              {name: s, type: struct, fields: [{name: day, type: date}, {name: tags, type: list, element: {type: string}}]}]
            """;
    private static final String LINES = """
            {"i":-7,"f":0.1,"cents":12.30,"price":99999999999999.9999,"wide":-1234567890123456789012345678.0123456789,"d":"1969-12-31","t":"07:08:09.500","b":"\\\\xff00","loc":"2024-03-10T02:30:00.125","fine":"2024-03-05T07:08:09.123456789Z","l":[[1,null],[],null],"m":{"a":1.0,"b":null},"s":{"day":"2024-03-05","tags":["x"]}}
            {"i":null,"f":null,"cents":null,"price":null,"wide":null,"d":null,"t":null,"b":null,"loc":null,"fine":null,"l":null,"m":null,"s":null}
            {"i":0,"f":"NaN","cents":-0.05,"price":0.0000,"wide":0.0000000001,"d":"9999-12-31","t":"00:00:00","b":"\\\\x","loc":"0001-01-01T00:00:00","fine":"1970-01-01T00:00:00Z","l":[],"m":{},"s":{"day":null,"tags":null}}
            """;

    @TempDir
    Path folder;

    private static Rows sample() throws IOException {
        return Rows.parse("{type: jsonl, " + COLUMNS + "}", LINES);
    }

    @ParameterizedTest
    @ValueSource(strings = {"parquet", "avro"})
    void aFileWithoutColumnsKeepsEveryTypeAndValue(String type) throws IOException {
        Rows back = Rows.parse(Rows.options("{type: " + type + "}"), sample().format("{type: " + type + "}"));

        assertThat(back.types()).isEqualTo(sample().types());
        assertThat(back.text("{type: jsonl}")).isEqualTo(LINES);
    }

    @Test
    void csvCarriesThemTooWhateverTheFormattersZone() throws IOException {
        String csv = sample().text("{type: csv, header_line: false, newline: LF, default_timezone: America/New_York}");
        String columns = COLUMNS.replace("T%H:%M:%S.%N%z", " %H:%M:%S.%N %z").replace("T%H", " %H");

        assertThat(csv)
                .startsWith(
                        "-7,0.1,12.30,99999999999999.9999,-1234567890123456789012345678.0123456789,1969-12-31,07:08:09.500,\\xff00,"
                                + "2024-03-10 02:30:00.125000,2024-03-05 02:08:09.123456789 -0500,");
        assertThat(Rows.parse("{type: csv, skip_empty_rows: false, escape: '\"', " + columns + "}", csv)
                        .text("{type: jsonl}"))
                .isEqualTo(LINES);
    }

    @Test
    void duckDbSeesTheTypes() throws Exception {
        Path file = Files.write(folder.resolve("out.parquet"), sample().format("{type: parquet}"));

        assertThat(DuckDb.query("select column_type from (describe from '" + file + "')"))
                .containsExactly(
                        "INTEGER",
                        "FLOAT",
                        "DECIMAL(9,2)",
                        "DECIMAL(18,4)",
                        "DECIMAL(38,10)",
                        "DATE",
                        "TIME",
                        "BLOB",
                        "TIMESTAMP",
                        "TIMESTAMP WITH TIME ZONE",
                        "INTEGER[][]",
                        "MAP(VARCHAR, DECIMAL(5,1))",
                        "STRUCT(\"day\" DATE, tags VARCHAR[])");
        assertThat(DuckDb.query("select columns(* exclude fine)::varchar from '" + file + "' where i = -7"))
                .containsExactly(
                        "-7|0.1|12.30|99999999999999.9999|-1234567890123456789012345678.0123456789|1969-12-31|07:08:09.5|\\xFF\\x00|"
                                + "2024-03-10 02:30:00.125|[[1, NULL], [], NULL]|{a=1.0, b=NULL}|{'day': 2024-03-05, 'tags': [x]}");
    }

    @Test
    void avrosOwnReaderSeesTheValues() throws IOException {
        try (var file = new DataFileStream<GenericRecord>(
                new ByteArrayInputStream(sample().format("{type: avro}")), new GenericDatumReader<>())) {
            GenericRecord first = file.next();

            assertThat(Stream.of("i", "f", "d", "t", "l", "s").map(name -> String.valueOf(first.get(name))))
                    .containsExactly(
                            "-7",
                            "0.1",
                            "-1",
                            "25689500000",
                            "[[1, null], [], null]",
                            "{\"day\": 19787, \"tags\": [\"x\"]}");
            assertThat(first.get("cents"))
                    .isEqualTo(ByteBuffer.wrap(BigInteger.valueOf(1230).toByteArray()));
        }
    }

    @Test
    void int96IsForOlderEngines() throws Exception {
        Rows times = Rows.parse(
                "{type: csv, columns: [{name: t, type: timestamp, format: '%F %T.%N'}]}",
                "1969-12-31 23:59:59.123456\n9999-12-31 00:00:00");
        byte[] bytes = times.format("{type: parquet, int96_timestamps: true}");
        Path file = Files.write(folder.resolve("out.parquet"), bytes);

        assertThat(DuckDb.query("select type from parquet_schema('" + file + "') where name = 't'"))
                .containsExactly("INT96");
        assertThat(DuckDb.query("select t::varchar from '" + file + "'"))
                .containsExactly("1969-12-31 23:59:59.123456", "9999-12-31 00:00:00");
        assertThat(Rows.parse(Rows.options("{type: parquet}"), bytes).values()).isEqualTo(times.values());
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            type: int                                        | 2147483648             | 32 bits
            type: float                                      | 1e39                   | too large for a float
            type: decimal, precision: 4, scale: 2            | 1.005                  | more digits after the point
            type: decimal, precision: 4, scale: 2            | 100                    | more digits
            type: decimal, precision: 38                     | 1e999999999            | not a decimal
            type: date, format: '%F %H'                      | "2024-03-05 07"        | time of day
            type: time                                       | "25:00"                | not a time of day
            type: time, precision: 0                         | "07:08:09.5"           | digits after the seconds
            type: binary                                     | "ff00"                 | not bytes
            type: list, element: {type: long}                | {"a":1}                | not of the type list<long>
            type: struct, fields: [{name: a, type: long}]    | {"a":1,"b":2}          | no member of this struct
            """)
    void aValueThatDoesNotFitIsABadRowAndIsNeverRounded(String type, String value, String reason) throws IOException {
        Rows rows = Rows.parse("{type: jsonl, columns: [{name: v, " + type + "}]}", "{\"v\":" + value + "}");

        assertThat(rows.values()).isEmpty();
        assertThat(rows.rejected())
                .singleElement()
                .asString()
                .startsWith("in:1: column v: ")
                .contains(reason);
    }

    @Property(tries = 300, seed = "1604")
    void aDecimalKeepsItsDigits(@ForAll long seed) throws IOException {
        Random random = new Random(seed);
        int precision = 1 + random.nextInt(38);
        int scale = random.nextInt(precision + 1);
        BigInteger digits = new BigInteger(130, random).mod(BigInteger.TEN.pow(1 + random.nextInt(precision)));
        String text = new BigDecimal(random.nextBoolean() ? digits : digits.negate(), scale).toPlainString() + "\n";
        String type = random.nextBoolean() ? "{type: parquet}" : "{type: avro}";

        byte[] file = Rows.parse(
                        "{type: csv, columns: [{name: v, type: decimal, precision: " + precision + ", scale: " + scale
                                + "}]}",
                        text)
                .format(type);

        assertThat(Rows.parse(Rows.options(type), file).text("{type: csv, header_line: false, newline: LF}"))
                .isEqualTo(text);
    }

    @Property(tries = 5_000, seed = "1605")
    void aFloatIsHeldAsADoubleThatGivesItBack(@ForAll long seed) {
        Random random = new Random(seed);
        float value = random.nextBoolean() ? Float.intBitsToFloat(random.nextInt()) : random.nextInt(1_000_000) / 100f;

        assertThat(Float.floatToIntBits((float) Numbers.widen(value))).isEqualTo(Float.floatToIntBits(value));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            price > 9 AND wide < -1234567890123456789012345678.0123456788 | -7
            price = 0 AND wide > 0                                        | 0
            d < '1970-01-01' AND t > '7:08'                               | -7
            """)
    void theRowFilterComparesValuesAndNotTheirText(String where, String kept) throws IOException {
        assertThat(sample().filter("{type: row, where: \"" + where + "\"}").values())
                .map(row -> String.valueOf(row.get(0)))
                .containsExactly(kept);
    }

    @Test
    void theOtherFiltersMakeAndKeepThem() throws IOException {
        Rows rows = Rows.parse(
                        "{type: csv, columns: [{name: a, type: string}, {name: at, type: timestamp, format: '%s'}]}",
                        "1.5,86399\n,0")
                .filter(
                        "{type: typecast, columns: [{name: a, type: decimal, precision: 20, scale: 2}, {name: at, type: date, timezone: Asia/Tokyo}]}")
                .filter(
                        "{type: column, columns: [{name: a, default: 0}, {name: at}, {name: since, type: date, default: 2024-03-05}]}")
                .filter("{type: rename, columns: {a: b}}");

        assertThat(rows.types()).containsExactly("decimal(20,2)", "date", "date");
        assertThat(rows.text("{type: csv, newline: LF}"))
                .isEqualTo("b,at,since\n1.50,1970-01-02,2024-03-05\n0.00,1970-01-01,2024-03-05\n");
    }

    private static String guess(String seed, String text, List<String> guessers) throws IOException {
        Sample.File file = new Sample.File("in", () -> new ByteArrayInputStream(text.getBytes(UTF_8)));
        return YamlWriter.write(
                Guess.of(Rows.options(seed), List.of(file), 1 << 20, guessers).options());
    }

    @Test
    void guessFindsThemOnlyWhenAsked() throws IOException {
        String csv = "day,amount,ratio,price\n2024-03-05,12.5,0.25,\"1,250.50\"\n2024-03-16,7.25,1.5,3.00\n";

        assertThat(guess("{}", csv, List.of())).doesNotContain("type: date", "type: decimal");
        assertThat(guess("{}", csv, List.of(Guess.EXACT_TYPES)))
                .contains(
                        "{name: day, type: date, format: '%Y-%m-%d'}",
                        "{name: amount, type: decimal, precision: 18, scale: 2}",
                        "{name: ratio, type: double}",
                        "{name: price, type: decimal, precision: 18, scale: 2, thousands_separator: ','}");
    }

    @Test
    void aGuessOfNestedJsonReadsItsSample() throws IOException {
        String lines = """
                {"user":{"id":1,"tags":["a"]},"counts":{"a b":1},"mixed":[1,"x"],"none":[]}
                {"user":{"id":2,"born":"2001-02-23"},"counts":{"c":2},"mixed":[],"none":[]}
                """;
        String guessed = guess("{parser: {type: jsonl}}", lines, List.of(Guess.EXACT_TYPES));
        Rows rows = Rows.parse(Rows.options(guessed).section(Guess.PARSER), lines.getBytes(UTF_8));

        assertThat(rows.types())
                .containsExactly(
                        "struct<id:long,tags:list<string>,born:date>", "map<string,long>", "list<json>", "json");
        assertThat(rows.values()).hasSize(2);
    }

    @Test
    void avrosRecursiveTypesAndWideUnionsAreRead() throws IOException {
        var schema = new org.apache.avro.Schema.Parser().parse("""
                {"type": "record", "name": "Node", "fields": [
                  {"name": "v", "type": ["null", "int", "string"]}, {"name": "next", "type": ["null", "Node"]}]}
                """);
        GenericRecord node = null;
        for (Object value : List.of(1, "two", 3, 4)) {
            node = new GenericRecordBuilder(schema)
                    .set("v", value)
                    .set("next", node)
                    .build();
        }
        ByteArrayOutputStream file = new ByteArrayOutputStream();
        try (var writer = new DataFileWriter<>(new GenericDatumWriter<>(schema)).create(schema, file)) {
            writer.append(node);
        }

        assertThat(Rows.parse(Rows.options("{type: avro}"), file.toByteArray()).texts())
                .containsExactly("4|{\"v\":\"3\",\"next\":{\"v\":\"two\",\"next\":{\"v\":\"1\",\"next\":null}}}");
    }

    @Property(tries = 1_500, seed = "1606")
    void aDamagedFileIsReadOrRefusedAsBadData(@ForAll long seed) throws IOException {
        Random random = new Random(seed);
        String type = random.nextInt(3) == 0 ? "avro" : "parquet";
        byte[] file = type.equals("avro") ? sample().format("{type: avro, codec: none}") : DuckDbFile.BYTES.clone();
        for (int left = 1 + random.nextInt(3); left > 0; left--) {
            file[random.nextInt(file.length)] = (byte) random.nextInt();
        }

        Throwable failure = catchThrowable(() -> Rows.parse(Rows.options("{type: " + type + "}"), file));

        assertThat(failure)
                .satisfiesAnyOf(
                        none -> assertThat(none).isNull(),
                        refusal -> assertThat(refusal).isInstanceOf(BadDataException.class));
    }

    /** A file without checksums or compression, so that damage reaches the decoders. */
    private static final class DuckDbFile {
        static final byte[] BYTES = write();

        private static byte[] write() {
            try {
                Path file = Files.createTempFile("types-", ".parquet");
                DuckDb.query(
                        "copy (select i, 'v' || i % 3 as s, [i, null] as l, map {i: {'d': i::decimal(30,1)}} as m, i % 2 = 0 as b from range(40) t(i))"
                                + " to '" + file + "' (compression uncompressed)");
                byte[] bytes = Files.readAllBytes(file);
                Files.delete(file);
                return bytes;
            } catch (IOException | SQLException e) {
                throw new AssertionError(e);
            }
        }
    }
}
