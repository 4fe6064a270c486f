package dev.millrace.agent.monitor;

import dev.millrace.agent.Agent;
import dev.millrace.agent.config.Topology;
import dev.millrace.agent.flow.ComponentHealth;
import dev.millrace.agent.flow.Environment;
import dev.millrace.agent.selector.Routing;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** What an agent's components are doing at one moment. It has no event's body and no setting. */
public record Status(String agent, Instant time, List<Part> parts) {
    /** The names that Flume's dashboards ask for, which are there from the start. */
    private static final Map<String, String> FLUME_NAMES = Map.of(
            "source",
                    "EventReceivedCount EventAcceptedCount AppendReceivedCount AppendAcceptedCount AppendBatchReceivedCount AppendBatchAcceptedCount OpenConnectionCount EventReadFail ChannelWriteFail GenericProcessingFail DeadLetterCount",
            "channel",
                    "ChannelSize ChannelCapacity EventPutAttemptCount EventPutSuccessCount EventPutErrorCount EventTakeAttemptCount EventTakeSuccessCount",
            "sink",
                    "EventDrainAttemptCount EventDrainSuccessCount BatchCompleteCount BatchUnderflowCount BatchEmptyCount ConnectionCreatedCount ConnectionClosedCount ConnectionFailedCount EventWriteFail ChannelReadFail DeadLetterCount");

    /**
     * One component.
     *
     * @param channels those that it feeds or drains
     */
    public record Part(
            String kind,
            String name,
            String type,
            List<String> channels,
            SortedMap<String, Long> numbers,
            Instant started,
            Optional<String> stuck,
            Optional<ComponentHealth.Failure> lastFailure) {
        public String id() {
            return Environment.id(kind, name);
        }

        public long number(String metric) {
            return numbers.getOrDefault(metric, 0L);
        }

        /** The count whose growth is its rate. */
        public long events() {
            return number(
                    kind.equals("source")
                            ? "EventAcceptedCount"
                            : kind.equals("sink") ? "EventDrainAttemptCount" : "EventPutSuccessCount");
        }

        /** As Flume shows it: every value is a string. */
        Map<String, String> inFlumesForm() {
            Map<String, String> values = new TreeMap<>(Map.of(
                    "Type",
                    kind.toUpperCase(Locale.ROOT),
                    "StartTime",
                    Long.toString(started.toEpochMilli()),
                    "StopTime",
                    "0"));
            numbers.forEach((metric, value) -> values.put(metric, value.toString()));
            if (kind.equals("channel")) {
                values.put(
                        "ChannelFillPercentage",
                        Double.toString(100.0 * number("ChannelSize") / Math.max(1, number("ChannelCapacity"))));
                values.putAll(Map.of("Open", "true", "Closed", "0", "Unhealthy", stuck.isPresent() ? "1" : "0"));
            }
            return values;
        }
    }

    public static Status of(Agent agent) {
        return of(agent, id -> true);
    }

    /** Only of the components with some ids. */
    static Status of(Agent agent, Predicate<String> wanted) {
        Topology topology = agent.topology();
        Environment environment = agent.environment();
        List<Part> parts = new ArrayList<>();
        for (Topology.SourceNode node : topology.sources()) {
            if (wanted.test(Environment.id("source", node.name()))) {
                List<String> channels = node.routing().routes().stream()
                        .map(Routing.Route::channel)
                        .toList();
                parts.add(part(environment, "source", node.name(), node.type(), channels, false));
            }
        }
        for (Topology.ChannelNode node : topology.channels()) {
            if (wanted.test(Environment.id("channel", node.name()))) {
                boolean undrained = topology.sinksOf(node.name()).isEmpty();
                parts.add(part(environment, "channel", node.name(), node.type(), List.of(node.name()), undrained));
            }
        }
        for (Topology.SinkNode node : topology.sinks()) {
            if (wanted.test(Environment.id("sink", node.name()))) {
                parts.add(part(environment, "sink", node.name(), node.type(), List.of(node.channel()), false));
            }
        }
        return new Status(topology.agent(), environment.scheduler().clock().instant(), parts);
    }

    private static Part part(
            Environment environment, String kind, String name, String type, List<String> channels, boolean undrained) {
        ComponentHealth vitals = environment.vitals(Environment.id(kind, name));
        SortedMap<String, Long> numbers = environment.numbers(Environment.id(kind, name));
        Stream.of(FLUME_NAMES.getOrDefault(kind, "").split(" ", -1)).forEach(metric -> numbers.putIfAbsent(metric, 0L));
        Optional<String> stuck = vitals.stuck()
                .or(() -> Optional.of("it holds events and has no sink")
                        .filter(reason -> undrained && numbers.getOrDefault("ChannelSize", 0L) > 0));
        return new Part(kind, name, type, channels, numbers, vitals.started(), stuck, vitals.lastFailure());
    }

    /** One line for each component that is stuck. */
    public List<String> troubles() {
        return parts.stream()
                .flatMap(part -> part.stuck().map(reason -> part.kind() + " " + part.name() + ": " + reason).stream())
                .toList();
    }
}
