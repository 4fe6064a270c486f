package dev.millrace.records.guess;

import static org.assertj.core.api.Assertions.assertThat;

import dev.millrace.api.load.GuessResult;
import dev.millrace.records.Rows;
import dev.millrace.records.config.YamlWriter;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.Test;

class EventGuessTest {
    private static String guess(String... bodies) throws IOException {
        return YamlWriter.write(
                EventGuess.of(Rows.options("{}"), List.of(bodies)).options());
    }

    @Test
    void eachJsonMemberGetsTheTypeThatHoldsAllItsValues() throws IOException {
        assertThat(guess(
                        "{\"zip\":\"123\",\"n\":1,\"ts\":1709622489123,\"id\":1709622489,\"on\":\"2024-03-05\",\"any\":1,\"big\":0.12345678901234567890123}",
                        "not json",
                        "{\"n\":1.5,\"any\":\"a\",\"ok\":true,\"zip\":null}"))
                .isEqualTo("""
        parser:
          type: jsonl
          columns:
          - {name: zip, type: string}
          - {name: n, type: double}
          - {name: ts, type: timestamp, format: '%Q'}
          - {name: id, type: long}
          - {name: 'on', type: date, format: '%Y-%m-%d'}
          - {name: any, type: json}
          - {name: big, type: decimal, precision: 38, scale: 23}
          - {name: ok, type: boolean}
        """);
    }

    @Test
    void webLogsAndCsvAreToldApart() throws IOException {
        assertThat(guess("::1 - - [05/Mar/2024:07:08:09 +0000] \"GET / HTTP/1.0\" 200 5"))
                .contains("type: regex", "pattern: common");
        assertThat(guess("1;a", "2;b")).contains("type: csv", "delimiter: ;", "{name: c0, type: long}");
    }

    @Test
    void numbersInQuotesStayTextAndAreNamed() throws IOException {
        GuessResult guess = EventGuess.of(Rows.options("{}"), List.of("{\"n\":\"12\",\"sum\":\"1,250.50\"}"));
        assertThat(YamlWriter.write(guess.options())).contains("{name: n, type: string}", "{name: sum, type: string}");
        assertThat(String.join("\n", guess.notes()))
                .contains("{name: n, type: long}", "{name: sum, type: double, thousands_separator: ','}");
    }
}
