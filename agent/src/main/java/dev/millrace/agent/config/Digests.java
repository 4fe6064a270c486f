package dev.millrace.agent.config;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.millrace.api.config.Settings;
import java.util.TreeMap;
import java.util.UUID;
import java.util.regex.Pattern;

/** Tells whether a component's settings have changed, without keeping them. */
final class Digests {
    /** A renewed certificate counts as a change, though its path is the same. */
    private static final Pattern NAMES_A_FILE = Pattern.compile("(?i).*(store(\\.location)?|keytab|records)");

    private Digests() {}

    static String of(Settings settings) {
        StringBuilder all = new StringBuilder();
        new TreeMap<>(settings.asMap())
                .forEach((key, value) -> all.append(key + "=" + value + "\n"
                        + (NAMES_A_FILE.matcher(key).matches()
                                ? settings.file(key).lastModified()
                                : 0)));
        return UUID.nameUUIDFromBytes(all.toString().getBytes(UTF_8)).toString();
    }
}
