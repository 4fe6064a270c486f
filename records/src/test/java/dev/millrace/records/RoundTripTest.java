package dev.millrace.records;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.millrace.api.load.Compression;
import dev.millrace.api.page.Bytes;
import dev.millrace.api.page.ColumnType;
import dev.millrace.api.page.Field;
import dev.millrace.api.page.Schema;
import dev.millrace.records.json.Json;
import dev.millrace.records.text.Newline;
import dev.millrace.records.text.Numbers;
import dev.millrace.records.text.Utf8;
import dev.millrace.storage.codec.Codec;
import dev.millrace.storage.codec.ParallelCompression;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.math.BigDecimal;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import net.jqwik.api.constraints.IntRange;

class RoundTripTest {
    private static final String COLUMNS =
            "columns: [{name: boolean, type: boolean}, {name: long, type: long}, {name: double, type: double}, {name: string, type: string}, {name: timestamp, type: timestamp}, {name: json, type: json}]";
    private static final Schema SCHEMA = new Schema(Stream.of(ColumnType.values())
            .map(type -> new Field(type.toString(), type))
            .toList());
    private static final List<String> PIECES =
            List.of("\"", "'", "\\", ",", ";;", "\t", "\n", " ", "서울", "😀", "#", "a", "{", "x".repeat(300));

    private static String text(Random random) {
        return random.ints(random.nextInt(8), 0, PIECES.size())
                .mapToObj(PIECES::get)
                .collect(Collectors.joining());
    }

    /** Enough of them that chunks end inside quoted values. */
    private static List<List<Object>> rows(long seed) {
        Random random = new Random(seed);
        return Stream.generate(() -> {
                    List<Object> row = Arrays.asList(
                            random.nextBoolean(),
                            random.nextLong() >> random.nextInt(64),
                            random.nextBoolean() ? random.nextInt(1_000_000) / 100.0 : random.nextGaussian() * 1e9,
                            text(random),
                            Instant.ofEpochSecond(random.nextInt(), random.nextInt(1_000_000_000)),
                            Json.text(Map.of(text(random), List.of(text(random), 1.5))));
                    row.replaceAll(value -> random.nextInt(8) == 0 ? null : value);
                    return row;
                })
                .limit(3000)
                .toList();
    }

    @Property(seed = "4164", tries = 25)
    void csvGivesBackEveryValue(@ForAll long seed) throws IOException {
        Random random = new Random(seed);
        String dialect = List.of(
                        "escape: '\"'",
                        "escape: '\\', delimiter: ';;'",
                        "quote: \"'\", escape: \"'\", delimiter: \"\\t\", null_string: NIL",
                        "escape: '\"', charset: UTF-16")
                .get(random.nextInt(4));
        List<List<Object>> rows = rows(seed);
        byte[] file = Rows.of(SCHEMA, rows)
                .format("{type: csv, default_timestamp_format: '%F %T.%N %z', default_timezone: Asia/Seoul, " + dialect
                        + ", newline: " + List.of(Newline.values()).get(random.nextInt(3)) + "}");
        Rows back = Rows.parse(
                Rows.options("{type: csv, newline: LF, skip_header_lines: 1, " + dialect + ", " + COLUMNS + "}"), file);
        assertThat(back.rejected()).isEmpty();
        assertThat(back.values()).isEqualTo(rows);
    }

    @Property(seed = "4470", tries = 10)
    void jsonLinesGiveBackEveryValueThroughAnyCodec(@ForAll long seed, @ForAll("codecs") Codec codec)
            throws IOException {
        List<List<Object>> rows = rows(seed);
        Compression compression = new ParallelCompression(codec, 1);
        byte[] file = Rows.of(SCHEMA, rows)
                .format("{type: fast_jsonl, default_timestamp_format: '%F %T.%N %z'}", compression);
        assertThat(Rows.parse(
                                Rows.options("{type: jsonl, " + COLUMNS + "}"),
                                compression
                                        .decode(new ByteArrayInputStream(file))
                                        .readAllBytes())
                        .values())
                .isEqualTo(rows);
        assertThatThrownBy(() -> compression
                        .decode(new ByteArrayInputStream(file, 0, file.length - 5))
                        .readAllBytes())
                .isInstanceOf(IOException.class);
    }

    @Property(seed = "1072", tries = 5000)
    void numbersAreReadAndWrittenAsJavaDoes(
            @ForAll long digits, @ForAll @IntRange(max = 63) int shift, @ForAll @IntRange(max = 12) int scale) {
        byte[] text = BigDecimal.valueOf(digits >> shift, scale).toPlainString().getBytes(UTF_8);
        double value = Double.parseDouble(new String(text, UTF_8));
        Bytes out = new Bytes(0);
        Numbers.writeDouble(value, out);
        Numbers.writeLong(digits, out);
        assertThat(Numbers.parseDouble(text, 0, text.length)).isEqualTo(value);
        assertThat(out).hasToString(Double.toString(value) + digits);
    }

    @Property(seed = "3875", tries = 5000)
    void utf8IsValidWhereJavaSaysSo(@ForAll long seed) {
        Random random = new Random(seed);
        byte[] bytes = "aé서😀".getBytes(UTF_8);
        bytes[random.nextInt(bytes.length)] = (byte) random.nextInt();
        bytes[random.nextInt(bytes.length)] ^= (byte) random.nextInt(64);
        assertThat(Utf8.isValid(bytes, 0, bytes.length))
                .isEqualTo(Arrays.equals(new String(bytes, UTF_8).getBytes(UTF_8), bytes));
    }

    @Provide
    Arbitrary<Codec> codecs() {
        return Arbitraries.of(Codec.GZIP, Codec.BZIP2, Codec.ZSTD);
    }
}
