package dev.millrace.api.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.millrace.api.page.BadValue;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The rules that the flat and the tree reader share, and those in which they differ. */
class SettingsTest {
    private static final Setting<Boolean> FLAG = Setting.flag("flag", false, "");
    private static final Plugin PLUGIN = () ->
            List.of(new ComponentType<>(Boolean.class, List.of("switch"), "", List.of(FLAG), keys -> keys.get(FLAG)));
    private static final Registry REGISTRY = new Registry(List.of(PLUGIN));

    private static Settings flat(Map<String, ?> values) {
        return Settings.flat(Node.of(values, Origin.of("a.conf")), REGISTRY, new Problems());
    }

    private static Settings tree(Map<String, ?> values) {
        return Settings.tree(Node.of(values, Origin.of("c.yml")), REGISTRY, warning -> {});
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
        place          | s3n://me:a/QQQ@bucket/x
        place          | me:QQQ@db:5432
        place          | jdbc:mysql://db/x?user=me&password=QQQ
        place          | https://db/x?sig=QQQ
        place          | host=db password=QQQ
        password       | QQQ
        store.accessKey | QQQ
        api_key        | QQQ
        Authorization  | QQQ
        command        | curl QQQ
        url            | https://hooks/QQQ
        declared       | QQQ
        """)
    void neitherReaderShowsASecret(String key, String value) {
        Setting<Boolean> plain = Setting.flag(key, false, "");
        Setting<Boolean> setting = key.equals("declared") ? plain.with(Setting.Trait.SECRET) : plain;
        for (Settings settings : List.of(flat(Map.of(key, value)), tree(Map.of(key, value)))) {
            settings.attempt(() -> settings.get(setting));
            settings.attempt(() -> settings.validate(setting, () -> {
                throw BadValue.of(value, "is wrong");
            }));
            settings.invalid(setting, "cannot use " + value + " here");
            settings.warn(setting, "would rather not use " + value + " here");
            assertThat(settings.problems().all())
                    .hasSize(4)
                    .allMatch(problem -> !problem.toString().contains("QQQ"));
        }
    }

    @Test
    void aMaskedValueKeepsTheFormOfItsMessage() {
        assertThat(flat(Map.of("place", "https://db/x?sig=QQQ")).invalid(Setting.text("place", ""), "is wrong"))
                .hasMessage("a.conf: error: place = https://db/x?sig=***: is wrong");
    }

    @Test
    void onlyFlumeIgnoresTheLetterCaseOfAType() {
        assertThat(flat(Map.of("type", "SWITCH")).create(Boolean.class)).isFalse();
        assertThatThrownBy(() -> tree(Map.of("type", "SWITCH")).create(Boolean.class))
                .hasMessageEndingWith("did you mean switch?");
    }

    @Test
    void eachReaderHasItsOwnBooleans() {
        assertThat(flat(Map.of("flag", "yes")).get(FLAG)).isFalse();
        assertThat(tree(Map.of("flag", "yes")).get(FLAG)).isTrue();
        assertThatThrownBy(() -> tree(Map.of("flag", "1")).get(FLAG)).hasMessageEndingWith("write true or false");
    }

    @Test
    void anErrorThatAFactoryOnlyRecordsStillFailsTheComponent() {
        ComponentType<String> lax = new ComponentType<>(String.class, List.of("lax"), "", List.of(), keys -> {
            keys.invalid(FLAG, "is missed");
            return "made";
        });
        assertThatThrownBy(() -> tree(Map.of()).create(lax, List.of())).hasMessage("c.yml: error: flag is missed");
    }
}
