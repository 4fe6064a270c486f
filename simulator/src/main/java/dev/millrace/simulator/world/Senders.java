package dev.millrace.simulator.world;

import dev.millrace.api.Batch;
import dev.millrace.api.Context;
import dev.millrace.api.HeaderValues;
import dev.millrace.api.Interceptor;
import dev.millrace.api.Span;
import dev.millrace.api.config.ComponentType;
import dev.millrace.api.config.Plugin;
import dev.millrace.api.source.Source;
import dev.millrace.simulator.machine.Machine;
import dev.millrace.simulator.machine.Trace;
import dev.millrace.simulator.plan.Dice;
import dev.millrace.simulator.plan.Plan;
import dev.millrace.simulator.plan.SourcePlan;
import java.io.IOException;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.IntStream;

/** Makes the events, offers the component types through which the agent gets them, and records what it took. */
public final class Senders implements Plugin {
    /** The interceptor lets a bad event pass if it has this header, which its dead letter has. */
    private static final String MENDED = "mended";

    private final Machine machine;
    private final Trace trace;
    private final Dice dice;
    private final Plan plan;
    private final int maxPadding;
    private final Map<String, List<Feed>> feeds = new TreeMap<>();
    private final Map<String, Event> events = new LinkedHashMap<>();

    /** The events that the running process has acknowledged to senders that cannot replay. */
    private final List<Event> acknowledged = new ArrayList<>();

    private int oldestRunningVersion;

    public Senders(Machine machine, Trace trace, Dice dice, Plan plan) {
        this.machine = machine;
        this.trace = trace;
        this.dice = dice;
        this.plan = plan;
        maxPadding = dice.pick(List.of(10, 300, 4000));
    }

    @Override
    public List<ComponentType<?>> types() {
        return List.of(
                type(Source.class, "simulated_log", new LogSource(this)),
                type(Source.class, "simulated_client", context -> new ClientReader(this, context)),
                type(Interceptor.class, "simulated_filter", this::rejectBadEvents));
    }

    public static <T> ComponentType<T> type(Class<T> kind, String name, T component) {
        return new ComponentType<>(kind, List.of(name), "A part of the simulation.", List.of(), settings -> component);
    }

    /** Gives some sources of the newest config more to read. */
    public void produce() {
        for (SourcePlan source : dice.some(List.copyOf(plan.sources()))) {
            Feed feed = dice.pick(feeds(source.name()));
            for (int left = dice.upTo(40); left > 0; left--) {
                Event event = new Event(source.name(), feed.name + "-" + feed.events.size(), dice, maxPadding);
                feed.events.add(event);
                events.put(event.id, event);
            }
        }
    }

    /** Notes that no flow of an older version of the config runs any longer. */
    public void nowRunning(int version) {
        oldestRunningVersion = version;
    }

    /** Notes the end of the agent's process. */
    public void processEnded(boolean crashed) {
        acknowledged.forEach(event -> event.metCrash = crashed);
        acknowledged.clear();
    }

    /** Names a feed of the newest config whose events the agent has not all taken over. */
    public Optional<String> findUnreleased() {
        return plan.sources().stream()
                .flatMap(source -> feeds(source.name()).stream())
                .filter(feed -> feed.released < feed.events.size())
                .map(feed -> feed.name + " is released only up to " + feed.released + " of " + feed.events.size())
                .findFirst();
    }

    Map<String, Event> events() {
        return events;
    }

    List<Feed> feeds(String source) {
        return feeds.computeIfAbsent(
                source,
                any -> IntStream.range(0, dice.between(1, 2))
                        .mapToObj(number -> new Feed(
                                source + "-" + number, dice.pick(List.of(Span.Kind.RETAINED, Span.Kind.PERISHABLE))))
                        .toList());
    }

    /** Picks the events of one batch from an offset on. */
    List<Event> next(Feed feed, int from) {
        return List.copyOf(feed.events.subList(from, Math.min(feed.events.size(), from + dice.upTo(10))));
    }

    /** Records that the agent has got the events from one offset to another. */
    void sent(Feed feed, int from, int to) {
        machine.process().checkAlive();
        trace.step("sent", feed.name + " from " + from + " to " + to);
        if (from < feed.sent) {
            trace.provoked("replay");
        }
        for (; feed.sent < to; feed.sent++) {
            feed.events.get(feed.sent).firstVersion = oldestRunningVersion;
        }
    }

    /** Forgets the events below an offset, as a log does that is deleted once it is read. */
    void release(Feed feed, long offset) {
        machine.process().checkAlive();
        if (offset > feed.sent) {
            machine.fail(feed.name + " is called safe up to " + offset + ", but was read only up to " + feed.sent);
        }
        if (offset > feed.released) {
            trace.step("released", feed.name + " up to " + offset);
        }
        for (; feed.released < offset; feed.released++) {
            feed.events.get(feed.released).releasedInVersion = plan.version();
        }
    }

    /** Records the reply to a request. */
    void acknowledge(List<Event> request) {
        machine.process().checkAlive();
        trace.step("acknowledged", request.toString());
        request.forEach(event -> event.releasedInVersion = plan.version());
        acknowledged.addAll(request);
    }

    /** Lets other threads run at some of the places where a real source would wait for its upstream. */
    void maybePause() {
        if (dice.oneIn(3)) {
            machine.process().sleep(dice.millisUpTo(30));
        }
    }

    Machine machine() {
        return machine;
    }

    private Batch rejectBadEvents(Batch batch, Context context) throws IOException {
        BitSet bad = new BitSet();
        for (int i = 0; i < batch.size(); i++) {
            Event event = events.get(Event.idOf(batch.text(i)));
            if (batch.header(MENDED).text(i) != null) {
                trace.provoked("resent dead letter");
            } else if (event != null && event.isBad) {
                event.deadLetters++;
                bad.set(i);
            }
        }
        if (!bad.isEmpty()) {
            context.deadLetter(batch.filter(bad::get).withHeader(MENDED, HeaderValues.of("yes")), "it is bad");
        }
        return batch.filter(i -> !bad.get(i));
    }
}
