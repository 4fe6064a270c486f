package dev.millrace.records.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.millrace.api.config.ConfigException;
import dev.millrace.api.config.Origin;
import dev.millrace.api.config.Registry;
import dev.millrace.api.config.Setting;
import dev.millrace.api.config.Settings;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class UnknownKeyTest {
    private static final List<Setting<?>> DECLARED = List.of(
            Setting.flag("ssl", false, ""),
            Setting.text("default_timezone", "").byDefault("UTC"),
            Setting.text("password", "").with(Setting.Trait.SECRET),
            Setting.text("host", ""),
            Setting.text("fetch_rows", ""),
            Setting.ignored("batch_size", ""),
            Setting.list("filters", ""));

    private static List<String> warnings(String yaml) {
        List<String> warnings = new ArrayList<>();
        Settings.tree(
                        YamlReader.parse(yaml, Origin.of("c.yml")),
                        new Registry(List.of()),
                        warning -> warnings.add(warning.message()))
                .check(DECLARED);
        return warnings;
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
        SSL: true                   | SSL is not a known option; write `ssl: true` instead, or remove the line
        default_time_zone: Etc/GMT-9 | write `default_timezone: Etc/GMT-9` instead
        filter: [{type: a}]         | write `filters:` instead and keep the value
        {filter: [a], filters: [b]} | remove it, or move its value to filters on line 1
        pasword: s3cret             | write `password:` instead and keep the value
        Host: me:s3cret@db          | write `host:` instead and keep the value
        {password:s3cret}           | password needs a colon and a space
        """)
    void aMisspellingThatMattersStopsWithTheLineToWrite(String yaml, String message) {
        assertThatThrownBy(() -> warnings(yaml))
                .isInstanceOf(ConfigException.class)
                .hasMessageContaining(message)
                .hasMessageNotContaining("s3cret");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
        fetch_row: 10          | has no effect; write `fetch_rows: 10` instead
        batchsize: 10          | batchsize is not a known option and has no effect
        default_time_zone: UTC | has no effect; write `default_timezone: UTC` instead
        {SSL: true, ssl: true} | has no effect; remove it
        comment: hello         | comment is not a known option and has no effect
        {password: a,s3cret}   | put quotes around a value that has a comma
        """)
    void anyOtherKeyIsAWarning(String yaml, String message) {
        assertThat(warnings(yaml)).singleElement().asString().contains(message).doesNotContain("s3cret");
    }
}
