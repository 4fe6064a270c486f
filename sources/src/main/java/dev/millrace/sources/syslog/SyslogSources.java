package dev.millrace.sources.syslog;

import dev.millrace.api.BoundedRegex;
import dev.millrace.api.config.ComponentType;
import dev.millrace.api.config.Setting;
import dev.millrace.api.config.Settings;
import dev.millrace.api.config.ValueType;
import dev.millrace.api.source.Source;
import dev.millrace.sources.lines.Charsets;
import dev.millrace.sources.lines.Lines;
import dev.millrace.sources.net.NetworkSource;
import dev.millrace.wire.tls.Tls;
import java.nio.charset.Charset;
import java.text.SimpleDateFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The settings of the three syslog sources. */
public final class SyslogSources {
    private static final int MIN_LIMIT = 1 << 20;
    private static final int FORMAT_GROUPS = 5;

    private static final Setting<String> HOST =
            Setting.text("host", "The address to listen on.").formerly("bind").byDefault("0.0.0.0");
    private static final Setting<List<Integer>> PORTS = Setting.of(
                    "ports",
                    ValueType.NAMES
                            .map(ports ->
                                    ports.stream().map(ValueType.PORT.parser()).toList())
                            .named("ports"),
                    "The ports to listen on, with blanks between them.")
            .required();
    private static final Setting<Set<SyslogParser.Field>> KEEP = Setting.of(
                    "keepFields",
                    new ValueType<>("names", SyslogSources::fields),
                    "What stays in the body: `none`, `all`, or some of `priority`, `version`, `timestamp` and `hostname`.")
            .byDefault("none");
    private static final Setting<String> ADDRESS_HEADER =
            Setting.text("clientIPHeader", "A header to set to the sender's address.");
    private static final Setting<String> HOST_HEADER =
            Setting.text("clientHostnameHeader", "A header to set to the sender's name.");
    private static final Setting<Integer> EVENT_SIZE = Setting.of(
                    "eventSize",
                    ValueType.integer(1, Lines.MAX_LENGTH).named("bytes"),
                    "A longer message is kept as dead letters. Less than the default counts as the default.")
            .byDefault(MIN_LIMIT);
    private static final Setting<String> PORT_HEADER = Setting.text("portHeader", "A header to set to the port.");
    private static final Setting<Charset> CHARSET = Setting.of(
                    "charset.default", Charsets.LINE_SAFE, "The senders' charset. Bodies are UTF-8.")
            .byDefault("UTF-8");
    private static final Setting<Charset> PORT_CHARSET = Setting.of(
                    "charset.port", Charsets.LINE_SAFE, "The charset of one port.")
            .with(Setting.Trait.FAMILY);
    private static final Setting<BoundedRegex> FORMAT = Setting.of(
            "format.regex",
            ValueType.BOUNDED_REGEX,
            "A layout to try first. Its five groups are the priority, version, time, host and body.");
    private static final Setting<BoundedRegex> SEARCH =
            Setting.of("format.search", ValueType.BOUNDED_REGEX, "What to replace in its time.");
    private static final Setting<String> REPLACE = Setting.text("format.replace", "The replacement.");
    private static final Setting<String> DATE_FORMAT = Setting.of(
            "format.dateFormat",
            ValueType.TEXT.map(pattern -> new SimpleDateFormat(pattern, Locale.ENGLISH).toPattern()),
            "The pattern of its time, for Java's `SimpleDateFormat`.");

    private static final String HEADERS =
            " Events get `Facility`, `Severity`, `priority`, `version`, `timestamp` and `host`; other text is kept whole and marked with `flume.syslog.status`. It cannot replay.";

    public static final ComponentType<Source> TCP = new ComponentType<>(
            Source.class,
            List.of("syslogtcp", "org.apache.flume.source.SyslogTcpSource"),
            "Takes RFC 3164 and RFC 5424 messages over TCP, ended by a line feed or a NUL, or led by their length."
                    + HEADERS,
            Tls.serverSettings(Stream.of(
                    HOST,
                    NetworkSource.PORT,
                    KEEP,
                    ADDRESS_HEADER,
                    HOST_HEADER,
                    EVENT_SIZE,
                    FORMAT,
                    SEARCH,
                    REPLACE,
                    DATE_FORMAT)),
            settings -> tcp(settings, List.of(settings.get(NetworkSource.PORT)), false));

    public static final ComponentType<Source> MULTIPORT = new ComponentType<>(
            Source.class,
            List.of("multiport_syslogtcp", "org.apache.flume.source.MultiportSyslogTCPSource"),
            "As syslogtcp, on several ports. It spells `Priority` and `Version` with capitals, and takes RFC 3164 times as UTC.",
            Tls.serverSettings(Stream.concat(
                    Stream.of(
                            HOST,
                            PORTS,
                            PORT_HEADER,
                            KEEP,
                            ADDRESS_HEADER,
                            HOST_HEADER,
                            EVENT_SIZE,
                            CHARSET,
                            PORT_CHARSET,
                            Setting.batchSize(
                                    "batchSize", 100, "Checked against the channels; batches size themselves.")),
                    Setting.ignored(
                            "A source has one network thread, which sizes its own buffers.",
                            List.of("readBufferBytes", "readBufferSize", "numProcessors")))),
            settings -> tcp(settings, settings.get(PORTS), true));

    public static final ComponentType<Source> UDP = new ComponentType<>(
            Source.class,
            List.of("syslogudp", "org.apache.flume.source.SyslogUDPSource"),
            "As syslogtcp, with one message in each datagram. The kernel drops what comes while the channel is full.",
            List.of(HOST, NetworkSource.PORT, KEEP, ADDRESS_HEADER, HOST_HEADER, FORMAT, SEARCH, REPLACE, DATE_FORMAT),
            SyslogSources::udp);

    private SyslogSources() {}

    private static Source tcp(Settings settings, List<Integer> ports, boolean multiport) {
        int limit = Math.max(MIN_LIMIT, settings.get(EVENT_SIZE));
        Map<Integer, NetworkSource.Protocol> byPort = new LinkedHashMap<>();
        for (int port : ports) {
            SyslogEvents decoder = events(settings, port, multiport);
            byPort.put(
                    port,
                    (channel, queue) ->
                            channel.pipeline().addLast(new SyslogConnection(channel, queue, decoder, limit)));
        }
        return NetworkSource.tcp(settings.get(HOST), Tls.server(settings), byPort);
    }

    private static Source udp(Settings settings) {
        int port = settings.get(NetworkSource.PORT);
        return NetworkSource.udp(settings.get(HOST), port, events(settings, port, false));
    }

    private static SyslogEvents events(Settings settings, Integer port, boolean multiport) {
        Optional<SyslogParser.Format> format = settings.find(FORMAT).map(layout -> {
            if (layout.groupCount() != FORMAT_GROUPS) {
                throw settings.invalid(FORMAT, "write five groups: priority, version, time, host and body");
            }
            return new SyslogParser.Format(
                    layout, settings.find(SEARCH), settings.find(REPLACE).orElse(""), settings.find(DATE_FORMAT));
        });
        return new SyslogEvents(
                new SyslogParser(settings.get(KEEP), multiport, format),
                settings.family(PORT_CHARSET).getOrDefault(port.toString(), settings.get(CHARSET)),
                settings.find(PORT_HEADER)
                        .map(name -> Map.of(name, port.toString()))
                        .orElse(Map.of()),
                settings.find(ADDRESS_HEADER),
                settings.find(HOST_HEADER));
    }

    private static Set<SyslogParser.Field> fields(String text) {
        return Stream.of(text.split("[\\s,]+", -1))
                .filter(word -> !word.matches("(?i)none|false|"))
                .map(word -> ValueType.oneOf(SyslogParser.Field.class)
                        .parser()
                        .apply(word.equalsIgnoreCase("true") ? "all" : word))
                .collect(Collectors.toSet());
    }
}
