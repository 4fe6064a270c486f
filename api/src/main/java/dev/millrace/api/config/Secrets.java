package dev.millrace.api.config;

import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Keeps secrets out of messages and displayed configs, for the agent and the loader alike. Besides the settings that are
 * declared as secrets, it recognises the credentials in a URL, and keys whose names suggest a secret.
 */
public final class Secrets {
    private static final String MASK = "***";

    private static final Pattern KEY =
            Pattern.compile("(?i)^(?!pass_).*pass|pwd|secret|token|credential|jaas|authorization|.key$|keyfile");

    /** A command or a URL can hold a secret anywhere, so it is hidden whole. */
    private static final Pattern OPAQUE_KEY = Pattern.compile("(?i)(^|\\.)(command|url)$");

    /** Nothing is known about a foreign plugin's keys, so more of them count as secrets. */
    private static final Pattern PLUGIN_KEY = Pattern.compile(KEY + "|pass|key");

    /** A shorter secret is hidden only where it is a whole word, since it would match parts of ordinary words. */
    private static final int MIN_SECRET_LENGTH = 4;

    /** A value that is masked already keeps the colon that follows it in a message. */
    private static final String NOT_MASKED = "(?!\\*\\*\\*: )";

    /** A password may hold any character, so this runs to the last at sign. */
    private static final Pattern URL_USER = Pattern.compile("://.*@");

    private static final Pattern BARE_USER = Pattern.compile("(?<![^\\s\"'])[\\w.-]++:(?!//)[^\\s\"]*@");
    private static final Pattern QUERY = Pattern.compile("([?;][\\w.-]++=)" + NOT_MASKED + "[^\\s\"]++");
    private static final Pattern PROPERTY = Pattern.compile(
            "(?i)((?:password|passwd|pwd|secret|token)=)" + NOT_MASKED + "('[^']*+'|\"[^\"]*+\"|[^\\s\"]++)");

    private Secrets() {}

    /** Whether a key's name suggests that its value holds a secret. */
    static boolean isSecretKey(String key) {
        return KEY.matcher(key).find() || OPAQUE_KEY.matcher(key).find();
    }

    /** Whether the value of a key must stay out of messages, by its declaration or by its name. */
    static boolean isSecret(Setting<?> setting, String key) {
        return setting.is(Setting.Trait.SECRET) || isSecretKey(key);
    }

    /** Lists the values in the config of a Flume or Ruby plugin that may be secrets. */
    public static List<String> valuesIn(Node config) {
        return values(config, false).toList();
    }

    private static Stream<String> values(Node node, boolean isSecret) {
        if (node instanceof Node.Mapping mapping) {
            return mapping.members().entrySet().stream()
                    .flatMap(member -> values(
                            member.getValue(),
                            isSecret || PLUGIN_KEY.matcher(member.getKey()).find()));
        }
        if (node instanceof Node.Sequence list) {
            return list.items().stream().flatMap(item -> values(item, isSecret));
        }
        Object value = node.plain();
        return isSecret && (value instanceof String || value instanceof Number)
                ? Stream.of(value.toString())
                : Stream.empty();
    }

    /** Masks the given secrets in a text, such as a plugin's error message. */
    public static String hide(String text, List<String> secrets) {
        String anySecret = secrets.stream()
                .filter(secret -> !secret.isEmpty())
                .sorted(Comparator.comparingInt(String::length).reversed())
                .map(secret -> secret.length() < MIN_SECRET_LENGTH
                        ? "(?<!\\w)" + Pattern.quote(secret) + "(?!\\w)"
                        : Pattern.quote(secret))
                .collect(Collectors.joining("|"));
        return anySecret.isEmpty() ? text : text.replaceAll(anySecret, MASK);
    }

    /** Masks the credentials and the parameters of any URL or connection string in a text. */
    public static String redact(String text) {
        String safe = URL_USER.matcher(text).replaceAll("://***@");
        safe = BARE_USER.matcher(safe).replaceAll("***@");
        safe = QUERY.matcher(safe).replaceAll("$1***");
        return PROPERTY.matcher(safe).replaceAll("$1***");
    }

    /** Returns a copy of a config that is safe to display. */
    public static Node mask(Node node) {
        if (node instanceof Node.Sequence list) {
            return new Node.Sequence(list.items().stream().map(Secrets::mask).toList(), node.origin());
        }
        if (node instanceof Node.Mapping mapping) {
            Map<String, Node> members = new LinkedHashMap<>(mapping.members());
            members.replaceAll((key, value) -> isSecretKey(key) || (key.equals("key") && isHashKey(value))
                    ? Node.of(MASK, value.origin())
                    : mask(value));
            return new Node.Mapping(members, node.origin());
        }
        return node.plain() instanceof String text && text.contains("://")
                ? Node.of(redact(text), node.origin())
                : node;
    }

    /** The bare word also names a map's key type, which is a mapping, and a JSON path. */
    private static boolean isHashKey(Node value) {
        return value instanceof Node.Scalar scalar && !scalar.text().startsWith("$");
    }
}
