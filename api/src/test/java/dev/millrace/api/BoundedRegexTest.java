package dev.millrace.api;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import java.util.Random;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class BoundedRegexTest {
    @ParameterizedTest
    @ValueSource(strings = {".*DEBUG.*", "(?i).*?debug", "(.*)DEBUG(.*)", "(?<before>.+)DEBUG|TRACE", "DEBUG"})
    void aLeadingWildcardGivesTheRightResultOnAHugeLine(String regex) {
        String line = "x".repeat(2 << 20);
        assertThat(new BoundedRegex(regex).find(line)).isEmpty();
        assertThat(new BoundedRegex(regex).find(line + "\na DEBUG b")).isPresent();
    }

    @Test
    void quadraticAndRecursivePatternsWorkOnLongLines() {
        assertThat(new BoundedRegex("[^@]+@").find("x".repeat(8_000))).isEmpty();
        assertThat(new BoundedRegex("(.|\\n)*END").matchWhole("x\n".repeat(15_000) + "END"))
                .isPresent();
    }

    @Test
    void endlessBacktrackingAndRecursionAreRefused() {
        assertThatThrownBy(() -> new BoundedRegex("(.*a){20}b").find("a".repeat(60)))
                .isInstanceOf(BoundedRegex.LimitExceeded.class)
                .hasMessage("the text makes the pattern backtrack too much");
        assertThatThrownBy(() -> new BoundedRegex("(a|bc)*d").find("abc".repeat(1 << 20)))
                .isInstanceOf(BoundedRegex.LimitExceeded.class)
                .hasMessageContaining("too long for the pattern");
    }

    @Test
    void everyMatchIsTheOneThatJavaFinds() {
        Random random = new Random(1);
        List<String> flags = List.of("", "", "(?s)", "(?m)", "(?d)", "(?i)");
        List<String> starts = List.of(".*", ".*?", ".+", ".+?", ".*+", "(.*)", "(.*?)", "(?:.+)", "(.*)?", "(.*|a)");
        List<String> parts = List.of("", "a", "b", "|", "$", "^", ".*", "\\1", "\\b", "(?=a)", "(?<=b)", "\\n", "(a)");
        for (int i = 0; i < 30_000; i++) {
            String regex = pick(random, flags, 1) + pick(random, starts, 1) + pick(random, parts, 3);
            String text = pick(random, List.of("a", "a", "b", "b", " ", "\n", "\r", "é"), random.nextInt(10));
            assertThat(new BoundedRegex(regex).replaceAll(text, "[$0]"))
                    .as("%s on %s", regex, text)
                    .isEqualTo(Pattern.compile(regex).matcher(text).replaceAll("[$0]"));
        }
    }

    private static String pick(Random random, List<String> choices, int count) {
        return String.join(
                "", random.ints(count, 0, choices.size()).mapToObj(choices::get).toList());
    }
}
