package dev.millrace.simulator.world;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.millrace.simulator.plan.Plan;
import dev.millrace.simulator.plan.SourcePlan;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Compares what the senders gave the agent with what the destinations and the dead letters hold at one moment. */
public final class Audit {
    private final Plan plan;
    private final Map<String, Event> events;
    private final List<Destination.Delivery> deliveries;
    private final Map<String, List<Destination.Delivery>> byEvent;
    private final List<String> deadLetters;

    /** Creates an audit from the destinations and the contents of all files of dead letters. */
    public Audit(Plan plan, Senders senders, List<Destination> destinations, Stream<byte[]> deadLetterFiles) {
        this.plan = plan;
        events = senders.events();
        deliveries = destinations.stream().flatMap(each -> each.read().stream()).toList();
        byEvent = deliveries.stream().collect(Collectors.groupingBy(delivery -> Event.idOf(delivery.body())));
        deadLetters = deadLetterFiles.map(file -> new String(file, UTF_8)).toList();
    }

    /** Names an event for which the agent is responsible, and which is not everywhere that it belongs. */
    public Optional<String> findMissing() {
        return events.values().stream()
                .filter(Event::isReleased)
                .flatMap(event -> findMissing(event).stream())
                .findFirst();
    }

    private Optional<String> findMissing(Event event) {
        // A dead letter may have been sent again under any later config.
        List<SourcePlan> routes =
                plan.history(event.source, event.firstVersion, event.isBad ? plan.version() : event.releasedInVersion);
        List<String> reached =
                copies(event).stream().map(Destination.Delivery::channel).toList();
        List<String> lacking = routes.stream()
                .flatMap(route -> route.requiredFor(event.key).stream())
                .distinct()
                .filter(channel -> !reached.contains(channel))
                .toList();
        Predicate<String> mayHaveLostIt = channel -> event.metCrash && !event.isBad && !plan.isDurable(channel);
        boolean isNowhere = reached.isEmpty() && lacking.stream().noneMatch(mayHaveLostIt);
        // While the config changes, only the channels that all its versions name are sure to get an event.
        boolean missesChannel = !isBalanced(routes)
                && lacking.stream()
                        .filter(mayHaveLostIt.negate())
                        .anyMatch(channel -> routes.stream()
                                .allMatch(route -> route.requiredFor(event.key).contains(channel)));
        return (isNowhere || missesChannel) && !isDeadLetter(event)
                ? Optional.of(event + " is no dead letter, and is missing from the output of " + lacking)
                : Optional.empty();
    }

    /** Names a delivery that is invented, changed, misrouted or repeated. */
    public Optional<String> findSurplus() {
        return deliveries.stream()
                .flatMap(delivery -> findFlaw(delivery).stream().map(flaw -> delivery.place() + " holds " + flaw))
                .findFirst();
    }

    private Optional<String> findFlaw(Destination.Delivery delivery) {
        Event event = events.get(Event.idOf(delivery.body()));
        if (event == null || !event.wasSent() || !event.body.equals(delivery.body())) {
            return Optional.of(String.format(Locale.ROOT, "an event that was never sent: %.60s", delivery.body()));
        }
        List<SourcePlan> routes = plan.history(event.source, event.firstVersion, plan.version());
        String channel = delivery.channel();
        if (routes.stream()
                .noneMatch(route -> route.requiredFor(event.key).contains(channel)
                        || route.optional().contains(channel))) {
            return Optional.of(event + ", which its selector does not send to " + channel);
        }
        List<String> places = copies(event).stream()
                .filter(copy -> isBalanced(routes) || copy.channel().equals(channel))
                .map(Destination.Delivery::place)
                .toList();
        return places.size() > (event.isBad ? event.deadLetters : 1)
                ? Optional.of(event + ", which is repeated: " + places)
                : Optional.empty();
    }

    private List<Destination.Delivery> copies(Event event) {
        return byEvent.getOrDefault(event.id, List.of());
    }

    private boolean isDeadLetter(Event event) {
        return deadLetters.stream().anyMatch(file -> file.contains("\"body\":\"" + event.body + "\"}\n"));
    }

    private static boolean isBalanced(List<SourcePlan> routes) {
        return routes.get(0).selector() == SourcePlan.Selector.LOAD_BALANCING;
    }
}
