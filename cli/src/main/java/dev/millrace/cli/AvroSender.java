package dev.millrace.cli;

import dev.millrace.agent.inspect.DryRunContext;
import dev.millrace.api.Batch;
import dev.millrace.api.HeaderValues;
import dev.millrace.api.Numbers;
import dev.millrace.api.config.Setting;
import dev.millrace.api.config.Settings;
import dev.millrace.api.config.ValueType;
import dev.millrace.sinks.avro.AvroSink;
import dev.millrace.sinks.avro.AvroSinkWriter;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ThreadLocalRandom;

/** Sends events to the avro sources that the properties of Flume's RPC client name, with failover or in turns. */
final class AvroSender implements AutoCloseable {
    /** Flume's command sends this many events in a call, so the receiver's channel may have room for no more. */
    private static final int SMALL_CALL = 5;

    private enum ClientType {
        DEFAULT,
        DEFAULT_FAILOVER,
        DEFAULT_LOADBALANCE
    }

    private enum HostSelector {
        ROUND_ROBIN,
        RANDOM
    }

    private static final Setting<ClientType> TYPE = Setting.of(
                    "client.type", ValueType.oneOf(ClientType.class), "How the hosts are used.")
            .byDefault(ClientType.DEFAULT);
    private static final Setting<List<String>> HOSTS =
            Setting.of("hosts", ValueType.NAMES, "The names of the receivers.").required();
    private static final Setting<String> ADDRESSES =
            Setting.text("hosts", "The address of each, as HOST:PORT.").with(Setting.Trait.FAMILY);
    private static final Setting<HostSelector> SELECTOR = Setting.of(
                    "host-selector", ValueType.oneOf(HostSelector.class), "How the load is balanced.")
            .byDefault(HostSelector.ROUND_ROBIN);
    private static final Setting<Integer> ATTEMPTS =
            Setting.of("max-attempts", ValueType.POSITIVE, "How often a call is tried. By default once for each host.");
    private static final List<Setting<?>> KEYS = List.of(
            TYPE,
            HOSTS,
            ADDRESSES,
            SELECTOR,
            ATTEMPTS,
            Setting.ignored("backoff", "A host that has failed is tried again in its turn."),
            Setting.ignored("maxBackoff", "There is no back-off."));

    private final List<AvroSinkWriter> receivers = new ArrayList<>();
    private final Map<String, HeaderValues> headers;
    private final boolean balances;
    private final boolean picksAtRandom;
    private final int attempts;
    private int callSize;
    private int current;
    private long sent;

    AvroSender(Settings settings, Map<String, HeaderValues> headers) {
        this.headers = headers;
        List<String> hosts = settings.get(HOSTS);
        if (hosts.isEmpty()) {
            throw settings.invalid(HOSTS, "name at least one host");
        }
        for (String host : settings.get(TYPE) == ClientType.DEFAULT ? hosts.subList(0, 1) : hosts) {
            AvroSink sink = sinkFor(host, settings);
            receivers.add(new AvroSinkWriter(sink, new DryRunContext()));
            callSize = sink.batchSize();
        }
        balances = settings.get(TYPE) == ClientType.DEFAULT_LOADBALANCE;
        picksAtRandom = settings.get(SELECTOR) == HostSelector.RANDOM;
        attempts = settings.find(ATTEMPTS).orElse(receivers.size());
    }

    /** Apart from the address, the client has the keys of the avro sink. */
    private static AvroSink sinkFor(String host, Settings settings) {
        Setting<String> key = Setting.text("hosts." + host, ADDRESSES.about());
        String address = settings.get(key);
        int colon = address.lastIndexOf(':');
        if (colon < 1) {
            throw settings.invalid(key, "write HOST:PORT");
        }
        int port = settings.validate(key, () -> ValueType.PORT.parser().apply(address.substring(colon + 1)));
        return (AvroSink) settings.withValues(Map.of("hostname", address.substring(0, colon), "port", port))
                .create(AvroSink.TYPE, KEYS);
    }

    /** Returns how many events the receivers have accepted. */
    long sent() {
        return sent;
    }

    /** Returns once a receiver has accepted each event. */
    void send(Batch batch) throws IOException {
        Batch events = batch.withHeaders(headers);
        for (int from = 0, failures = 0; from < events.size(); ) {
            int to = AvroSinkWriter.callEnd(events, from, callSize);
            try {
                receivers.get(current).write(events.slice(from, to));
                sent += to - from;
                from = to;
                failures = 0;
                if (balances) {
                    advance(picksAtRandom ? ThreadLocalRandom.current().nextInt(receivers.size()) : 1);
                }
            } catch (IOException e) {
                receivers.get(current).close();
                if (e instanceof AvroSinkWriter.RefusedException && to - from > SMALL_CALL) {
                    callSize = SMALL_CALL;
                } else if (++failures < attempts) {
                    advance(1);
                } else {
                    throw new IOException("stopped after " + Numbers.count(sent, "event"), e);
                }
            }
        }
    }

    private void advance(int hosts) {
        current = (current + hosts) % receivers.size();
    }

    @Override
    public void close() {
        receivers.forEach(AvroSinkWriter::close);
    }
}
