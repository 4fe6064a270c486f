package dev.millrace.samples;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.List;
import org.apache.flume.Channel;
import org.apache.flume.Context;
import org.apache.flume.Event;
import org.apache.flume.channel.AbstractChannelSelector;

/** A Flume selector that sends even numbers to one channel and odd ones to another, and copies 0 to all. */
public final class Parity extends AbstractChannelSelector {
    private List<Channel> even = List.of();
    private List<Channel> odd = List.of();

    @Override
    public void configure(Context context) {
        even = getChannelListFromNames(context.getString("even"), getChannelNameMap());
        odd = getChannelListFromNames(context.getString("odd"), getChannelNameMap());
    }

    @Override
    public List<Channel> getRequiredChannels(Event event) {
        return number(event) % 2 == 0 ? even : odd;
    }

    @Override
    public List<Channel> getOptionalChannels(Event event) {
        return number(event) == 0 ? getAllChannels() : List.of();
    }

    private static int number(Event event) {
        return Integer.parseInt(new String(event.getBody(), UTF_8));
    }
}
