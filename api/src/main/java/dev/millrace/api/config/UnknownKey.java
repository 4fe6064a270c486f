package dev.millrace.api.config;

import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;

/**
 * A key that no setting declares. Flume and Embulk ignore such keys, so configs in use have them, and most only get a
 * warning. In a YAML config, a misspelt key is an error if ignoring it could change the data or make the run less safe.
 *
 * @param prefix the path to the mapping, such as {@code in.parser.}
 */
record UnknownKey(String prefix, String key, Node value, Node.Mapping parent) {
    /** Options that only affect speed, patience or what is displayed. */
    private static final Set<String> TUNING = Set.of(
            "application_name",
            "connect_timeout",
            "fetch_rows",
            "guess_sample_buffer_bytes",
            "level",
            "max_threads",
            "preview_sample_rows",
            "socket_timeout");

    private static final Pattern PRINTABLE_LINE = Pattern.compile("[ [^\\p{C}\\p{Z}]]{1,120}");

    Problems.Problem problem(List<Setting<?>> declared, Dialect dialect) {
        List<String> known = declared.stream().map(Setting::key).toList();
        if (dialect == Dialect.FLUME) {
            return problem(
                    false,
                    prefix + key + " is not a known key and has no effect"
                            + (Spelling.nearest(key, known).isPresent()
                                    ? Spelling.hint(key, known)
                                    : familyHint(declared)));
        }
        // Without a space after the colon, as in {password:abc}, the value is part of the key and must not be shown.
        String name = key.replaceFirst("(?s)[:=].*", "");
        Optional<Setting<?>> meant =
                Spelling.nearest(name, known).map(known::indexOf).map(declared::get);
        if (meant.isEmpty()) {
            return problem(
                    false,
                    mayBeRestOfSecret()
                            ? "a key without a value has no effect; put quotes around a value that has a comma"
                            : prefix + name + " is not a known option and has no effect");
        }
        if (!name.equals(key)) {
            return problem(
                    true,
                    prefix + name + " needs a colon and a space before its value; write `"
                            + meant.get().key() + ": ...`");
        }
        boolean harmless = isHarmless(meant.get());
        return problem(
                !harmless,
                prefix + name + " is not a known option" + (harmless ? " and has no effect; " : "; ")
                        + advice(meant.get()));
    }

    /** Suggests the step that a key may lack, such as {@code consumer} in {@code kafka.security.protocol}. */
    private String familyHint(List<Setting<?>> declared) {
        String stem = key.substring(0, key.indexOf('.') + 1);
        List<String> meant = declared.stream()
                .filter(setting -> setting.is(Setting.Trait.FAMILY)
                        && !stem.isEmpty()
                        && setting.key().startsWith(stem))
                .map(family -> family.key() + "." + key.substring(stem.length()))
                .toList();
        return meant.isEmpty() ? "" : "; did you mean " + String.join(" or ", meant) + "?";
    }

    private Problems.Problem problem(boolean isError, String message) {
        return new Problems.Problem(isError, value.origin(), message);
    }

    /** YAML reads {@code {password: ab,cd}} as a short password and a key {@code cd}. */
    private boolean mayBeRestOfSecret() {
        return value.plain() == null && parent.members().keySet().stream().anyMatch(Secrets::isSecretKey);
    }

    private boolean isHarmless(Setting<?> meant) {
        Node given = parent.members().get(meant.key());
        boolean sameAsInEffect = given != null
                ? Objects.equals(given.plain(), value.plain())
                : value instanceof Node.Scalar scalar && meant.defaultText().equals(Optional.of(scalar.text()));
        return sameAsInEffect || meant.is(Setting.Trait.IGNORED) || TUNING.contains(meant.key());
    }

    private String advice(Setting<?> meant) {
        Node given = parent.members().get(meant.key());
        if (given != null) {
            return "remove it, or move its value to " + meant.key() + " on line "
                    + given.origin().line();
        }
        if (value instanceof Node.Scalar scalar && !Secrets.isSecret(meant, meant.key())) {
            String text = scalar.text();
            boolean needsQuotes = scalar.plain() instanceof String && !text.matches("[\\p{L}/][\\p{L}\\w./+-]*");
            String line = meant.key() + ": " + (needsQuotes ? "'" + text.replace("'", "''") + "'" : text);
            if (PRINTABLE_LINE.matcher(line).matches() && line.equals(Secrets.redact(line))) {
                return "write `" + line + "` instead, or remove the line";
            }
        }
        return "write `" + meant.key() + ":` instead and keep the value, or remove it";
    }
}
