package dev.millrace.simulator.plan;

import static java.util.Objects.requireNonNull;

import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * A source and its selector.
 *
 * @param required for each value of the header {@code key}, the channels that must get its events
 * @param optional channels that get every event for which they have room
 */
public record SourcePlan(
        String name, Kind kind, Selector selector, Map<String, List<String>> required, List<String> optional) {
    /** The values of the header {@code key}. */
    public static final List<String> KEYS = List.of("x", "y", "z");

    /** The types of source. */
    public enum Kind {
        LOG,
        CLIENT,
        SHARED
    }

    /** The types of selector. With {@code LOAD_BALANCING}, just one of the required channels gets an event. */
    public enum Selector {
        REPLICATING,
        MULTIPLEXING,
        LOAD_BALANCING
    }

    static SourcePlan draw(Dice dice, String name, boolean replays, List<String> channels) {
        Selector selector = dice.oneIn(2) ? Selector.REPLICATING : dice.pick(List.of(Selector.values()));
        boolean hasOptional = selector != Selector.LOAD_BALANCING && channels.size() > 1 && dice.oneIn(3);
        int split = hasOptional ? 1 : 0;
        List<String> rest = channels.subList(split, channels.size());
        Map<String, List<String>> required = new TreeMap<>();
        KEYS.forEach(key -> required.put(key, selector == Selector.MULTIPLEXING ? dice.some(rest) : rest));
        return new SourcePlan(name, replays ? Kind.LOG : Kind.CLIENT, selector, required, channels.subList(0, split));
    }

    static SourcePlan drawShared(Dice dice, String name, List<String> channels) {
        Selector selector = dice.pick(List.of(Selector.REPLICATING, Selector.MULTIPLEXING));
        Map<String, List<String>> required = new TreeMap<>();
        KEYS.forEach(key -> required.put(key, selector == Selector.MULTIPLEXING ? dice.some(channels) : channels));
        return new SourcePlan(name, Kind.SHARED, selector, required, List.of());
    }

    boolean replays() {
        return kind != Kind.CLIENT;
    }

    public List<String> requiredFor(String key) {
        return requireNonNull(required.get(key));
    }

    public List<String> requiredChannels() {
        return required.values().stream().flatMap(List::stream).distinct().toList();
    }

    List<String> channels() {
        return Stream.concat(optional.stream(), requiredChannels().stream()).toList();
    }

    /** This replicating source with other required channels. */
    SourcePlan feeding(List<String> channels) {
        Map<String, List<String>> next = new TreeMap<>();
        KEYS.forEach(key -> next.put(key, channels));
        return new SourcePlan(name, kind, selector, next, optional);
    }

    Map<String, String> settings() {
        Map<String, String> settings = new TreeMap<>();
        settings.put("type", "simulated_" + kind.name().toLowerCase(Locale.ROOT));
        settings.put("channels", String.join(" ", channels()));
        settings.put("interceptors", "i");
        settings.put("interceptors.i.type", "simulated_filter");
        settings.put("selector.type", selector.name().toLowerCase(Locale.ROOT));
        if (selector == Selector.MULTIPLEXING) {
            settings.put("selector.header", "key");
            for (String key : KEYS) {
                settings.put("selector.mapping." + key, String.join(" ", requiredFor(key)));
                settings.put("selector.optional." + key, String.join(" ", optional));
            }
        } else {
            settings.put("selector.optional", String.join(" ", optional));
        }
        return settings;
    }
}
