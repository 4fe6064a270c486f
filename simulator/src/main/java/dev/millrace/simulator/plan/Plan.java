package dev.millrace.simulator.plan;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Stream;

/** An agent's config, which a seed draws and then edits. No name is ever used for a second component. */
public final class Plan {
    public static final String AGENT = "a";

    /** Draws the settings of a sink. The agent refuses one that defers its commits where a crash would lose the events. */
    public interface Sinks {
        Map<String, String> draw(String channel, boolean mayDeferCommits);
    }

    /** A channel, with its sinks and the processor of their group. */
    private record ChannelPlan(
            Map<String, String> settings, Map<String, Map<String, String>> sinks, Map<String, String> processor) {}

    private final Dice dice;
    private final Sinks sinks;
    private final Map<String, SourcePlan> sources = new TreeMap<>();

    /** Every channel that the config has ever had. */
    private final Map<String, ChannelPlan> channels = new TreeMap<>();

    /** The channels that only sources which can replay may feed. */
    private final Set<String> needReplay = new TreeSet<>();

    private final Set<String> removedChannels = new TreeSet<>();

    /** The sources of each version of the config. */
    private final List<Map<String, SourcePlan>> versions = new ArrayList<>();

    private int names;

    private Plan(Dice dice, Sinks sinks) {
        this.dice = dice;
        this.sinks = sinks;
    }

    /** Draws the config of an agent that runs alone. */
    public static Plan alone(Dice dice, Sinks sinks) {
        Plan plan = new Plan(dice, sinks);
        for (int left = dice.upTo(3); left > 0; left--) {
            plan.addChannel(dice.oneIn(4));
        }
        for (int left = dice.upTo(3); left > 0; left--) {
            plan.addSource();
        }
        plan.versions.add(new TreeMap<>(plan.sources));
        return plan;
    }

    /** Draws the config of all agents of a group, which has one shared source. */
    public static Plan ofGroup(Dice dice, Sinks sinks) {
        Plan plan = new Plan(dice, sinks);
        for (int left = dice.upTo(2); left > 0; left--) {
            plan.addChannel(true);
        }
        plan.sources.put("r", SourcePlan.drawShared(dice, "r", plan.presentChannels()));
        plan.versions.add(new TreeMap<>(plan.sources));
        return plan;
    }

    /** The number of the newest version, counted from 0. */
    public int version() {
        return versions.size() - 1;
    }

    public Collection<SourcePlan> sources() {
        return sources.values();
    }

    /** The forms that a source had from one version to another, both included. */
    public List<SourcePlan> history(String source, int from, int to) {
        return versions.subList(from, to + 1).stream()
                .flatMap(version -> Stream.ofNullable(version.get(source)))
                .toList();
    }

    public boolean isDurable(String channel) {
        return "file".equals(channel(channel).settings().get("type"));
    }

    /** Makes the next version. */
    public void edit() {
        for (int left = dice.upTo(3); left > 0; left--) {
            String channel = dice.pick(presentChannels());
            SourcePlan source = dice.pick(List.copyOf(sources.values()));
            dice.<Runnable>pick(List.of(
                            () -> addSink(channel),
                            () -> removeSink(channel),
                            () -> channel(channel).sinks().replaceAll((name, old) -> drawSink(channel)),
                            () -> tune(channel),
                            this::addSource,
                            () -> removeSource(source),
                            () -> rewire(source)))
                    .run();
        }
        if (dice.oneIn(2)) {
            presentChannels().stream().filter(this::hasNoSource).forEach(removedChannels::add);
        }
        versions.add(new TreeMap<>(sources));
    }

    /** Puts the removed channels back, as a user does when the agent refuses to strand a backlog. False if there is none. */
    public boolean restoreChannels() {
        boolean any = !removedChannels.isEmpty();
        removedChannels.clear();
        versions.add(new TreeMap<>(sources));
        return any;
    }

    private String addChannel(boolean needsReplay) {
        String name = "c" + ++names;
        if (needsReplay) {
            needReplay.add(name);
        }
        Map<String, String> settings = new TreeMap<>();
        settings.put("type", dice.pick("memory", "file"));
        channels.put(name, new ChannelPlan(settings, new TreeMap<>(), new TreeMap<>()));
        tune(name);
        for (int left = dice.upTo(3); left > 0; left--) {
            addSink(name);
        }
        return name;
    }

    private void tune(String name) {
        ChannelPlan channel = channel(name);
        String capacity = dice.pick("10", "30", "1000");
        channel.settings().putAll(Map.of("capacity", capacity, "transactionCapacity", capacity));
        channel.settings().put("keep-alive", dice.pick("0", "1", "3"));
        if (isDurable(name)) {
            channel.settings().putAll(Map.of("maxFileSize", "16384", "minimumRequiredSpace", "1048576"));
        } else {
            channel.settings().put("byteCapacity", dice.pick("0", "8000"));
        }
        channel.processor().clear();
        channel.processor()
                .putAll(dice.pick(List.of(
                        Map.of(),
                        Map.of("type", "failover", "maxpenalty", "3000"),
                        Map.of(
                                "type",
                                "load_balance",
                                "selector",
                                dice.pick("round_robin", "random"),
                                "backoff",
                                dice.pick("true", "false"),
                                "selector.maxTimeOut",
                                "3000"))));
    }

    private Map<String, String> drawSink(String channel) {
        return sinks.draw(channel, isDurable(channel) || needReplay.contains(channel));
    }

    private void addSink(String channel) {
        channel(channel).sinks().put("k" + ++names, drawSink(channel));
    }

    /** The last sink of a channel is replaced by one with another name. */
    private void removeSink(String channel) {
        Set<String> present = channel(channel).sinks().keySet();
        present.remove(dice.pick(List.copyOf(present)));
        if (present.isEmpty()) {
            addSink(channel);
        }
    }

    private void addSource() {
        String name = "r" + ++names;
        List<String> fed = dice.some(presentChannels());
        boolean replays = dice.oneIn(2) || !Collections.disjoint(fed, needReplay);
        sources.put(name, SourcePlan.draw(dice, name, replays, fed));
    }

    private void removeSource(SourcePlan source) {
        if (sources.size() > 1) {
            sources.remove(source.name());
        }
    }

    /** Gives a replicating source a new channel, takes one away, or both. */
    private void rewire(SourcePlan source) {
        if (source.selector() == SourcePlan.Selector.REPLICATING) {
            List<String> fed = new ArrayList<>(source.requiredChannels());
            if (dice.oneIn(2)) {
                fed.remove(dice.pick(fed));
            }
            if (fed.isEmpty() || dice.oneIn(2)) {
                fed.add(addChannel(source.replays()));
            }
            sources.put(source.name(), source.feeding(fed));
        }
    }

    private boolean hasNoSource(String channel) {
        return sources.values().stream().noneMatch(source -> source.channels().contains(channel));
    }

    private List<String> presentChannels() {
        return channels.keySet().stream()
                .filter(name -> !removedChannels.contains(name))
                .toList();
    }

    private ChannelPlan channel(String name) {
        return requireNonNull(channels.get(name));
    }

    /** The newest version as a properties file. */
    public String properties() {
        Map<String, String> keys = new TreeMap<>();
        sources.forEach((name, source) -> declare(keys, "sources", name, source.settings()));
        for (String name : presentChannels()) {
            ChannelPlan channel = channel(name);
            declare(keys, "channels", name, channel.settings());
            channel.sinks().forEach((sink, settings) -> declare(keys, "sinks", sink, settings));
            if (!channel.processor().isEmpty()) {
                Map<String, String> group = new TreeMap<>();
                group.put("sinks", String.join(" ", channel.sinks().keySet()));
                channel.processor().forEach((key, value) -> group.put("processor." + key, value));
                declare(keys, "sinkgroups", "g" + name, group);
            }
        }
        StringBuilder text = new StringBuilder();
        keys.forEach((key, value) -> text.append(value.isEmpty() ? "" : AGENT + "." + key + " = " + value + "\n"));
        return text.toString();
    }

    private static void declare(Map<String, String> keys, String kind, String name, Map<String, String> settings) {
        keys.merge(kind, name, (earlier, next) -> earlier + " " + next);
        settings.forEach((key, value) -> keys.put(kind + "." + name + "." + key, value));
    }
}
