package dev.millrace.sources.netcat;

import dev.millrace.api.BatchBuilder;
import dev.millrace.api.config.ComponentType;
import dev.millrace.api.config.Setting;
import dev.millrace.api.source.Source;
import dev.millrace.sources.lines.Lines;
import dev.millrace.sources.net.Datagrams;
import dev.millrace.sources.net.NetworkSource;
import java.net.InetSocketAddress;
import java.time.Clock;
import java.util.List;
import java.util.Optional;

/** Takes lines over UDP. */
public record NetcatUdpSource(Optional<String> senderHeader) implements Datagrams.Decoder {
    private static final Setting<String> SENDER_HEADER =
            Setting.text("remoteAddress", "A header to set to the sender, as `/ADDRESS:PORT`.");

    public static final ComponentType<Source> TYPE = new ComponentType<>(
            Source.class,
            List.of("netcatudp", "org.apache.flume.source.NetcatUdpSource"),
            "Takes each line of a datagram as an event. It cannot replay, and the kernel drops what comes while the channel is full.",
            List.of(NetworkSource.BIND, NetworkSource.PORT, SENDER_HEADER),
            settings -> NetworkSource.udp(
                    settings.get(NetworkSource.BIND),
                    settings.get(NetworkSource.PORT),
                    new NetcatUdpSource(settings.find(SENDER_HEADER))));

    @Override
    public void decode(byte[] datagram, InetSocketAddress sender, Clock clock, BatchBuilder events) {
        for (int from = 0, end; from < datagram.length; from = end + 1) {
            end = Lines.indexOfLineFeed(datagram, from, datagram.length);
            end = end < 0 ? datagram.length : end;
            events.add(datagram, from, end - from);
            senderHeader.ifPresent(name -> events.header(name, sender.toString()));
        }
    }
}
