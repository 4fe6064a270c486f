package dev.millrace.agent.config;

import com.typesafe.config.ConfigObject;
import com.typesafe.config.ConfigValue;
import dev.millrace.api.config.Origin;
import dev.millrace.api.config.Problems;
import java.util.Locale;
import java.util.Map;
import java.util.Properties;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;

/** Fills in {@code ${env:X}}, {@code ${sys:x}}, {@code ${other.key}} and the like. An unknown name stays as it was typed. */
final class Substitution {
    private static final int MAX_DEPTH = 20;
    private static final int MAX_LOOKUPS = 10_000;
    private static final int MAX_LENGTH = 1 << 20;

    private final ConfigObject file;
    private final Map<String, String> environment;
    private final Properties system;
    private final Problems problems;
    private final BiFunction<String, Origin, @Nullable String> secrets;
    private int lookups;

    Substitution(ConfigObject file, Map<String, String> environment, Properties system, Problems problems) {
        this(file, environment, system, problems, (expression, line) -> null);
    }

    private Substitution(
            ConfigObject file,
            Map<String, String> environment,
            Properties system,
            Problems problems,
            BiFunction<String, Origin, @Nullable String> secrets) {
        this.secrets = secrets;
        this.file = file;
        this.environment = environment;
        this.system = system;
        this.problems = problems;
    }

    /** Returns a substitution that also fills in references to config filters. A secret is never expanded further. */
    Substitution with(SecretValues values) {
        return new Substitution(file, environment, system, problems, values::resolve);
    }

    String apply(ConfigValue value) {
        lookups = 0;
        try {
            return expand(value.unwrapped().toString(), PropertiesFile.originOf(value), 0)
                    .trim();
        } catch (IllegalArgumentException e) {
            problems.error(PropertiesFile.originOf(value), String.valueOf(e.getMessage()));
            return value.unwrapped().toString();
        }
    }

    private String expand(String text, Origin origin, int depth) {
        StringBuilder out = new StringBuilder();
        int from = 0;
        for (int open; (open = text.indexOf("${", from)) >= 0; ) {
            if (depth > MAX_DEPTH || ++lookups > MAX_LOOKUPS || out.length() > MAX_LENGTH) {
                throw new IllegalArgumentException("${...} refers to itself, or expands too far");
            }
            if (open > from && text.charAt(open - 1) == '$') {
                out.append(text, from, open).append('{');
                from = open + 2;
                continue;
            }
            int close = closingBrace(text, open);
            if (close < 0) {
                break;
            }
            String value = resolve(expand(text.substring(open + 2, close), origin, depth + 1), origin, depth);
            out.append(text, from, open).append(value != null ? value : text.substring(open, close + 1));
            from = close + 1;
        }
        return out.append(text, from, text.length()).toString();
    }

    private static int closingBrace(String text, int open) {
        int nesting = 0;
        for (int at = open; at < text.length(); at++) {
            if (text.startsWith("${", at)) {
                nesting++;
            } else if (text.charAt(at) == '}' && --nesting == 0) {
                return at;
            }
        }
        return -1;
    }

    private @Nullable String resolve(String expression, Origin origin, int depth) {
        String secret = secrets.apply(expression, origin);
        if (secret != null) {
            return secret;
        }
        String[] nameAndDefault = expression.split(":-", 2);
        String name = nameAndDefault[0];
        ConfigValue other = file.get(name);
        String value = other != null ? expand(other.unwrapped().toString(), origin, depth + 1) : lookUp(name);
        if (value == null && nameAndDefault.length == 2) {
            return nameAndDefault[1];
        }
        if (value == null && name.matches("(env|sys):.*")) {
            problems.warning(origin, "${" + name + "} is not set, and stays as typed");
        }
        return value;
    }

    private @Nullable String lookUp(String name) {
        String[] parts = name.split(":", 2);
        if (parts.length == 1) {
            return system.getProperty("propertiesImplementation", "").endsWith(".EnvVarResolverProperties")
                    ? environment.get(name)
                    : null;
        }
        return switch (parts[0].toLowerCase(Locale.ROOT)) {
            case "env" -> environment.get(parts[1]);
            case "sys" -> parts[1].isEmpty() ? null : system.getProperty(parts[1]);
            case "java" -> parts[1].equals("version") ? "Java version " + system.getProperty("java.version") : null;
            case "date" ->
                new java.text.SimpleDateFormat(parts[1], Locale.getDefault()).format(System.currentTimeMillis());
            default -> null;
        };
    }
}
