package dev.millrace.cli;

import dev.millrace.agent.config.ConfigLoader;
import dev.millrace.agent.config.Topology;
import dev.millrace.agent.inspect.ChannelAudit;
import dev.millrace.api.config.Problems;
import dev.millrace.api.config.Registry;
import java.io.IOException;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZonedDateTime;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.time.format.ResolverStyle;
import java.time.temporal.TemporalAccessor;
import java.util.Locale;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.concurrent.Callable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** Tells from the commit records at the destinations whether a group has delivered everything. */
@Command(
        name = "audit",
        description = "Shows what a Kafka group has delivered, and any holes, from the records at its destination.")
final class AuditCommand implements Callable<Integer> {
    @Mixin
    AgentOptions options = new AgentOptions();

    @Option(
            names = "--until",
            paramLabel = "TIME",
            converter = Time.class,
            description = "The event time that every partition must have reached, as in 2024-03-05T00:00Z."
                    + " A date alone means the start of that day. Without a zone, the local one applies.")
    OptionalLong until = OptionalLong.empty();

    static final class Time implements CommandLine.ITypeConverter<OptionalLong> {
        private static final DateTimeFormatter DATE_TIME = new DateTimeFormatterBuilder()
                .append(DateTimeFormatter.ISO_LOCAL_DATE_TIME)
                .appendPattern("[XXX][XX][X]")
                .toFormatter(Locale.ROOT)
                .withResolverStyle(ResolverStyle.STRICT);

        @Override
        public OptionalLong convert(String text) {
            try {
                TemporalAccessor time = text.contains("T")
                        ? DATE_TIME.parseBest(text, ZonedDateTime::from, LocalDateTime::from)
                        : LocalDate.parse(text).atStartOfDay();
                Instant instant =
                        Instant.from(time instanceof LocalDateTime local ? local.atZone(ZoneId.systemDefault()) : time);
                return OptionalLong.of(instant.toEpochMilli());
            } catch (DateTimeException | ArithmeticException e) {
                throw new CommandLine.TypeConversionException("write it as 2024-03-05 or 2024-03-05T00:00+09:00");
            }
        }
    }

    @Override
    public Integer call() throws IOException {
        Registry registry = Registry.load();
        AuditReport report = new AuditReport(System.out::println, until);
        for (String name : options.names()) {
            Problems problems = new Problems();
            Optional<Topology> topology = ConfigLoader.load(options.files(), name, registry, problems);
            if (topology.isEmpty()) {
                problems.all().stream().filter(Problems.Problem::isError).forEach(System.err::println);
                return ExitStatus.BAD_CONFIG.code();
            }
            Topology running = topology.get().expanded();
            for (Topology.ChannelNode channel : running.channels()) {
                System.out.println("Agent " + name + ": " + running.draw(channel));
                try {
                    report.add(ChannelAudit.read(running, channel.name()));
                } catch (IOException e) {
                    report.failed(e);
                }
            }
        }
        return report.conclude().code();
    }
}
