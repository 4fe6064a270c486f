package dev.millrace.agent.config;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.millrace.api.config.Settings;
import java.util.TreeMap;
import java.util.UUID;

/** Tells whether a component's settings have changed, without keeping them. */
final class Digests {
    private Digests() {}

    /**
     * Covers the content of the files that the settings name. Take it before the component reads those, so that an edit
     * in between shows as a change at the next reload.
     */
    static String of(Settings settings) {
        StringBuilder all = new StringBuilder();
        new TreeMap<>(settings.asMap()).forEach((key, value) -> all.append(key + "=" + value + "\n"));
        NamedFiles.of(settings).forEach(file -> all.append(UUID.nameUUIDFromBytes(NamedFiles.content(file))));
        return UUID.nameUUIDFromBytes(all.toString().getBytes(UTF_8)).toString();
    }
}
