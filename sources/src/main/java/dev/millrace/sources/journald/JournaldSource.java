package dev.millrace.sources.journald;

import dev.millrace.api.config.ComponentType;
import dev.millrace.api.config.Setting;
import dev.millrace.api.config.Settings;
import dev.millrace.api.config.ValueType;
import dev.millrace.api.source.Source;
import dev.millrace.api.source.SourceContext;
import dev.millrace.api.source.SourceReader;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The settings of a journald source.
 *
 * @param command {@code journalctl}, and then the options that choose the journal
 */
public record JournaldSource(
        List<String> command, JournalFiles files, boolean skipToEnd, EntryFilter filter, EntryFormat format)
        implements Source {
    private enum Body {
        MESSAGE,
        JSON
    }

    /** The priorities of syslog, in the order of their numbers. */
    private static final List<String> PRIORITIES =
            List.of("emerg", "alert", "crit", "err", "warning", "notice", "info", "debug");

    private static final Map<String, String> USUAL_HEADERS = Map.of(
            "host",
            "_HOSTNAME",
            "unit",
            "_SYSTEMD_UNIT",
            "identifier",
            "SYSLOG_IDENTIFIER",
            "pid",
            "_PID",
            "priority",
            "PRIORITY");
    private static final Pattern FIELD = Pattern.compile("[A-Z_][A-Z0-9_]*");
    private static final Pattern UNIT_TYPE =
            Pattern.compile("\\.(service|socket|scope|slice|timer|mount|automount|swap|path|target|device)$");

    private static final Setting<Path> DIRECTORY = Setting.of(
            "directory",
            ValueType.PATH,
            "A folder of journal files. By default the source reads the journal of this machine.");
    private static final Setting<String> NAMESPACE =
            Setting.text("namespace", "A journal namespace of this machine, to read in place of its default journal.");
    private static final Setting<String> PROGRAM =
            Setting.text("journalctl", "The program that reads the journal.").byDefault("journalctl");
    private static final Setting<Boolean> SKIP_TO_END =
            Setting.flag("skipToEnd", false, "Whether the first start skips the entries that the journal already has.");
    private static final Setting<List<String>> UNITS = Setting.of(
            "units",
            ValueType.NAMES,
            "Takes only the entries of these units, and those about them. A name without a type is that of a service.");
    private static final Setting<Integer> PRIORITY = Setting.of(
                    "priority",
                    new ValueType<>(String.join(", ", PRIORITIES), JournaldSource::priority),
                    "Takes only the entries that are at least this urgent. The numbers 0 to 7 work too.")
            .byDefault("debug");
    private static final Setting<String> MATCH = Setting.text(
                    "match",
                    "`match._TRANSPORT = kernel audit` takes only the entries whose field has one of these values.")
            .with(Setting.Trait.FAMILY);
    private static final Setting<Body> BODY = Setting.of(
                    "body",
                    ValueType.oneOf(Body.class),
                    "Whether a body is the entry's message, or all its fields as JSON.")
            .byDefault(Body.MESSAGE);
    private static final Setting<String> HEADERS = Setting.text(
                    "headers",
                    "`headers.boot = _BOOT_ID` copies a field into a header, beside `timestamp`, `host`, `unit`, `identifier`, `pid` and `priority`.")
            .with(Setting.Trait.FAMILY);

    public static final ComponentType<Source> TYPE = new ComponentType<>(
            Source.class,
            List.of("journald"),
            "Follows systemd's journal through `journalctl`. It can replay.",
            List.of(DIRECTORY, NAMESPACE, PROGRAM, SKIP_TO_END, UNITS, PRIORITY, MATCH, BODY, HEADERS),
            JournaldSource::create);

    private static Source create(Settings settings) {
        if (settings.isSet(DIRECTORY) && settings.isSet(NAMESPACE)) {
            throw settings.invalid(NAMESPACE, "set either directory or namespace");
        }
        List<String> command = new ArrayList<>(List.of(settings.get(PROGRAM)));
        settings.find(DIRECTORY).ifPresent(folder -> command.add("--directory=" + folder));
        settings.find(NAMESPACE).ifPresent(name -> command.add("--namespace=" + name));
        Map<String, List<String>> matches = new HashMap<>();
        settings.family(MATCH)
                .forEach((field, values) -> matches.put(
                        field(settings, MATCH, field, field),
                        ValueType.NAMES.parser().apply(values)));
        Map<String, String> headers = new TreeMap<>(USUAL_HEADERS);
        settings.family(HEADERS)
                .forEach((header, field) -> headers.put(header, field(settings, HEADERS, header, field)));
        boolean isWrapped = !Path.of(settings.get(PROGRAM)).endsWith("journalctl");
        return new JournaldSource(
                List.copyOf(command),
                isWrapped ? JournalFiles.UNKNOWN : JournalFiles.of(settings.find(DIRECTORY), settings.find(NAMESPACE)),
                settings.get(SKIP_TO_END),
                new EntryFilter(units(settings), settings.get(PRIORITY), matches),
                new EntryFormat(settings.get(BODY) == Body.JSON, headers));
    }

    private static int priority(String text) {
        int number = text.matches("[0-7]") ? Integer.parseInt(text) : PRIORITIES.indexOf(text.toLowerCase(Locale.ROOT));
        if (number < 0) {
            throw new IllegalArgumentException("write one of " + String.join(", ", PRIORITIES));
        }
        return number;
    }

    private static String field(Settings settings, Setting<String> family, String member, String field) {
        if (!FIELD.matcher(field).matches()) {
            throw settings.invalid(
                    family,
                    family.key() + "." + member,
                    "write the name of a journal field in capitals, such as _BOOT_ID");
        }
        return field;
    }

    private static Set<String> units(Settings settings) {
        List<String> names = settings.find(UNITS).orElse(List.of());
        if (names.stream().anyMatch(name -> name.contains("*") || name.contains("?") || name.contains(","))) {
            throw settings.invalid(UNITS, "write whole names with blanks between them; patterns are not supported");
        }
        return names.stream()
                .map(name -> UNIT_TYPE.matcher(name).find() ? name : name + ".service")
                .collect(Collectors.toSet());
    }

    /** Returns a text that tells the journal from others. It is empty for the default journal of this machine. */
    String journal() {
        return String.join(" ", command.subList(1, command.size()));
    }

    /** Returns the fields that are needed of each entry. */
    Set<String> fields() {
        return Stream.concat(filter.fields(), format.fields()).collect(Collectors.toSet());
    }

    @Override
    public SourceReader open(SourceContext context) throws IOException {
        return new JournaldReader(this, context, skipToEnd);
    }

    @Override
    public boolean canReplay() {
        return true;
    }

    @Override
    public Optional<SourceReader> openToSample(SourceContext context, int wanted) throws IOException {
        return Optional.of(new JournaldReader(this, context, false));
    }

    @Override
    public Optional<String> probe() throws IOException {
        return Optional.of(
                Journalctl.first(this, "--lines=1").isPresent()
                        ? "the journal can be read"
                        : "the journal has no entry that this user can read; the group systemd-journal may read them all");
    }
}
