package dev.millrace.agent.selector;

import dev.millrace.api.config.ComponentType;
import dev.millrace.api.config.Setting;
import dev.millrace.api.config.Settings;
import dev.millrace.api.config.ValueType;
import java.util.List;
import java.util.function.UnaryOperator;

/** Gives every event to every channel. */
public record ReplicatingSelector(Settings settings) implements Selector {
    private static final Setting<List<String>> OPTIONAL = Setting.of(
            "optional",
            ValueType.NAMES,
            "Channels that miss events while they are full, instead of slowing the source.");

    public static final ComponentType<Selector> TYPE = new ComponentType<>(
            Selector.class,
            List.of("replicating", "org.apache.flume.channel.ReplicatingChannelSelector"),
            "Gives every event to every channel.",
            List.of(OPTIONAL),
            ReplicatingSelector::new);

    @Override
    public List<Route> routes(List<String> channels) {
        List<String> optional = Selector.checked(
                settings, OPTIONAL, OPTIONAL.key(), settings.find(OPTIONAL).orElse(List.of()), channels);
        return channels.stream()
                .map(name -> new Route(name, optional.contains(name), UnaryOperator.identity()))
                .toList();
    }
}
