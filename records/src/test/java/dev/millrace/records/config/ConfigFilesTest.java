package dev.millrace.records.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.millrace.api.config.ConfigException;
import dev.millrace.api.config.Origin;
import dev.millrace.records.Rows;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ConfigFilesTest {
    @TempDir
    Path folder;

    @Test
    void aMisspeltOptionNamesItsLineAndTheNearestOne() {
        assertThatThrownBy(() -> Rows.parse("type: csv\nskip_header_line: 1\ncolumns: [{name: a, type: long}]", ""))
                .hasMessage(
                        "test.yml:2: error: skip_header_line is not a known option; write `skip_header_lines: 1` instead, or remove the line");
        assertThatThrownBy(() ->
                        Rows.parse("type: csv\ncolumns:\n- {name: a, type: long}\n- {name: b, type: integer}", ""))
                .hasMessageStartingWith("test.yml:4: error: columns.type \"integer\": write one of boolean, long");
    }

    @Test
    void namesKeepTheirSpellingThroughAliasesAndRewriting() throws IOException {
        String yaml =
                "{type: csv, columns: [&a {name: no, type: long}, {<<: *a, name: 2020-01-01}, {<<: *a, name: 007}, {<<: *a, name: '서울: #'}]}";
        assertThat(Rows.parse(YamlWriter.write(Rows.options(yaml).node()), "").names())
                .containsExactly("no", "2020-01-01", "007", "서울: #");
    }

    @Test
    void aStateLineKeepsEveryCharacterAndType() throws IOException {
        Random random = new Random(1);
        List<Object> values =
                new ArrayList<>(List.of("no", "007", "null", "", " a: #", 7, -1L << 40, 0.5, true, Map.of()));
        IntStream.concat(IntStream.range(0, 0x2100), random.ints(2000, 0xe000, Character.MAX_CODE_POINT))
                .forEach(character -> values.add("a" + Character.toString(character) + " b"));
        Map<String, ?> state = Map.of("서울\u0085".repeat(100), values, "short", "a");
        Path file = Files.writeString(folder.resolve("state"), "tasks:\n- " + YamlWriter.writeLine(state) + "\n");

        assertThat(YamlReader.readState(file).plain()).isEqualTo(Map.of("tasks", List.of(state)));
    }

    @Test
    void aSyntaxErrorDoesNotQuoteTheFile() {
        assertThatThrownBy(() -> Rows.options("a: 1\npassword: s3cret: x"))
                .hasMessageStartingWith("test.yml:2: error: this is not valid YAML")
                .hasMessageNotContaining("s3cret");
    }

    @Test
    void aliasesCannotBlowAFileUp() {
        String bomb = "a0: &a0 [x]\n"
                + IntStream.range(1, 40)
                        .mapToObj(n -> "a" + n + ": &a" + n + " [*a" + (n - 1) + ", *a" + (n - 1) + "]\n")
                        .collect(Collectors.joining());
        assertThatThrownBy(() -> Rows.options(bomb)).hasMessageContaining("expand too far");
    }

    @Test
    void aTemplateTakesDefaultsConditionsAndIncludes() throws IOException {
        Files.writeString(folder.resolve("_part.yml.liquid"), "{{ who | upcase }}-{{ env.A }}");
        assertThat(Liquid.render(
                        "{% include 'part', who: 'me' %} {{ env.B | default: 'b' }}{% if env.C %}{{ env.C }}{% endif %}",
                        folder.resolve("c.yml.liquid"), Map.of("A", "a")))
                .isEqualTo("ME-a b");
    }

    @Test
    void anUnsetVariableAndAnEndlessIncludeAreErrors() throws IOException {
        Files.writeString(folder.resolve("_self.yml.liquid"), "{% include 'self' %}");
        Path file = folder.resolve("c.yml.liquid");
        assertThatThrownBy(() -> Liquid.render("a: 1\nb: {{ env.GONE | upcase }}", file, Map.of()))
                .hasMessageStartingWith(file + ":2: error: env.GONE is not set");
        assertThatThrownBy(() -> Liquid.render("{% include 'self' %}", file, Map.of()))
                .hasMessageContaining("does it include itself?");
    }

    @Test
    void aPasswordThatLooksLikeAnAliasIsNotShown() {
        assertThatThrownBy(() -> YamlReader.parse("password: *s3cret", Origin.GENERATED))
                .hasMessageContaining("put quotes")
                .hasMessageNotContaining("s3cret");
    }

    @Test
    void aMissingOrUnreadableFileIsAConfigError() throws IOException {
        Path template = Files.writeString(folder.resolve("c.yml.liquid"), "a: 1\n{% include 'gone' %}");
        assertThatThrownBy(() -> YamlReader.read(template))
                .isInstanceOf(ConfigException.class)
                .hasMessageStartingWith(template + ":2: error: there is no file " + folder.resolve("_gone.yml.liquid"));
        assertThatThrownBy(() -> YamlReader.read(folder.resolve("gone.yml"))).isInstanceOf(ConfigException.class);
        assertThatThrownBy(() -> YamlReader.read(folder)).isInstanceOf(ConfigException.class);
    }
}
