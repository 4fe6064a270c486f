package dev.millrace.records.json;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.core.JsonParser;
import dev.millrace.api.page.BadValue;
import dev.millrace.records.Rows;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;

class JsonScannerTest {
    private static final List<String> SCALARS = List.of(
            "0",
            "-0",
            "12",
            "-1.50",
            "1e5",
            "2E-3",
            "123456789012345678901234567890",
            "true",
            "false",
            "null",
            "NaN",
            "-Infinity",
            "\"\"",
            "\"plain text of some length\"",
            "\"a\\\"b\\\\\\n\\/\"",
            "\"\\u00e9\\ud83d\\ude00\"",
            "\"配達は午前中\"");
    private static final String NOISE = "{}[]\",:\\ \n\t0-+.eEtfnuN\u0001é";

    private static String value(Random random, int depth) {
        String blank = random.nextInt(4) == 0 ? " \n" : "";
        int kind = depth == 0 ? 0 : random.nextInt(3);
        if (kind == 0) {
            return blank + SCALARS.get(random.nextInt(SCALARS.size())) + blank;
        }
        return IntStream.range(0, random.nextInt(4))
                .mapToObj(i -> (kind == 1 ? blank + "\"k" + i + "\"" + blank + ":" : "") + value(random, depth - 1))
                .collect(Collectors.joining(",", kind == 1 ? "{" : "[", kind == 1 ? "}" : "]"));
    }

    private static String damage(String json, Random random) {
        int at = random.nextInt(json.length());
        String noise = String.valueOf(NOISE.charAt(random.nextInt(NOISE.length())));
        return switch (random.nextInt(4)) {
            case 0 -> json.substring(0, at);
            case 1 -> json.substring(0, at) + json.substring(at + 1);
            case 2 -> json.substring(0, at) + noise + json.substring(at);
            default -> json.substring(0, at) + noise + json.substring(at + 1);
        };
    }

    private static boolean accepts(Runnable reading) {
        try {
            reading.run();
            return true;
        } catch (BadValue | JsonScanner.Malformed e) {
            return false;
        }
    }

    @Property(tries = 20_000, seed = "1601")
    void itAcceptsWhatJacksonDoes(@ForAll long seed) {
        Random random = new Random(seed);
        String json = damage("[" + value(random, 3) + "]", random);
        byte[] bytes = json.getBytes(UTF_8);
        JsonScanner scanner = new JsonScanner(true);
        scanner.reset(Arrays.copyOf(bytes, bytes.length + 8), bytes.length);

        assertThat(accepts(() -> scanner.requireEnd(scanner.valueEnd(scanner.skipBlanks(0), 0))))
                .as(json)
                .isEqualTo(accepts(() -> Json.readWhole(bytes, 0, bytes.length, JsonParser::skipChildren)));
    }

    @Property(tries = 2_000, seed = "1602")
    void aCompactCopyHasTheValuesThatJacksonReads(@ForAll long seed) {
        String json = value(new Random(seed), 4);

        assertThat(Json.parse(Json.compactKeepingDigits(json)))
                .isEqualTo(Json.parse(json.replaceAll("NaN|-Infinity", "\"$0\"")));
    }

    @Property(tries = 300, seed = "1603")
    void aDamagedLineCostsNoOtherRow(@ForAll long seed) throws IOException {
        Random random = new Random(seed);
        String bad = damage("{\"id\":-1,\"v\":" + value(random, 3).replace('\n', ' ') + "}", random)
                .replace('\n', ' ');
        String lines = IntStream.range(0, 3)
                .mapToObj(id -> "{\"id\":" + id + "}\n")
                .collect(Collectors.joining(bad.startsWith("{") ? bad + "\n" : ""));

        Rows rows =
                Rows.parse("{type: jsonl, stop_on_invalid_record: false, columns: [{name: id, type: long}]}", lines);

        assertThat(rows.texts()).as(lines).startsWith("0");
        assertThat(rows.texts().containsAll(List.of("1", "2"))
                        || !rows.rejected().isEmpty())
                .as(lines)
                .isTrue();
    }

    @Test
    void deepNestingIsRefusedWithoutOverflowingTheStack() throws IOException {
        Rows rows = Rows.parse(
                "{type: jsonl, stop_on_invalid_record: false, columns: [{name: v, type: json}]}",
                "{\"v\":" + "[".repeat(100_000) + "]".repeat(100_000) + "}\n{\"v\":1}");

        assertThat(rows.texts()).containsExactly("1");
        assertThat(rows.rejected()).singleElement().asString().contains("nesting depth");
    }

    @Test
    void aCatchAllColumnKeepsTheOtherMembers() throws IOException {
        Rows rows = Rows.parse(
                "{type: jsonl, columns: [{name: id, type: long}, {name: rest, type: json, catch_all: true}]}",
                "{\"a\": [1, 2], \"id\": 1, \"b\\n\": null}\n{\"id\": 2}");

        assertThat(rows.texts()).containsExactly("1|{\"a\":[1,2],\"b\\n\":null}", "2|null");
    }
}
