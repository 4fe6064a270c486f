package dev.millrace.sources.syslog;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.millrace.api.BatchBuilder;
import dev.millrace.sources.net.Datagrams;
import java.net.InetSocketAddress;
import java.nio.charset.Charset;
import java.time.Clock;
import java.util.Arrays;
import java.util.Map;
import java.util.Optional;

/** Makes the events of one port of a syslog source. */
record SyslogEvents(
        SyslogParser parser,
        Charset charset,
        Map<String, String> fixedHeaders,
        Optional<String> addressHeader,
        Optional<String> hostHeader)
        implements Datagrams.Decoder {
    /** Adds a message without its line end or closing NUL, unless nothing else is in it. */
    @Override
    public void decode(byte[] framed, InetSocketAddress sender, Clock clock, BatchBuilder events) {
        int length = framed.length;
        while (length > 0 && (framed[length - 1] == '\n' || framed[length - 1] == '\r' || framed[length - 1] == 0)) {
            length--;
        }
        if (length > 0) {
            parser.add(
                    charset.equals(UTF_8)
                            ? Arrays.copyOf(framed, length)
                            : new String(framed, 0, length, charset).getBytes(UTF_8),
                    clock,
                    events);
            fixedHeaders.forEach(events::header);
            addressHeader.ifPresent(
                    name -> events.header(name, sender.getAddress().getHostAddress()));
            hostHeader.ifPresent(name -> events.header(name, sender.getAddress().getHostName()));
        }
    }
}
