package dev.millrace.agent.config;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.typesafe.config.ConfigFactory;
import com.typesafe.config.ConfigObject;
import com.typesafe.config.ConfigOrigin;
import com.typesafe.config.ConfigOriginFactory;
import com.typesafe.config.ConfigValue;
import com.typesafe.config.ConfigValueFactory;
import dev.millrace.api.Failures;
import dev.millrace.api.config.Origin;
import dev.millrace.api.config.Problems;
import java.io.IOException;
import java.io.InputStream;
import java.io.StringReader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;

/**
 * Reads a Java properties file as UTF-8. The result is flat: each key is one name, dots included. Each value is trimmed text,
 * before substitution, and its origin has the line of its key.
 */
final class PropertiesFile {
    private static final int MAX_BYTES = 16 << 20;
    private static final char BYTE_ORDER_MARK = 0xfeff;
    private static final char REPLACEMENT = 0xfffd;

    private static final String NOT_UTF_8 = "this line is not UTF-8; save the file as UTF-8";

    private PropertiesFile() {}

    static Origin originOf(ConfigValue value) {
        return new Origin(value.origin().filename(), value.origin().lineNumber());
    }

    /** Reads a file. If a key appears twice, the last value wins. */
    static ConfigObject read(Path file, Problems problems) {
        Origin origin = Origin.of(file);
        try (InputStream in = Files.newInputStream(file)) {
            byte[] bytes = in.readNBytes(MAX_BYTES + 1);
            String text = new String(bytes, UTF_8);
            if (bytes.length > MAX_BYTES) {
                problems.error(
                        origin, "a config may have " + (MAX_BYTES >> 20) + " MiB at most; is this the right file?");
            } else if (text.indexOf(0) >= 0) {
                problems.error(origin, "this is not UTF-8 text (it may be UTF-16); save it as UTF-8");
            } else {
                return parse(text, origin, problems);
            }
        } catch (IOException e) {
            problems.error(origin, "cannot be read: " + Failures.describe(e));
        }
        return ConfigFactory.empty().root();
    }

    static ConfigObject parse(String text, Origin file, Problems problems) {
        Map<String, ConfigValue> values = new LinkedHashMap<>();
        List<String> lines = text.substring(text.indexOf(BYTE_ORDER_MARK) == 0 ? 1 : 0)
                .lines()
                .toList();
        for (int next = 0; next < lines.size(); ) {
            int first = next++;
            boolean comment = lines.get(first).matches("(?s)[ \\t\\f]*[#!].*");
            while (!comment && next < lines.size() && continues(lines.get(next - 1))) {
                next++;
            }
            Origin origin = file.atLine(first + 1);
            String raw = String.join("\n", lines.subList(first, next));
            Properties entry = new Properties();
            try {
                entry.load(new StringReader(raw));
            } catch (IOException | IllegalArgumentException e) {
                problems.error(origin, "\\u needs four hex digits; double a backslash that is meant as one");
            }
            // Bad bytes matter only in a key that is used, so the error travels with the value, as a comment of its
            // origin.
            ConfigOrigin place = ConfigOriginFactory.newFile(file.file())
                    .withLineNumber(origin.line())
                    .withComments(raw.indexOf(REPLACEMENT) < 0 ? List.of() : List.of(NOT_UTF_8));
            entry.stringPropertyNames()
                    .forEach(key -> values.put(
                            key,
                            ConfigValueFactory.fromAnyRef(entry.getProperty(key).trim())
                                    .withOrigin(place)));
        }
        return ConfigValueFactory.fromMap(values);
    }

    private static boolean continues(String line) {
        int end = line.length();
        while (end > 0 && line.charAt(end - 1) == '\\') {
            end--;
        }
        return (line.length() - end) % 2 == 1;
    }
}
