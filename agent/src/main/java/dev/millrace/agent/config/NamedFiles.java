package dev.millrace.agent.config;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.millrace.api.config.Settings;
import java.io.File;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.LinkedHashSet;
import java.util.Set;
import java.util.regex.Pattern;

/** Finds the local files that components read when they start. An edit of one counts as an edit of the config. */
final class NamedFiles {
    private static final int MAX_BYTES = 16 << 20;
    private static final int MAX_FILES = 1000;
    private static final Pattern FILE_KEY =
            Pattern.compile("(?i).*((key|trust)store(\\.location)?|keytab|records|schemaURL)");
    private static final Pattern JAAS_KEYTAB = Pattern.compile("keyTab\\s*=\\s*\"([^\"]+)\"");
    private static final Pattern LIQUID_INCLUDE = Pattern.compile("\\{%-?\\s*include\\s+['\"]([^'\"]+)");

    private NamedFiles() {}

    /** The files that some settings name and that exist now, in a stable order. */
    static Set<File> of(Settings settings) {
        Set<File> files = new LinkedHashSet<>();
        var values = settings.asMap();
        for (String key : settings.keys()) {
            String value = values.getOrDefault(key, "");
            if (FILE_KEY.matcher(key).matches()) {
                // Some components look beside the config first, and others only in the working folder.
                File file = settings.file(key);
                add(file, file.getAbsoluteFile().getParent(), files);
                files.add(new File(value.replaceFirst("^file:", "")));
            } else if (key.endsWith("jaas.config")) {
                JAAS_KEYTAB.matcher(value).results().forEach(keytab -> files.add(new File(keytab.group(1))));
            }
        }
        files.removeIf(file -> !file.isFile());
        return files;
    }

    /** Adds a file and, if it is a template, what it includes. Includes are relative to the outermost template. */
    private static void add(File file, String folder, Set<File> files) {
        if (files.size() < MAX_FILES && files.add(file) && file.getName().endsWith(".liquid") && file.isFile()) {
            LIQUID_INCLUDE.matcher(new String(content(file), UTF_8)).results().forEach(include -> {
                File named = include.group(1).startsWith("/")
                        ? new File(include.group(1))
                        : new File(folder, include.group(1));
                add(new File(named.getParent(), "_" + named.getName() + ".yml.liquid"), folder, files);
            });
        }
    }

    /** Empty if the file cannot be read, which the component that needs it reports. */
    static byte[] content(File file) {
        try (InputStream in = new FileInputStream(file)) {
            return in.readNBytes(MAX_BYTES);
        } catch (IOException e) {
            return new byte[0];
        }
    }
}
