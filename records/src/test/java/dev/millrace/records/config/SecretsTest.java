package dev.millrace.records.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.millrace.api.config.ConfigException;
import dev.millrace.api.config.Node;
import dev.millrace.api.config.Secrets;
import dev.millrace.api.config.Setting;
import dev.millrace.api.config.Settings;
import dev.millrace.api.page.BadValue;
import dev.millrace.records.Rows;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SecretsTest {
    @ParameterizedTest
    @ValueSource(
            strings = {
                "s3://me:QQQ@db/x",
                "https://QQQ@db",
                "postgres://me:a/QQQ@ QQQ@db/x",
                "me:QQQ@db:5432",
                "jdbc:mysql://db/x?user=me&password=QQQ",
                "https://db/x?sig=QQQ",
                "jdbc:sqlserver://db;pwd=QQQ",
                "host=db password=QQQ",
                "s3://me:QQQ4567890123456789012345678901234567890123456789012345678901234567890123456789@db"
            })
    void aRefusedValueIsShownWithoutItsCredentials(String url) {
        Settings options = Rows.options("place: '" + url + "'");
        Setting<String> place = Setting.text("place", "");
        assertThat(options.invalid(place, "cannot use " + url))
                .hasMessageContaining("db")
                .hasMessageNotContaining("QQQ");
        assertThatThrownBy(() -> options.validate(place, () -> {
                    throw BadValue.of(url, "is wrong");
                }))
                .hasMessageNotContaining("QQQ");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "*QQQ",
                "!!QQQ",
                "!a!QQQ",
                "|QQQ",
                ">QQQ",
                "\"a\\QQQ\"",
                "\"a\\xQQQ\"",
                "'a'QQQ",
                "[QQQ",
                "@QQQ",
                "!%QQQ"
            })
    void aSyntaxErrorShowsNoPartOfAPassword(String password) {
        assertThatThrownBy(() -> Rows.options("password: " + password))
                .isInstanceOf(ConfigException.class)
                .hasMessageNotContaining("Q");
    }

    @Test
    void otherTextIsLeftAlone() {
        String text = "write a@b.example, hdfs://host:8020/a or a = ? in c.yml:3";
        assertThat(Secrets.redact(text)).isEqualTo(text);
    }

    @Test
    void aDisplayedConfigHasNoSecrets() {
        Node config = Rows.options("""
            {uri: 'mongodb://me:QQQ@db/x', options: {pwd: QQQ}, apikey: QQQ, headers: [{Authorization: QQQ}],
             command: curl QQQ, db_pass_word: QQQ, pass_through: kept, merge_keys: [id], pattern: 'a:b@c;d=e'}""").node();
        assertThat(YamlWriter.write(Secrets.mask(config)))
                .doesNotContain("QQQ")
                .contains("mongodb://***@db/x", "kept", "[id]", "a:b@c;d=e");
    }
}
