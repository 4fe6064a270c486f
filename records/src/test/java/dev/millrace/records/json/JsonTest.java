package dev.millrace.records.json;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.millrace.api.page.BadValue;
import java.math.BigDecimal;
import java.time.LocalDate;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class JsonTest {
    /** Stored digests are taken of this text. */
    @Test
    void plainValuesAreWrittenAsTheyAlwaysWere() {
        List<Object> values = Arrays.asList(
                null,
                true,
                7,
                -7L,
                1.0,
                1e21,
                0.1f,
                Double.NaN,
                Double.NEGATIVE_INFINITY,
                new BigDecimal("1.10"),
                new BigDecimal("1E+400"),
                LocalDate.of(2024, 3, 5),
                "\"\\/\b\f\n\r\t\037é😀",
                Map.of(1, List.of()),
                Map.of("😀\013", Map.of()));
        assertThat(Json.text(values))
                .isEqualTo("[null,true,7,-7,1.0,1.0E21,0.1,\"NaN\",\"-Infinity\",1.10,1E+400,\"2024-03-05\","
                        + "\"\\\"\\\\/\\b\\f\\n\\r\\t\\u001fé😀\",{\"1\":[]},{\"😀\\u000b\":{}}]");
    }

    @Test
    void numbersKeepTheirDigits() {
        assertThat(Json.parse("[1, 1.5, NaN, 12345678901234567890, 0.12345678901234567890, {\"a\": [2]}, null,]"))
                .isEqualTo(Arrays.asList(
                        1L,
                        1.5,
                        Double.NaN,
                        new BigDecimal("12345678901234567890"),
                        new BigDecimal("0.12345678901234567890"),
                        Map.of("a", List.of(2L)),
                        null));
        assertThat(Json.parse("3")).isEqualTo(3L);
        assertThat(Json.parse("null")).isNull();
    }

    @Test
    void theDeepestValueThatIsReadIsWrittenToo() {
        String deep = "[".repeat(1000) + "]".repeat(1000);
        assertThat(Json.text(Json.parse(deep))).isEqualTo(deep);
    }

    @Test
    void whatIsNotJsonIsABadValue() {
        assertThatThrownBy(() -> Json.parse("{\"a\": [1}"))
                .isInstanceOf(BadValue.class)
                .hasMessageContaining("not valid JSON");
        assertThatThrownBy(() -> Json.parse("{} 1"))
                .isInstanceOf(BadValue.class)
                .hasMessageContaining("more follows");
        assertThatThrownBy(() -> Json.text(Json.parse("[\"\\ud800\"]"))).isInstanceOf(BadValue.class);
    }
}
