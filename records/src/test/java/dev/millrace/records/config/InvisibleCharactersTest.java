package dev.millrace.records.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.millrace.api.config.ConfigException;
import dev.millrace.records.Rows;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** In these texts a tilde stands for the invisible character. */
class InvisibleCharactersTest {
    private static final Map<String, String> NAMES = Map.of(
            "\u00A0", "U+00A0 (no-break space)",
            "\u3000", "U+3000 (ideographic space)",
            "\u200B", "U+200B (zero width space)",
            "\u2003", "U+2003 (em space)");

    @ParameterizedTest
    @ValueSource(
            strings = {
                "filters:\n~~- type: remove_columns\n~~~~remove: [v]",
                "filters:\n~ - type: remove_columns\n~ ~ remove: [v]",
                "filters:\r\n-~type: remove_columns",
                "filters:\n- type:~remove_columns",
                "remove:\n  ~- v",
                "remove: a\n  ~- v",
                "a: '\uD83D\uDE00'\nfilters~: []",
                "a: 1\nremove: [u,~v]",
                "a: 1\nb: {name: a,~type: long}",
                "a: 1\nb: {name:~a}",
                "a: 1\nb:~2\nc: 3",
                "a: 1\n~\nc: 3",
                "a: 1\nb: ~\n  c: 3"
            })
    void oneInPlaceOfASpaceIsNamedWithItsLine(String yaml) {
        NAMES.forEach((character, name) -> assertThatThrownBy(() -> Rows.options(yaml.replace("~", character)))
                .isInstanceOf(ConfigException.class)
                .hasMessageMatching("test.yml:(2: error: this line|.*; line 2) has .*")
                .hasMessageContaining(name));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "a: x~y",
                "a: ~x~",
                "a: note:~x,~y",
                "a: [x~y, '~']",
                "'~a': 1",
                "a~b: 1",
                "a: |\n  ~x\n  ~y",
                "a: \"x\n  ~y\"",
                "\uFEFFa: x~ # ~"
            })
    void oneInsideAValueIsKept(String yaml) {
        NAMES.keySet()
                .forEach(character -> assertThat(Rows.options(yaml.replace("~", character))
                                .node()
                                .plain()
                                .toString())
                        .contains(character));
    }

    @Test
    void whatIsWrittenIsReadBack() {
        NAMES.keySet().forEach(character -> {
            Map<String, Object> plain = Map.of(character + "a", List.of(character + "b"));
            assertThat(Rows.options(YamlWriter.write(plain)).node().plain()).isEqualTo(plain);
        });
    }

    @Test
    void aControlCharacterIsNamedWithItsLine() {
        assertThatThrownBy(() -> Rows.options("a: 1\nb: \u001B"))
                .hasMessageStartingWith("test.yml:2: error: YAML does not allow the character U+001B");
    }
}
