package dev.millrace.api.config;

import java.util.LinkedHashMap;
import java.util.Map;
import java.util.regex.Pattern;

/** Recognises secrets that no setting declares: those in a URL, and those under the keys of a plugin. */
public final class Secrets {
    private static final Pattern KEY =
            Pattern.compile("(?i)^(?!pass_).*pass|pwd|secret|token|credential|jaas|authorization|(api|_)key$|keyfile");
    /** A password may hold any character, so this runs to the last at sign. */
    private static final Pattern URL_USER = Pattern.compile("://.*@");

    private static final Pattern BARE_USER = Pattern.compile("(?<![^\\s\"'])[\\w.-]++:(?!//)[^\\s\"]*@");
    private static final Pattern QUERY = Pattern.compile("([?;][\\w.-]++=)[^\\s\"]++");
    private static final Pattern PROPERTY =
            Pattern.compile("(?i)((?:password|passwd|pwd|secret|token)=)('[^']*+'|\"[^\"]*+\"|[^\\s\"]++)");

    private Secrets() {}

    /** Whether a key's name suggests that its value is a secret. */
    public static boolean isSecretKey(String key) {
        return KEY.matcher(key).find();
    }

    /** Whether the value of a key must stay out of messages, by its declaration or by its name. */
    static boolean isSecret(Setting<?> setting, String key) {
        return setting.is(Setting.Trait.SECRET) || isSecretKey(key);
    }

    /** The text with stars for the credentials and parameters of any URL or connection string in it. */
    public static String redact(String text) {
        String safe = URL_USER.matcher(text).replaceAll("://***@");
        safe = BARE_USER.matcher(safe).replaceAll("***@");
        safe = QUERY.matcher(safe).replaceAll("$1***");
        return PROPERTY.matcher(safe).replaceAll("$1***");
    }

    /** A copy of a config that is fit to display. A command or a {@code url} can hold a secret anywhere, so it is hidden whole. */
    public static Node mask(Node node) {
        if (node instanceof Node.Sequence list) {
            return new Node.Sequence(list.items().stream().map(Secrets::mask).toList(), node.origin());
        }
        if (node instanceof Node.Mapping mapping) {
            Map<String, Node> members = new LinkedHashMap<>(mapping.members());
            members.replaceAll((key, value) ->
                    isSecretKey(key) || key.matches("(?i)command|url") ? Node.of("***", value.origin()) : mask(value));
            return new Node.Mapping(members, node.origin());
        }
        return node.plain() instanceof String text && text.contains("://")
                ? Node.of(redact(text), node.origin())
                : node;
    }
}
