package dev.millrace.agent.interceptor;

import dev.millrace.api.BoundedRegex;
import dev.millrace.api.Interceptor;
import dev.millrace.api.config.ComponentType;
import dev.millrace.api.config.Setting;
import dev.millrace.api.config.Settings;
import dev.millrace.api.config.ValueType;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.regex.Matcher;
import org.joda.time.format.DateTimeFormat;

/** Copies the groups of a match into headers. */
public final class RegexExtractor {
    private static final String PREFIX = "org.apache.flume.interceptor.RegexExtractorInterceptor";
    private static final Setting<BoundedRegex> REGEX = Setting.of(
                    "regex",
                    ValueType.BOUNDED_REGEX,
                    "Its first match in the body counts. Without one, nothing changes.")
            .required();
    private static final Setting<List<String>> SERIALIZERS = Setting.of(
                    "serializers", ValueType.NAMES, "One name for each group, in order.")
            .required();
    private static final Setting<String> SERIALIZER = Setting.text(
                    "serializers",
                    "`NAME.name` is the header. With `NAME.type = " + PREFIX
                            + "MillisSerializer`, the group is a time in the Joda-Time pattern `NAME.pattern`, and becomes epoch milliseconds; one that does not parse leaves the header alone.")
            .with(Setting.Trait.FAMILY);

    public static final ComponentType<Interceptor> TYPE = new ComponentType<>(
            Interceptor.class,
            List.of("regex_extractor", PREFIX + "$Builder"),
            "Copies the groups of a match into headers.",
            List.of(REGEX, SERIALIZERS, SERIALIZER),
            RegexExtractor::create);

    private record Target(String header, Function<String, Optional<String>> convert) {}

    private RegexExtractor() {}

    private static Interceptor create(Settings settings) {
        BoundedRegex regex = settings.get(REGEX);
        List<Target> targets = settings.get(SERIALIZERS).stream()
                .map(name -> target(settings, SERIALIZER.key() + "." + name))
                .toList();
        return Editing.eachEvent(
                header -> targets.stream().anyMatch(target -> target.header().equals(header)), (event, context) -> {
                    Matcher match = regex.find(event.text()).orElse(null);
                    if (match == null) {
                        return;
                    }
                    int groups = Math.min(match.groupCount(), targets.size());
                    for (int i = 0; i < groups; i++) {
                        Target target = targets.get(i);
                        Optional.ofNullable(match.group(i + 1))
                                .flatMap(target.convert())
                                .ifPresent(value -> event.setHeader(target.header(), value));
                    }
                });
    }

    private static Target target(Settings settings, String prefix) {
        String header = settings.get(Setting.text(prefix + ".name", ""));
        Setting<String> type = Setting.text(prefix + ".type", "").byDefault("default");
        if (settings.get(type).equalsIgnoreCase("default")
                || settings.get(type).equals(PREFIX + "PassThroughSerializer")) {
            return new Target(header, Optional::of);
        }
        if (!settings.get(type).equals(PREFIX + "MillisSerializer")) {
            throw settings.invalid(type, "write default or " + PREFIX + "MillisSerializer");
        }
        var format = settings.get(Setting.of(prefix + ".pattern", ValueType.TEXT.map(DateTimeFormat::forPattern), ""));
        return new Target(header, text -> {
            try {
                return Optional.of(Long.toString(format.parseMillis(text)));
            } catch (IllegalArgumentException notATime) {
                return Optional.empty();
            }
        });
    }
}
