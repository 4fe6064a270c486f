package dev.millrace.records.liquid;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.millrace.api.config.ConfigException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Instant;
import java.time.ZoneId;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

class TemplateTest {
    private static final Clock CLOCK = Clock.fixed(Instant.parse("2024-03-05T23:30:15Z"), ZoneId.of("Asia/Seoul"));
    private static final Map<String, String> PARTS = Map.of(
            "part", "<{{ who }}>{% assign seen = 'yes' %}", "item", "({{ item }})", "self", "\n{% include 'self' %}");

    private static String render(String template) {
        return new Template(template, Path.of("main"))
                .render(
                        Map.of("env", Map.of("N", "3", "LIST", "b,a,c", "EMPTY", "", "PASSWORD", "s3cret")),
                        name -> new Template(PARTS.getOrDefault(name, ""), Path.of(name)),
                        CLOCK);
    }

    static Stream<Arguments> recorded() throws IOException {
        try (InputStream in = TemplateTest.class.getResourceAsStream("/liquid/rendered.txt")) {
            List<String> lines = new String(in.readAllBytes(), UTF_8)
                    .lines()
                    .filter(line -> !line.isEmpty() && !line.startsWith("# "))
                    .map(line -> line.replace('⏎', '\n'))
                    .toList();
            return IntStream.range(0, lines.size() / 2)
                    .mapToObj(i -> Arguments.of(lines.get(2 * i), lines.get(2 * i + 1)));
        }
    }

    @ParameterizedTest
    @MethodSource("recorded")
    void rendersWhatRubyDoes(String template, String expected) {
        assertThat("=> [" + render(template) + "]").isEqualTo(expected);
    }

    @Test
    void aZoneThatRubyWouldIgnoreCounts() {
        assertThat(render("{{ '2024-03-05 21:00 CET' | date: '%s' }} {{ '2024-03-06 01:30 GMT+0530' | date: '%s' }}"))
                .isEqualTo("1709668800 1709668800");
    }

    @ParameterizedTest
    @CsvSource(delimiter = ';', quoteCharacter = '"', textBlock = """
        {{ env.GONE | upcase }}                     ; env.GONE is not set
        {% echo env['GONE'] %}                      ; env['GONE'] is not set
        {{ env }}                                   ; name one
        {{ env.N | upcas }}                         ; did you mean upcase?
        {{ env.N | append }}                        ; takes 1 argument
        {{ env.N | divided_by: 0 }}                 ; divides by zero
        {{ env.PASSWORD | date: '%F' }}             ; cannot read this time
        {{ '2024-02-30' | date: '%F' }}             ; cannot read this time
        {{ env.PASSWORD | base64_decode | slice: env.PASSWORD }} ; write a whole number
        {% if env.PASSWORD > 1 %}{% endif %}        ; cannot be compared
        {{ 'a' s3cret }}                            ; expected the end of the tag
        {% if true && false %}{% endif %}           ; but found `&`
        {{ env.N                                    ; is not closed with }}
        {% if true %}                               ; is not closed with {% endif %}
        {% if true %}{% endfor %}                   ; endfor does not match
        {% raw %}                                   ; is not closed
        {% iff %}                                   ; no tag named `iff`
        {% include 'self' %}                        ; does it include itself?
        {% for i in (1..9999999999) %}{% endfor %}  ; 1,000,000 items
        {% assign s = 9 %}{% for i in (1..99) %}{% assign s = s | times: s %}{% endfor %} ; 1,000 digits
        """)
    void aMistakeNamesItsLineAndNoValue(String template, String message) {
        assertThatThrownBy(() -> render("{% comment %}{% endcomment -%}\n" + template))
                .isInstanceOfSatisfying(
                        ConfigException.class,
                        e -> assertThat(e.errors().get(0).origin().line()).isEqualTo(2))
                .hasMessageContaining(message)
                .hasMessageNotContaining("s3cret");
    }

    @Test
    void deepNestingIsRefused() {
        for (String template : List.of("{% if true %}".repeat(50_000), "{{ " + "a[".repeat(50_000) + " }}")) {
            assertThatThrownBy(() -> render(template)).hasMessageContaining("100 levels");
        }
    }

    @Test
    void aDamagedTemplateRendersOrIsRefused() throws IOException {
        Random random = new Random(1);
        recorded().map(example -> (String) example.get()[0]).forEach(template -> {
            for (int i = 0; i < 20; i++) {
                int from = random.nextInt(template.length());
                int to = Math.min(template.length(), from + 1 + random.nextInt(6));
                try {
                    render(template.substring(0, from) + template.substring(to));
                } catch (ConfigException e) {
                    assertThat(e.errors().get(0).origin().line()).isPositive();
                }
            }
        });
    }
}
