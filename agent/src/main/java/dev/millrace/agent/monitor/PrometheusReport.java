package dev.millrace.agent.monitor;

import static java.util.Objects.requireNonNull;

import dev.millrace.agent.Agent;
import dev.millrace.api.ComponentKind;
import dev.millrace.api.Metric;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Properties;
import java.util.TreeMap;

/** Writes an agent's metrics in Prometheus's text format, in which the samples of one metric must stand together. */
final class PrometheusReport {
    private static final Metric STUCK = Metric.gauge("Stuck");
    private static final Metric DEGRADED = Metric.gauge("Degraded");
    private static final Metric RELOAD_FAILED = Metric.gauge("ConfigReloadFailed");
    private static final Metric LETTERS_WAITING = Metric.gauge("DeadLettersWaiting");

    /** The description of each metric by its name. A plugin's metric has none. */
    private static final Properties HELP = loadHelp();

    private final Map<String, StringBuilder> families = new TreeMap<>();
    private final String agent;

    private PrometheusReport(String agent) {
        this.agent = agent;
    }

    static String of(Agent agent) {
        Status status = Status.of(agent);
        PrometheusReport report = new PrometheusReport(status.agent());
        status.parts().forEach(report::addPart);
        report.add("", RELOAD_FAILED, "", agent.refusedReload().isPresent() ? 1 : 0);
        Map<String, Long> letters = new TreeMap<>();
        status.parts().forEach(part -> letters.put(part.id().inDeadLetters(), 0L));
        agent.waitingLetters().byComponent().forEach((component, summary) -> letters.put(component, summary.letters()));
        letters.forEach((component, count) -> {
            String[] kindAndName = component.split("\\.", 2);
            report.add("", LETTERS_WAITING, ",kind=" + quote(kindAndName[0]) + ",name=" + quote(kindAndName[1]), count);
        });
        return String.join("", report.families.values());
    }

    private void addPart(Status.Part part) {
        String prefix = part.id().kind() + "_";
        String labels = ",name=" + quote(part.id().name()) + ",type="
                + quote(part.node().type());
        Map<Metric, Long> values = new LinkedHashMap<>(part.metrics());
        values.put(STUCK, part.stuck().isPresent() ? 1L : 0L);
        if (part.id().kind() == ComponentKind.SINK) {
            values.put(DEGRADED, part.degraded().isPresent() ? 1L : 0L);
        }
        values.forEach((metric, value) -> add(prefix, metric, labels, value));
    }

    private void add(String prefix, Metric metric, String moreLabels, long value) {
        String name = name(prefix, metric);
        families.computeIfAbsent(name, any -> heading(name, metric))
                .append(name + "{agent=" + quote(agent) + moreLabels + "} " + value + "\n");
    }

    private static StringBuilder heading(String name, Metric metric) {
        String help = HELP.getProperty(
                metric.name(), "The component's metric " + metric.name().replaceAll("\\W", "_") + ".");
        return new StringBuilder(
                "# HELP " + name + " " + help + "\n# TYPE " + name + (metric.isGauge() ? " gauge\n" : " counter\n"));
    }

    /** For example, a channel's {@code EventPutErrorCount} becomes {@code millrace_channel_event_put_error_total}. */
    private static String name(String prefix, Metric metric) {
        String words = metric.name()
                .replaceFirst("Count$", "")
                .replaceAll("(?<=[a-z])(?=[A-Z])|\\W", "_")
                .toLowerCase(Locale.ROOT);
        return "millrace_" + (words.startsWith(prefix) ? "" : prefix) + words + (metric.isGauge() ? "" : "_total");
    }

    private static String quote(String text) {
        return '"' + text.replace("\\", "\\\\").replace("\"", "\\\"").replace("\n", "\\n") + '"';
    }

    private static Properties loadHelp() {
        try (InputStream in = requireNonNull(PrometheusReport.class.getResourceAsStream("metrics.properties"))) {
            Properties help = new Properties();
            help.load(in);
            return help;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
