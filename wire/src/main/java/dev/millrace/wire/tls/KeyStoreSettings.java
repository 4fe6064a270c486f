package dev.millrace.wire.tls;

import dev.millrace.api.Failures;
import dev.millrace.api.config.Setting;
import dev.millrace.api.config.Settings;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The three keys of a key store or a trust store, each with Flume's fallbacks in system properties and variables. */
record KeyStoreSettings(String property, Setting<String> file, Setting<String> password, Setting<String> type) {
    static KeyStoreSettings named(String key, String property, String about, String... oldPasswordKeys) {
        return new KeyStoreSettings(
                "javax.net.ssl." + property,
                Setting.text(key, about + " By default `javax.net.ssl." + property + "`.")
                        .namingFile(),
                Setting.text(key + "-password", "Its password.")
                        .formerly(oldPasswordKeys)
                        .with(Setting.Trait.SECRET),
                Setting.text(key + "-type", "Its type. JKS also reads PKCS12.").byDefault("JKS"));
    }

    List<Setting<?>> settings() {
        return List.of(file, password, type);
    }

    char @Nullable [] passwordIn(Settings settings) {
        return find(settings, password, "Password", "PASSWORD")
                .map(String::toCharArray)
                .orElse(null);
    }

    /** Empty if no file is named. */
    Optional<KeyStore> load(Settings settings) {
        return find(settings, file, "", "PATH").map(path -> {
            try (InputStream in = Files.newInputStream(Path.of(path))) {
                KeyStore store = KeyStore.getInstance(
                        find(settings, type, "Type", "TYPE").orElse(settings.get(type)));
                store.load(in, passwordIn(settings));
                return store;
            } catch (IOException | GeneralSecurityException e) {
                throw settings.invalid(file, "cannot be opened: " + Failures.describe(e));
            }
        });
    }

    private Optional<String> find(Settings settings, Setting<String> setting, String propertyEnd, String variableEnd) {
        return Tls.find(
                settings,
                setting,
                property + propertyEnd,
                "FLUME_SSL_" + file.key().toUpperCase(Locale.ROOT) + "_" + variableEnd);
    }
}
