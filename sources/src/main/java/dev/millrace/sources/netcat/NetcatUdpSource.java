package dev.millrace.sources.netcat;

import dev.millrace.api.BatchBuilder;
import dev.millrace.api.config.ComponentType;
import dev.millrace.api.config.Setting;
import dev.millrace.api.source.Source;
import dev.millrace.api.source.SourceContext;
import dev.millrace.api.source.SourceReader;
import dev.millrace.sources.lines.Lines;
import dev.millrace.sources.net.NetworkReader;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.Optional;

/** Takes lines over UDP. */
public record NetcatUdpSource(String host, int port, Optional<String> senderHeader) implements Source {
    private static final Setting<String> SENDER_HEADER =
            Setting.text("remoteAddress", "A header to set to the sender, as `/ADDRESS:PORT`.");

    public static final ComponentType<Source> TYPE = new ComponentType<>(
            Source.class,
            List.of("netcatudp", "org.apache.flume.source.NetcatUdpSource"),
            "Takes each line of a datagram as an event. It cannot replay, and the kernel drops what comes while the channel is full.",
            List.of(NetworkReader.BIND, NetworkReader.PORT, SENDER_HEADER),
            settings -> new NetcatUdpSource(
                    settings.get(NetworkReader.BIND), settings.get(NetworkReader.PORT), settings.find(SENDER_HEADER)));

    @Override
    public SourceReader open(SourceContext context) throws IOException {
        return NetworkReader.open(context, reader -> reader.receive(host, port, this::decode));
    }

    private void decode(byte[] datagram, InetSocketAddress sender, BatchBuilder events) {
        for (int from = 0, end; from < datagram.length; from = end + 1) {
            end = Lines.indexOfLineFeed(datagram, from, datagram.length);
            end = end < 0 ? datagram.length : end;
            events.add(datagram, from, end - from);
            senderHeader.ifPresent(name -> events.header(name, sender.toString()));
        }
    }
}
