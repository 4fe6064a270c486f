package dev.millrace.sources.netcat;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.millrace.api.source.Source;
import dev.millrace.testkit.Components;
import dev.millrace.testkit.Scratch;
import dev.millrace.testkit.SourceHarness;
import java.io.IOException;
import java.net.DatagramPacket;
import java.net.DatagramSocket;
import java.net.InetAddress;
import java.util.Map;
import org.junit.jupiter.api.Test;

class NetcatUdpSourceTest {
    @Test
    void everyLineOfADatagramIsKeptWhole() throws IOException {
        int port = Scratch.port();
        byte[] lines = ("one\n" + "x".repeat(3000)).getBytes(UTF_8);
        try (SourceHarness harness = new SourceHarness();
                DatagramSocket socket = new DatagramSocket(0, InetAddress.getLoopbackAddress())) {
            harness.start(Components.create(Source.class, "netcatudp", "bind=127.0.0.1", "port=" + port));
            socket.send(new DatagramPacket(lines, lines.length, InetAddress.getLoopbackAddress(), port));
            assertThat(harness.read(2)).containsExactly("one", "x".repeat(3000));
            assertThat(harness.headers()).containsOnly(Map.of());
        }
    }
}
