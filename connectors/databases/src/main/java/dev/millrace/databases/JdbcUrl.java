package dev.millrace.databases;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.millrace.api.config.Secrets;
import java.net.URLDecoder;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The URL of a JDBC connection. Each driver has a syntax of its own, and may take credentials almost anywhere in it. */
record JdbcUrl(String text) {
    private static final Pattern SCHEME = Pattern.compile("jdbc:[\\w.-]+:");
    private static final Pattern PARAMETERS = Pattern.compile("[?;(]|[:/,][\\w.-]+=");
    private static final Pattern PLAIN_ADDRESS = Pattern.compile("//[\\w.-]+(:\\d+)?(/[\\w./-]*)?|[\\w./-]+");
    /** The parameters that some drivers take in place of a host and a path. */
    private static final Pattern PLACE = Pattern.compile(
            "(?i)(?<=[?&;(,/])(database(name)?|(current)?schema|servername|host|service_name|sid)=[\\w.-]+");

    private static final Pattern SECRET_PARAMETER =
            Pattern.compile("(?i)(?:pass|pwd|secret|token|key|credential)[\\w.-]*=(\\{[^}]*}|[^&;]*)");
    /** Matches {@code //user:password@}, and Oracle's {@code :user/password@}. */
    private static final Pattern USER_PASSWORD = Pattern.compile("(?://[^:/@]*:|:[^:/@]+/(?!/))(.*)@");

    private static final String SQLITE = "jdbc:sqlite:";

    JdbcUrl {
        if (!SCHEME.matcher(text).lookingAt()) {
            throw new IllegalArgumentException("write a URL such as jdbc:sqlite:shop.db");
        }
    }

    /** Names the database, without the credentials and without the parameters that do not say where it is. */
    @Override
    public String toString() {
        String scheme = SCHEME.matcher(text).results().findFirst().orElseThrow().group();
        String rest = text.substring(scheme.length());
        String address = PARAMETERS.split(rest, 2)[0];
        if (scheme.equals(SQLITE)) {
            String file = rest.split("\\?", 2)[0].replaceFirst("^file:", "");
            return scheme
                    + (file.isEmpty() || file.startsWith(":")
                            ? file
                            : Path.of(file).toAbsolutePath().normalize());
        }
        if (rest.lastIndexOf('@') >= address.length()) {
            // The at sign may be in a parameter, or it may end a password that has cut the address short.
            address = PLAIN_ADDRESS.matcher(address).matches() ? address : "";
        } else if (address.contains("@")) {
            address = "//" + address.substring(address.lastIndexOf('@') + 1).replaceFirst("^//", "");
        }
        return PLACE.matcher(SECRET_PARAMETER.matcher(rest).replaceAll(""))
                .results()
                .map(place -> ";" + place.group())
                .collect(Collectors.joining("", scheme + address, ""));
    }

    /** Takes this URL and its secrets out of a driver's message. A driver that misreads a URL may quote any piece of a password. */
    String hideIn(String message) {
        List<String> secrets = Stream.of(SECRET_PARAMETER, USER_PASSWORD)
                .flatMap(pattern -> pattern.matcher(text).results())
                .flatMap(match -> Stream.of(match.group(1), decoded(match.group(1))))
                .flatMap(secret -> Stream.concat(Stream.of(secret), Stream.of(secret.split("[:/@?&;=,(){}]", -1))))
                .toList();
        return Secrets.hide(message.replace(text, "the url"), secrets);
    }

    private static String decoded(String value) {
        try {
            return URLDecoder.decode(value, UTF_8);
        } catch (IllegalArgumentException notEncoded) {
            return value;
        }
    }
}
