package dev.millrace.agent.selector;

import dev.millrace.api.HeaderValues;
import dev.millrace.api.config.ComponentType;
import dev.millrace.api.config.Setting;
import dev.millrace.api.config.Settings;
import dev.millrace.api.config.Spelling;
import dev.millrace.api.config.ValueType;
import dev.millrace.api.source.ChannelSelector;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.IntToLongFunction;
import java.util.stream.IntStream;

/** Flume's three selectors. */
public final class Selectors {
    private static final Setting<List<String>> OPTIONAL = Setting.of(
            "optional",
            ValueType.NAMES,
            "Channels that miss events while they are full, instead of slowing the source.");
    private static final Setting<String> HEADER =
            Setting.text("header", "The header whose value decides.").byDefault("flume.selector.header");
    private static final Setting<List<String>> MAPPING = Setting.of(
                    "mapping", ValueType.NAMES, "The channels for one value.")
            .with(Setting.Trait.FAMILY);
    private static final Setting<List<String>> OPTIONAL_MAPPING = Setting.of(
                    "optional",
                    ValueType.NAMES,
                    "More channels for one value. They miss events while they are full, unless a mapping or the default names them too.")
            .with(Setting.Trait.FAMILY);
    private static final Setting<List<String>> DEFAULT = Setting.of(
            "default", ValueType.NAMES, "The channels for other values. Without any, such events are dropped.");
    private static final Setting<String> POLICY = Setting.ignored(
            "policy",
            "Events go round the channels. Those that can be replayed go by a hash of their position, so that they go the same way again.");

    public static final ComponentType<Selector> REPLICATING = new ComponentType<>(
            Selector.class,
            List.of("replicating", "org.apache.flume.channel.ReplicatingChannelSelector"),
            "Gives every event to every channel.",
            List.of(OPTIONAL),
            settings -> channels -> replicating(settings, channels));

    public static final ComponentType<Selector> MULTIPLEXING = new ComponentType<>(
            Selector.class,
            List.of("multiplexing", "org.apache.flume.channel.MultiplexingChannelSelector"),
            "Picks an event's channels by a header.",
            List.of(HEADER, MAPPING, OPTIONAL_MAPPING, DEFAULT),
            settings -> channels -> multiplexing(settings, channels));

    public static final ComponentType<Selector> BALANCING = new ComponentType<>(
            Selector.class,
            List.of("load_balancing", "org.apache.flume.channel.LoadBalancingChannelSelector"),
            "Gives each event to one channel.",
            List.of(POLICY),
            settings -> Selectors::balancing);

    private Selectors() {}

    /** Makes the selector that the keys under a source's {@code selector} describe, whether it is built in or a plugin's. */
    public static Selector create(Settings settings) {
        Setting<String> type = Settings.TYPE.byDefault("replicating");
        if (settings.registry().find(Selector.class, settings.get(type)).isPresent()
                || settings.registry()
                        .find(ChannelSelector.class, settings.get(type))
                        .isEmpty()) {
            return settings.create(settings.type(Selector.class, type), List.of(Settings.TYPE));
        }
        ChannelSelector plugin = settings.create(ChannelSelector.class);
        // A channel is optional for all of a source's events or for none, which only the config can say in advance.
        List<String> optional = settings.find(OPTIONAL).orElse(List.of());
        return channels -> new Routing(
                channels.stream()
                        .map(name -> new Routing.Route(name, optional.contains(name)))
                        .toList(),
                plugin.among(channels));
    }

    private static Routing replicating(Settings settings, List<String> channels) {
        List<String> optional = settings.find(OPTIONAL).orElse(List.of());
        check(settings, OPTIONAL, OPTIONAL.key(), optional, channels);
        return Routing.toAll(channels.stream()
                .map(name -> new Routing.Route(name, optional.contains(name)))
                .toList());
    }

    private static Routing multiplexing(Settings settings, List<String> channels) {
        String header = settings.get(HEADER);
        List<String> byDefault = settings.find(DEFAULT).orElse(List.of());
        check(settings, DEFAULT, DEFAULT.key(), byDefault, channels);
        Map<String, List<String>> mapped = settings.family(MAPPING);
        Map<String, List<String>> optional = settings.family(OPTIONAL_MAPPING);
        for (Setting<List<String>> family : List.of(MAPPING, OPTIONAL_MAPPING)) {
            settings.family(family)
                    .forEach((value, names) -> check(settings, family, family.key() + "." + value, names, channels));
        }
        List<Routing.Route> routes = channels.stream()
                .map(name -> new Routing.Route(
                        name,
                        !byDefault.contains(name) && mapped.values().stream().noneMatch(names -> names.contains(name))))
                .toList();
        ChannelSelector.Splitter splitter = (batch, context) -> {
            HeaderValues values = batch.header(header);
            return channels.stream()
                    .map(name -> batch.filter(event -> {
                        String value = values.text(event);
                        return mapped.getOrDefault(value, byDefault).contains(name)
                                || optional.getOrDefault(value, List.of()).contains(name);
                    }))
                    .toList();
        };
        String warning = "its selector has no default, so an event is dropped if its header " + header
                + " is missing or matches no mapping; set selector.default to keep such events";
        return new Routing(routes, splitter, Optional.of(warning).filter(any -> byDefault.isEmpty()));
    }

    private static Routing balancing(List<String> channels) {
        AtomicLong sent = new AtomicLong();
        return new Routing(
                channels.stream().map(name -> new Routing.Route(name, false)).toList(), (batch, context) -> {
                    long first = sent.getAndAdd(batch.size());
                    IntToLongFunction slot =
                            batch.span() == null ? event -> first + event : event -> hash(batch.offset(event));
                    return IntStream.range(0, channels.size())
                            .mapToObj(
                                    route -> batch.filter(event -> slot.applyAsLong(event) % channels.size() == route))
                            .toList();
                });
    }

    /** Fibonacci hashing spreads lines of equal length. It must never change, or a replay would be routed differently. */
    private static long hash(long offset) {
        return (offset * 0x9e3779b97f4a7c15L) >>> 33;
    }

    private static void check(
            Settings settings, Setting<?> setting, String key, List<String> named, List<String> channels) {
        for (String name : named) {
            if (!channels.contains(name)) {
                throw settings.invalid(
                        setting, key, name + " is not one of this source's channels" + Spelling.hint(name, channels));
            }
        }
    }
}
