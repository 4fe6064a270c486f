package dev.millrace.agent.config;

import static dev.millrace.api.config.Settings.TYPE;

import dev.millrace.agent.group.Processor;
import dev.millrace.agent.group.SinkGroup;
import dev.millrace.agent.interceptor.UuidInterceptor;
import dev.millrace.agent.selector.Routing;
import dev.millrace.agent.selector.Selectors;
import dev.millrace.agent.state.StateFolder;
import dev.millrace.api.Interceptor;
import dev.millrace.api.channel.Channel;
import dev.millrace.api.config.ComponentType;
import dev.millrace.api.config.Setting;
import dev.millrace.api.config.Settings;
import dev.millrace.api.config.Spelling;
import dev.millrace.api.config.ValueType;
import dev.millrace.api.sink.Sink;
import dev.millrace.api.source.Source;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.Predicate;

/** Makes and wires an agent's components. It goes on after an error, so that all errors are reported at once. */
public final class TopologyBuilder {
    private static final Setting<List<String>> SOURCES =
            Setting.of("sources", ValueType.NAMES, "The names of the sources.");
    private static final Setting<List<String>> CHANNELS =
            Setting.of("channels", ValueType.NAMES, "The names of the channels.");
    private static final Setting<List<String>> SINKS = Setting.of("sinks", ValueType.NAMES, "The names of the sinks.");
    private static final Setting<List<String>> GROUPS =
            Setting.of("sinkgroups", ValueType.NAMES, "The names of the sink groups.");
    private static final Setting<String> PROCESSOR =
            Setting.text("processor", "The keys of a group's policy.").with(Setting.Trait.FAMILY);
    private static final Setting<List<String>> INTERCEPTORS =
            Setting.of("interceptors", ValueType.NAMES, "The interceptors, in order.");
    private static final Setting<String> SELECTOR =
            Setting.text("selector", "The selector's keys.").with(Setting.Trait.FAMILY);
    private static final Setting<String> CHANNEL =
            Setting.text("channel", "The channel to drain.").required();

    private final Settings agent;
    private final List<String> channelNames;
    private final Map<String, Topology.ChannelNode> channels = new LinkedHashMap<>();
    private final Map<String, Topology.SinkNode> sinks = new LinkedHashMap<>();
    private final Map<Path, String> folders = new HashMap<>();
    private final Set<String> grouped = new HashSet<>();

    TopologyBuilder(Settings agent) {
        this.agent = agent;
        this.channelNames = agent.find(CHANNELS).orElse(List.of());
    }

    Topology build(String name) {

        agent.attempt(() -> agent.get(CHANNELS));
        warnOfUndeclared(agent, List.of(SOURCES, CHANNELS, SINKS, GROUPS, SecretValues.FILTERS), true);
        each(agent, CHANNELS, this::channel).forEach(node -> channels.put(node.name(), node));
        List<Topology.SourceNode> sources = each(agent, SOURCES, this::source);
        each(agent, SINKS, (sink, settings) -> sink(sink, settings, sources))
                .forEach(node -> sinks.put(node.name(), node));
        each(agent, GROUPS, this::group).forEach(members -> members.forEach(node -> sinks.put(node.name(), node)));
        return new Topology(name, sources, List.copyOf(channels.values()), List.copyOf(sinks.values()));
    }

    /** Makes each component of a list from the keys under its name, and leaves out those with errors. */
    private static <T> List<T> each(Settings parent, Setting<List<String>> list, BiFunction<String, Settings, T> make) {
        List<T> made = new ArrayList<>();
        for (String name : parent.find(list).orElse(List.of())) {
            Settings keys = parent.under(list.key() + "." + name, parent.origin(list));
            keys.attempt(() -> make.apply(name, keys)).ifPresent(made::add);
        }
        return made;
    }

    /** Warns once of each component that has keys but is not in its list. */
    private static void warnOfUndeclared(Settings parent, List<Setting<List<String>>> lists, boolean ofOtherKeys) {
        Set<String> reported = new HashSet<>();
        for (String key : parent.keys()) {
            String[] parts = key.split("\\.", 3);
            Optional<Setting<List<String>>> list =
                    lists.stream().filter(each -> each.key().equals(parts[0])).findFirst();
            if (list.isEmpty()) {
                if (ofOtherKeys) {
                    List<String> known = lists.stream().map(Setting::key).toList();
                    parent.warn(key, "is not a known key and has no effect" + Spelling.hint(parts[0], known));
                }
                continue;
            }
            List<String> names = parent.find(list.get()).orElse(List.of());
            boolean declared =
                    parts.length == 1 || names.stream().anyMatch(name -> key.startsWith(parts[0] + "." + name + "."));
            if (parts.length == 2 && names.contains(parts[1])) {
                parent.warn(key, "is not a known key and has no effect; did you mean " + parts[1] + ".type?");
            } else if (!declared && reported.add(parts[0] + "." + parts[1])) {
                parent.warn(
                        key,
                        "has no effect, since " + parts[1] + " is not listed in " + parts[0]
                                + Spelling.hint(parts[1], names));
            }
        }
    }

    private Topology.ChannelNode channel(String name, Settings settings) {
        String digest = NamedFiles.digest(settings);
        ComponentType<Channel> type = settings.type(Channel.class, TYPE);
        Channel channel = settings.create(type, List.of(TYPE));
        String other = folders.putIfAbsent(channel.folder(Path.of(StateFolder.digest(name))), name);
        if (other != null) {
            settings.invalid(TYPE, "channel " + other + " has the same folder; give each its own dataDirs");
        }
        return new Topology.ChannelNode(name, type.name(), digest, channel);
    }

    private Topology.SourceNode source(String name, Settings settings) {
        String digest = NamedFiles.digest(settings);
        warnOfUndeclared(settings, List.of(INTERCEPTORS), false);
        List<Interceptor> interceptors = each(settings, INTERCEPTORS, (each, keys) -> keys.create(Interceptor.class));
        List<String> targets = settings.attempt(() -> checkChannels(settings, CHANNELS, settings.get(CHANNELS)))
                .orElse(List.of());
        Settings keys = settings.under(SELECTOR.key(), settings.origin(TYPE));
        Routing routing =
                settings.attempt(() -> Selectors.create(keys).among(targets)).orElse(Routing.toAll(List.of()));
        ComponentType<Source> type = settings.type(Source.class, TYPE);
        checkBatchSizes(settings, type, targets);
        Source source =
                settings.create(type, List.of(TYPE, CHANNELS, INTERCEPTORS.with(Setting.Trait.NESTED), SELECTOR));
        interceptors.replaceAll(each -> each instanceof UuidInterceptor ids ? ids.behind(source) : each);
        return new Topology.SourceNode(name, type.name(), digest, source, interceptors, routing);
    }

    private Topology.SinkNode sink(String name, Settings settings, List<Topology.SourceNode> sources) {
        String digest = NamedFiles.digest(settings);
        List<String> target = settings.attempt(() -> checkChannels(settings, CHANNEL, List.of(settings.get(CHANNEL))))
                .orElse(List.of());
        ComponentType<Sink> type = settings.type(Sink.class, TYPE);
        checkBatchSizes(settings, type, target);
        Sink sink = settings.create(type, List.of(TYPE, CHANNEL));
        String channel = String.join("", target);
        Topology.ChannelNode from = channels.get(channel);
        boolean isVolatile = from != null
                && !from.channel().isDurable()
                && from.channel().relay().isEmpty();
        for (Topology.SourceNode source : sources) {
            if (source.routing().reaches(channel)) {
                checkForLoop(settings, source, sink);
                if (!sink.acceptsVolatileEvents()
                        && isVolatile
                        && !source.source().canReplay()) {
                    settings.invalid(
                            CHANNEL,
                            "this sink holds events for minutes, and source " + source.name()
                                    + " cannot replay them after a crash; make " + channel + " a file channel");
                }
            }
        }
        return new Topology.SinkNode(name, type.name(), digest, sink, channel);
    }

    private static void checkForLoop(Settings settings, Topology.SourceNode source, Sink sink) {
        Predicate<String> mayChange = header -> source.interceptors().stream().anyMatch(each -> each.mayChange(header));
        source.source()
                .upstream()
                .flatMap(upstream -> sink.loopsBack(upstream, mayChange))
                .ifPresent(advice -> settings.invalid(
                        CHANNEL,
                        "this sink would send the events of source " + source.name() + " back to it, for ever: "
                                + advice));
    }

    /** Checks a sink group, and returns its sinks as members of it. */
    private List<Topology.SinkNode> group(String name, Settings settings) {
        settings.check(List.of(SINKS, PROCESSOR));
        List<String> declared = agent.find(SINKS).orElse(List.of());
        for (String sink : settings.get(SINKS)) {
            if (!declared.contains(sink) || !grouped.add(sink)) {
                settings.invalid(
                        SINKS,
                        declared.contains(sink)
                                ? sink + " is in another group too"
                                : "there is no sink named " + sink + Spelling.hint(sink, declared));
            }
        }
        Settings keys = settings.under(PROCESSOR.key(), settings.origin(SINKS));
        Processor processor = keys.create(keys.type(Processor.class, TYPE.byDefault("default")), List.of(TYPE));
        List<Topology.SinkNode> members = settings.get(SINKS).stream()
                .map(sinks::get)
                .filter(Objects::nonNull)
                .toList();
        SinkGroup group = members.isEmpty()
                ? SinkGroup.NONE
                : processor.group(members.stream()
                        .map(node -> new Processor.Member(
                                node.name(), node.channel(), node.sink().batchSize()))
                        .toList());
        return members.stream()
                .map(node -> new Topology.SinkNode(
                        node.name(),
                        node.type(),
                        node.digest() + name + NamedFiles.digest(settings),
                        node.sink(),
                        node.channel(),
                        group,
                        name))
                .toList();
    }

    private List<String> checkChannels(Settings settings, Setting<?> setting, List<String> names) {
        for (String name : names) {
            if (!channelNames.contains(name)) {
                settings.invalid(
                        setting,
                        "there is no channel named " + name + "; the agent has " + String.join(", ", channelNames)
                                + Spelling.hint(name, channelNames));
            }
        }
        return names;
    }

    private void checkBatchSizes(Settings settings, ComponentType<?> type, List<String> targets) {
        for (Setting<?> setting : type.settings()) {
            if (setting.is(Setting.Trait.BATCH_SIZE) && settings.isSet(setting)) {
                int size =
                        settings.attempt(() -> (Integer) settings.get(setting)).orElse(0);
                targets.stream()
                        .map(channels::get)
                        .filter(node -> node != null && node.channel().transactionCapacity() < size)
                        .forEach(node -> settings.invalid(
                                setting,
                                "this is above the transactionCapacity of channel " + node.name() + ", which is "
                                        + node.channel().transactionCapacity() + "; lower this or raise that"));
            }
        }
    }
}
