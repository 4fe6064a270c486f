package dev.millrace.plugins.flume;

import dev.millrace.api.Batch;
import dev.millrace.api.Context;
import dev.millrace.api.Rejects;
import dev.millrace.api.source.ChannelSelector;
import java.io.IOException;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.flume.Channel;
import org.apache.flume.Event;
import org.apache.flume.Transaction;
import org.apache.flume.channel.AbstractChannel;
import org.slf4j.LoggerFactory;

/** Asks a Flume channel selector about each event. The channels that it sees have only their names. */
final class FlumeSelector implements ChannelSelector.Splitter {
    /** How often a second instance is asked about one event, to learn whether it always answers the same. */
    private static final int TRIALS = 20;

    private final Class<? extends org.apache.flume.ChannelSelector> type;
    private final Map<String, String> keys;
    private final List<Channel> channels;
    private final org.apache.flume.ChannelSelector plugin;
    private boolean isTried;

    FlumeSelector(Class<? extends org.apache.flume.ChannelSelector> type, Map<String, String> keys, List<String> names)
            throws ReflectiveOperationException {
        this.type = type;
        this.keys = keys;
        channels = names.stream().<Channel>map(NamedChannel::new).toList();
        plugin = instantiate();
    }

    /** As in Flume, a selector knows its channels before it is configured. */
    private org.apache.flume.ChannelSelector instantiate() throws ReflectiveOperationException {
        org.apache.flume.ChannelSelector selector = type.getConstructor().newInstance();
        selector.setChannels(new ArrayList<>(channels));
        selector.configure(new org.apache.flume.Context(keys));
        return selector;
    }

    @Override
    public synchronized List<Batch> split(Batch batch, Context context) throws IOException {
        return FlumeBridge.call(() -> {
            List<BitSet> shares = channels.stream().map(channel -> new BitSet()).toList();
            Rejects rejects = new Rejects(batch);
            for (int i = 0; i < batch.size(); i++) {
                try {
                    BitSet chosen = choose(plugin, EventCopies.of(batch, i));
                    if (!isTried && batch.span() != null) {
                        warnUnlessRepeatable(batch, i, context);
                    }
                    for (int route = chosen.nextSetBit(0); route >= 0; route = chosen.nextSetBit(route + 1)) {
                        shares.get(route).set(i);
                    }
                } catch (RuntimeException | StackOverflowError | AssertionError e) {
                    rejects.add(i, FlumeBridge.reason(e));
                }
            }
            rejects.deadLetter(context);
            return shares.stream().map(share -> batch.filter(share::get)).toList();
        });
    }

    /** Throws if the selector names something that is not one of its channels. */
    private BitSet choose(org.apache.flume.ChannelSelector selector, Event event) {
        BitSet chosen = new BitSet();
        selector.getRequiredChannels(event).forEach(channel -> chosen.set(channels.indexOf(channel)));
        selector.getOptionalChannels(event).forEach(channel -> chosen.set(channels.indexOf(channel)));
        return chosen;
    }

    private void warnUnlessRepeatable(Batch batch, int event, Context context) throws ReflectiveOperationException {
        isTried = true;
        org.apache.flume.ChannelSelector second = instantiate();
        if (Stream.generate(() -> choose(second, EventCopies.of(batch, event)))
                        .limit(TRIALS)
                        .distinct()
                        .count()
                > 1) {
            LoggerFactory.getLogger(FlumeSelector.class)
                    .warn(
                            "The selector of source {} does not always send an event the same way, so a crash may lose or repeat events; use selector.type = load_balancing",
                            context.name());
        }
    }

    private static final class NamedChannel extends AbstractChannel {
        NamedChannel(String name) {
            setName(name);
        }

        @Override
        public void put(Event event) {
            throw unusable();
        }

        @Override
        public Event take() {
            throw unusable();
        }

        @Override
        public Transaction getTransaction() {
            throw unusable();
        }

        private static RuntimeException unusable() {
            return new UnsupportedOperationException("a selector can only choose channels");
        }
    }
}
