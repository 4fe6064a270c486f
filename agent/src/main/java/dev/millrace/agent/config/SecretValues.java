package dev.millrace.agent.config;

import dev.millrace.api.Failures;
import dev.millrace.api.KnownSecrets;
import dev.millrace.api.config.Origin;
import dev.millrace.api.config.Problems;
import dev.millrace.api.config.Secrets;
import dev.millrace.api.config.Setting;
import dev.millrace.api.config.Settings;
import dev.millrace.api.config.Spelling;
import dev.millrace.api.config.ValueType;
import dev.millrace.api.page.BadValue;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Fills in the references to an agent's config filters, and keeps what they give out of the config's problems. */
final class SecretValues {
    static final Setting<List<String>> FILTERS =
            Setting.of("configfilters", ValueType.NAMES, "The names of the config filters.");

    /** The quotes around the key may be single, double or missing. */
    private static final Pattern REFERENCE = Pattern.compile("([^\\[\\s:]+)\\[(['\"]?)(.+)\\2]");

    private final Map<String, ConfigFilter> filters = new HashMap<>();
    private final List<String> names;
    private final Problems problems;
    private final Map<String, String> fetched = new HashMap<>();
    private final Map<String, String> failures = new HashMap<>();

    /** For each line that uses a filter, the texts that a message about that line must not show. */
    private final Map<Origin, List<String>> hidden = new HashMap<>();

    /** Makes the filters that an agent's settings declare. Nothing is fetched until a reference is resolved. */
    SecretValues(Settings agent) {
        problems = agent.problems();
        names = agent.find(FILTERS).orElse(List.of());
        for (String name : names) {
            Settings keys = agent.under(FILTERS.key() + "." + name, agent.origin(FILTERS));
            keys.attempt(() -> keys.create(ConfigFilter.class)).ifPresent(filter -> filters.put(name, filter));
        }
    }

    /** Returns the value of what stands between the braces of a reference, or null if it does not lead to one. */
    @Nullable
    String resolve(String expression, Origin line) {
        Matcher reference = REFERENCE.matcher(expression);
        if (!reference.matches()) {
            return null;
        }
        String name = reference.group(1);
        if (!names.contains(name)) {
            problems.warning(
                    line,
                    "${" + expression + "} stays as typed, since " + name + " is not listed in " + FILTERS.key()
                            + Spelling.hint(name, names));
        }
        ConfigFilter filter = filters.get(name);
        if (filter != null && !fetched.containsKey(expression) && !failures.containsKey(expression)) {
            try {
                String secret = filter.fetch(reference.group(3));
                KnownSecrets.add(secret);
                fetched.put(expression, secret);
            } catch (IOException | RuntimeException e) {
                failures.put(expression, Failures.describe(e));
            }
        }
        if (failures.containsKey(expression)) {
            problems.error(line, "${" + expression + "} has no value: " + failures.get(expression));
        }
        String secret = fetched.get(expression);
        if (secret != null) {
            // A message about a list quotes single items.
            List<String> texts = hidden.computeIfAbsent(line, any -> new ArrayList<>());
            for (String item : secret.split("[\\s,]+", -1)) {
                texts.addAll(List.of(item, Secrets.redact(item)));
            }
        }
        return secret;
    }

    /** Notes the whole value of a line. A message may quote it in a shortened form, which cuts a secret in two. */
    void expanded(Origin line, String value) {
        List<String> texts = hidden.get(line);
        if (texts != null) {
            texts.addAll(List.of(
                    value, Secrets.redact(value), BadValue.quote(value), BadValue.quote(Secrets.redact(value))));
        }
    }

    /** Copies the problems that have been found so far, with the secrets masked. */
    void reportTo(Problems reported) {
        for (Problems.Problem problem : problems.all()) {
            String message = KnownSecrets.hide(
                    Secrets.hide(problem.message(), hidden.getOrDefault(problem.origin(), List.of())));
            if (problem.isError()) {
                reported.error(problem.origin(), message);
            } else {
                reported.warning(problem.origin(), message);
            }
        }
    }
}
