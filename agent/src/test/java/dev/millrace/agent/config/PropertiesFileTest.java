package dev.millrace.agent.config;

import static org.assertj.core.api.Assertions.assertThat;

import dev.millrace.api.config.Origin;
import dev.millrace.api.config.Problems;
import java.io.IOException;
import java.io.StringReader;
import java.util.HashMap;
import java.util.Map;
import java.util.Properties;
import java.util.stream.Collectors;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.Chars;
import net.jqwik.api.constraints.StringLength;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PropertiesFileTest {
    private static final Origin FILE = Origin.of("agent.conf");

    private final Problems problems = new Problems();

    @Property(seed = "1994", tries = 2000)
    void readsWhatJavaReads(
            @ForAll @Chars({'a', 'b', 'c', '=', ':', ' ', '\n', '\\', '#', '!', '한'}) @StringLength(max = 30)
                    String lines)
            throws IOException {
        String text = "first=" + lines + "\n\n";
        Properties java = new Properties();
        java.load(new StringReader(text));
        Map<String, String> ours = new HashMap<>();
        PropertiesFile.parse(text, FILE, problems).forEach((key, value) -> ours.put(key, (String) value.unwrapped()));
        ours.remove("");

        assertThat(ours)
                .isEqualTo(java.stringPropertyNames().stream()
                        .filter(key -> !key.isEmpty())
                        .collect(Collectors.toMap(
                                key -> key, key -> java.getProperty(key).trim())));
    }

    @Test
    void aKeyKnowsItsLineWhateverTheLineEnds() {
        var values =
                PropertiesFile.parse((char) 0xfeff + "a = 1 \r\n# comment \\\r\nb = 2 \\\r\n  3\rc 4", FILE, problems);

        assertThat(values.entrySet())
                .map(entry -> entry.getKey() + "=" + entry.getValue().unwrapped() + "@"
                        + entry.getValue().origin().lineNumber())
                .containsExactlyInAnyOrder("a=1@1", "b=2 3@3", "c=4@5");
    }

    private String substitute(String text) {
        var values = PropertiesFile.parse("base=/data/${env:STAGE}\nloop=${loop}\nkey=" + text, FILE, problems);
        Properties system = new Properties();
        system.setProperty("site", "seoul");
        return new Substitution(values, Map.of("STAGE", "prod"), system, problems).apply(values.get("key"));
    }

    @ParameterizedTest
    @CsvSource({
        "${base}/${sys:site}, /data/prod/seoul",
        "${env:UNSET:-${sys:site}}, seoul",
        "echo ${STAGE} ${open, echo ${STAGE} ${open",
        "$${env:STAGE}, ${env:STAGE}"
    })
    void substitutes(String text, String expected) {
        assertThat(substitute(text)).isEqualTo(expected);
        assertThat(problems.all()).isEmpty();
    }

    @Test
    void aLoopIsAnErrorAndAnUnsetVariableAWarning() {
        substitute("${env:UNSET}${loop}");

        assertThat(problems.all())
                .map(Object::toString)
                .containsExactly(
                        "agent.conf:3: warning: ${env:UNSET} is not set, and stays as typed",
                        "agent.conf:3: error: ${...} refers to itself, or expands too far");
    }
}
