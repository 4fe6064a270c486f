package dev.millrace.agent.interceptor;

import dev.millrace.api.Batch;
import dev.millrace.api.BoundedRegex;
import dev.millrace.api.Context;
import dev.millrace.api.HeaderValues;
import dev.millrace.api.Interceptor;
import dev.millrace.api.RawText;
import dev.millrace.api.Rejects;
import dev.millrace.api.config.ComponentType;
import dev.millrace.api.config.Setting;
import dev.millrace.api.config.Settings;
import dev.millrace.api.config.ValueType;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.charset.Charset;
import java.util.BitSet;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.regex.Pattern;

/** The interceptors that filter, rewrite or strip by a regular expression. */
public final class RegexInterceptors {
    private static final Setting<BoundedRegex> REGEX = Setting.of(
                    "regex", ValueType.BOUNDED_REGEX, "It may match anywhere in the body.")
            .byDefault(".*");
    private static final Setting<Boolean> EXCLUDE =
            Setting.flag("excludeEvents", false, "Whether the events that match are dropped, instead of the others.");
    private static final Setting<BoundedRegex> SEARCH = Setting.of(
                    "searchPattern", ValueType.BOUNDED_REGEX, "What to replace.")
            .required();
    private static final Setting<String> REPLACEMENT =
            Setting.text("replaceString", "What to put there; `$1` is the first group. By default nothing.");
    private static final Setting<Charset> CHARSET = Setting.of(
                    "charset", ValueType.CHARSET, "The charset of the bodies.")
            .byDefault("UTF-8");
    private static final Setting<String> WITH_NAME = Setting.text("withName", "A header to remove.");
    private static final Setting<String> FROM_LIST = Setting.text("fromList", "Several headers to remove.");
    private static final Setting<Pattern> SEPARATOR = Setting.of(
                    "fromListSeparator", ValueType.REGEX, "What stands between those.")
            .byDefault("\\s*,\\s*");
    private static final Setting<BoundedRegex> MATCHING =
            Setting.of("matching", ValueType.BOUNDED_REGEX, "Remove the headers whose whole name matches.");

    public static final ComponentType<Interceptor> FILTER = new ComponentType<>(
            Interceptor.class,
            List.of("regex_filter", "org.apache.flume.interceptor.RegexFilteringInterceptor$Builder"),
            "Keeps or drops events by their bodies.",
            List.of(REGEX, EXCLUDE),
            settings -> filter(settings.get(REGEX), settings.get(EXCLUDE)));

    public static final ComponentType<Interceptor> REPLACE = new ComponentType<>(
            Interceptor.class,
            List.of("search_replace", "org.apache.flume.interceptor.SearchAndReplaceInterceptor$Builder"),
            "Replaces every match in the body.",
            List.of(SEARCH, REPLACEMENT, CHARSET),
            RegexInterceptors::replace);

    public static final ComponentType<Interceptor> REMOVE_HEADER = new ComponentType<>(
            Interceptor.class,
            List.of("remove_header", "org.apache.flume.interceptor.RemoveHeaderInterceptor$Builder"),
            "Removes headers.",
            List.of(WITH_NAME, FROM_LIST, SEPARATOR, MATCHING),
            RegexInterceptors::removeHeaders);

    private RegexInterceptors() {}

    private static Interceptor filter(BoundedRegex regex, boolean exclude) {
        return Editing.eachEvent(header -> false, (event, context) -> {
            if (regex.find(event.text()).isPresent() == exclude) {
                event.drop();
            }
        });
    }

    private static Interceptor replace(Settings settings) {
        BoundedRegex search = settings.get(SEARCH);
        String replacement = settings.find(REPLACEMENT).orElse("");
        Charset charset = settings.get(CHARSET);
        try {
            // The same groups, in a pattern that matches nothing at all.
            Pattern.compile("|" + search).matcher("").replaceFirst(replacement);
        } catch (IllegalArgumentException | IndexOutOfBoundsException e) {
            throw settings.invalid(REPLACEMENT, e.getMessage() + "; write \\\\$ for a dollar sign");
        }
        return Editing.eachEvent(header -> false, (event, context) -> {
            String body = RawText.decode(ByteBuffer.wrap(event.data(), event.start(), event.length()), charset)
                    .toString();
            String replaced = search.replaceAll(body, replacement);
            if (!replaced.equals(body)) {
                event.setBody(RawText.encode(replaced, charset));
            }
        });
    }

    private static Interceptor removeHeaders(Settings settings) {
        Set<String> names = new HashSet<>(settings.find(FROM_LIST)
                .map(list -> List.of(settings.get(SEPARATOR).split(list, -1)))
                .orElse(List.of()));
        settings.find(WITH_NAME).ifPresent(names::add);
        Optional<BoundedRegex> matching = settings.find(MATCHING);
        Predicate<String> removed = name -> names.contains(name)
                || matching.flatMap(regex -> regex.matchWhole(name)).isPresent();
        return new Editing(removed, (batch, context) -> removeHeaders(batch, removed, context));
    }

    /** Senders choose header names, so a name can exhaust the pattern. The events that have it become dead letters. */
    private static Batch removeHeaders(Batch batch, Predicate<String> removed, Context context) throws IOException {
        Map<String, HeaderValues> kept = new LinkedHashMap<>();
        Rejects rejects = new Rejects(batch);
        BitSet rejected = new BitSet();
        batch.headers().forEach((name, column) -> {
            try {
                if (!removed.test(name)) {
                    kept.put(name, column);
                }
            } catch (BoundedRegex.LimitExceeded e) {
                for (int event = 0; event < batch.size(); event++) {
                    if (column.text(event) != null && !rejected.get(event)) {
                        rejected.set(event);
                        rejects.add(event, "the name of a header " + e.problem());
                    }
                }
            }
        });
        rejects.deadLetter(context);
        Batch result = batch.withHeaders(kept);
        return rejected.isEmpty() ? result : result.filter(event -> !rejected.get(event));
    }
}
