package dev.millrace.agent.monitor;

import dev.millrace.agent.Agent;
import dev.millrace.agent.config.ComponentId;
import dev.millrace.agent.config.Relays;
import dev.millrace.agent.config.Topology;
import dev.millrace.agent.flow.RuntimeMetrics;
import dev.millrace.agent.flow.Telemetry;
import dev.millrace.api.ComponentKind;
import dev.millrace.api.Metric;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/** A snapshot of what an agent's components are doing. It holds no event data and no setting. */
public record Status(String agent, Instant time, List<Part> parts) {
    /**
     * The status of one component.
     *
     * @param stuck the reason why it makes no progress, if it is stuck
     * @param degraded the reason why it gives a weaker guarantee than it should, if it does
     */
    public record Part(
            Topology.Node node,
            Map<Metric, Long> metrics,
            Instant started,
            Optional<String> stuck,
            Optional<String> degraded,
            Optional<Telemetry.Failure> lastFailure) {
        static Part of(Agent agent, Topology.Node node) {
            Telemetry telemetry = agent.environment().telemetry(node.id());
            Map<Metric, Long> metrics = telemetry.metrics();
            RuntimeMetrics.alwaysShown(node.id().kind()).forEach(metric -> metrics.putIfAbsent(metric, 0L));
            if (node instanceof Topology.ChannelNode channel
                    && channel.channel().relay().isPresent()) {
                addRelayMetrics(agent, channel.name(), metrics);
            }
            boolean undrained = metrics.getOrDefault(RuntimeMetrics.CHANNEL_SIZE, 0L) > 0
                    && agent.topology().sinksOf(node.id().name()).isEmpty();
            Optional<String> stuck = telemetry
                    .stuck()
                    .or(() -> undrained ? Optional.of("it holds events and has no sink") : Optional.empty());
            return new Part(node, metrics, telemetry.started(), stuck, telemetry.degraded(), telemetry.lastFailure());
        }

        /** Flume shows these under a Kafka channel, while here its reader and its writer count them. */
        private static void addRelayMetrics(Agent agent, String channel, Map<Metric, Long> metrics) {
            List<Metric> wanted = List.of(
                    Metric.KAFKA_POLL_MILLIS,
                    Metric.KAFKA_COMMIT_MILLIS,
                    Metric.KAFKA_SEND_MILLIS,
                    RuntimeMetrics.ROLLBACKS);
            for (ComponentId part : List.of(
                    new ComponentId(ComponentKind.SOURCE, Relays.readerOf(channel)),
                    new ComponentId(ComponentKind.SINK, Relays.writerOf(channel)))) {
                Telemetry telemetry = agent.environment().telemetry().get(part);
                Map<Metric, Long> counted = telemetry == null ? Map.of() : telemetry.metrics();
                wanted.forEach(metric -> metrics.merge(metric, counted.getOrDefault(metric, 0L), Long::sum));
            }
        }

        public ComponentId id() {
            return node.id();
        }

        public long value(Metric metric) {
            return metrics.getOrDefault(metric, 0L);
        }

        /** Returns the count whose growth is the component's rate. */
        long events() {
            return value(RuntimeMetrics.throughput(id().kind()));
        }

        /** Returns the attributes that Flume has for such a component, with the types that they have in JMX. */
        Map<String, Object> flumeAttributes() {
            Map<String, Object> values = new TreeMap<>();
            values.putAll(Map.of("Type", id().kind().name(), "StartTime", started.toEpochMilli(), "StopTime", 0L));
            metrics.forEach((metric, value) -> values.put(metric.name(), value));
            if (id().kind() == ComponentKind.CHANNEL) {
                long capacity = Math.max(1, value(RuntimeMetrics.CHANNEL_CAPACITY));
                values.put("ChannelFillPercentage", 100.0 * value(RuntimeMetrics.CAPACITY_USED) / capacity);
                values.putAll(Map.of("Open", true, "Closed", 0L, "Unhealthy", stuck.isPresent() ? 1L : 0L));
            }
            return values;
        }
    }

    public static Status of(Agent agent) {
        Topology topology = agent.topology();
        List<Part> parts = topology.nodes().map(node -> Part.of(agent, node)).toList();
        return new Status(
                topology.agent(), agent.environment().scheduler().clock().instant(), parts);
    }

    /** Returns one line for each component that is stuck. */
    public List<String> troubles() {
        return parts.stream()
                .flatMap(part -> part.stuck().map(reason -> part.id() + ": " + reason).stream())
                .toList();
    }
}
