package dev.millrace.samples;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.flume.Event;
import org.apache.flume.EventDeliveryException;
import org.apache.flume.api.RpcClient;
import org.apache.flume.api.RpcClientFactory;
import org.apache.flume.event.EventBuilder;

/** Sends the numbers below 1,000 with Flume's own client, whose settings are the arguments. */
public final class Client {
    private Client() {}

    public static void main(String[] arguments) throws EventDeliveryException {
        Properties settings = new Properties();
        Stream.of(arguments)
                .map(setting -> setting.split("=", 2))
                .forEach(pair -> settings.setProperty(pair[0], pair[1]));
        List<Event> events = IntStream.range(0, 1000)
                .mapToObj(n -> EventBuilder.withBody(Integer.toString(n), UTF_8, Map.of("dc", "서울")))
                .toList();
        RpcClient client = RpcClientFactory.getInstance(settings);
        try {
            client.append(events.get(0));
            client.appendBatch(events.subList(1, events.size()));
        } finally {
            client.close();
        }
    }
}
