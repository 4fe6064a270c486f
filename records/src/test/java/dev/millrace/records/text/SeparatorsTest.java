package dev.millrace.records.text;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.millrace.records.Rows;
import java.io.IOException;
import java.util.List;
import java.util.Locale;
import java.util.Random;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class SeparatorsTest {
    private static Rows parse(String options, String lines) throws IOException {
        return Rows.parse(
                "{type: csv, delimiter: ';', stop_on_invalid_record: false, columns: [{name: v, " + options + "}]}",
                lines);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            en-US | thousands_separator: ','
            de-DE | decimal_separator: ',', thousands_separator: '.'
            fr-FR | decimal_separator: ',', thousands_separator: ' '
            pl-PL | decimal_separator: ',', thousands_separator: ' '
            de-CH | thousands_separator: "'"
            """)
    void whatALocaleWritesIsReadBack(String locale, String options) throws IOException {
        Random random = new Random(1);
        List<Double> numbers = random.longs(500)
                .mapToObj(bits -> (bits >> (20 + random.nextInt(44))) / 100.0)
                .toList();
        String lines = numbers.stream()
                .map(number -> String.format(Locale.forLanguageTag(locale), "%,.2f\n", number))
                .collect(Collectors.joining());
        assertThat(parse("type: double, " + options, lines).values())
                .isEqualTo(numbers.stream().map(List::of).toList());
    }

    @Test
    void groupsAreOptionalAndMayBeIndian() throws IOException {
        assertThat(parse("type: long, thousands_separator: ','", "1234567\n +1,234,567 \n1,23,45,678\n")
                        .texts())
                .containsExactly("1234567", "1234567", "12345678");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "1250.50",
                "1.25",
                "1.2500",
                "1250.500",
                "0.250",
                ".250",
                "1.",
                "1..250",
                "1,250.50",
                "1,2,3",
                "1.234.56.789",
                "123.45.678",
                "1 250",
                "1,5 kg",
                ","
            })
    void aValueThatDoesNotFitIsABadRow(String value) throws IOException {
        Rows rows = parse("type: double, decimal_separator: ',', thousands_separator: '.'", value);
        assertThat(rows.values()).isEmpty();
        assertThat(rows.rejected()).singleElement().asString().contains("column v", "is not a number");
    }

    @Test
    void aJsonNumberKeepsItsOwnSpelling() throws IOException {
        assertThat(Rows.parse(
                                "{type: jsonl, columns: [{name: v, type: double, decimal_separator: ',', thousands_separator: '.'}]}",
                                "{\"v\":1.250}\n{\"v\":\"1.250\"}\n")
                        .texts())
                .containsExactly("1.25", "1250.0");
    }

    @Test
    void optionsThatMakeNoSenseAreRefused() {
        assertThatThrownBy(() -> parse("type: long, thousands_separator: '.'", ""))
                .hasMessageContaining("write decimal_separator: ','");
        assertThatThrownBy(() -> parse("type: string, decimal_separator: ','", ""))
                .hasMessageContaining("only to numbers");
        assertThatThrownBy(() -> parse("type: double, decimal_separator: x", ""))
                .hasMessageContaining("write '.' or ','");
    }
}
