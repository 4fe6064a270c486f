package dev.millrace.records.regex;

import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** A built-in pattern for a web server's log, with its columns. */
public enum Preset {
    /** The Common Log Format. */
    COMMON(""),
    /** The default of Apache httpd and nginx. Whatever a site adds at the end is in {@code extra}. */
    COMBINED(" \"(?<referer>QUOTED)\" \"(?<agent>QUOTED)\"(?: (?<extra>.*))?");

    private static final String START =
            "^(?<host>\\S+) (?<ident>\\S+) (?<user>[^\\[]+) \\[(?<time>[^]]+)] \"(?:(?<method>[A-Z]+) )?"
                    + "(?<path>(?:[^\"\\\\ ]++|\\\\.| (?!HTTP/[\\d.]+\"))*+)(?: (?<protocol>HTTP/[\\d.]+))?\" (?<status>\\d{3}|-) (?<bytes>\\d+|-)";

    private final String rest;

    Preset(String rest) {
        this.rest = rest;
    }

    static Optional<Preset> named(String name) {
        return Stream.of(values())
                .filter(preset -> preset.toString().equals(name))
                .findFirst();
    }

    String regex() {
        return START + rest.replace("QUOTED", "(?:[^\"\\\\]++|\\\\.)*+") + "$";
    }

    /** Returns the entry of {@code columns} for one of a preset's groups. */
    static Map<String, String> column(String group) {
        return switch (group) {
            case "time" -> Map.of("name", group, "type", "timestamp", "format", "%d/%b/%Y:%H:%M:%S %z");
            case "status", "bytes" -> Map.of("name", group, "type", "long");
            default -> Map.of("name", group, "type", "string");
        };
    }

    /** Returns the first preset that matches more than half of the lines. */
    public static Optional<Preset> of(List<String> lines) {
        return Stream.of(values())
                .filter(preset -> lines.stream()
                                        .filter(Pattern.compile(preset.regex()).asPredicate())
                                        .count()
                                * 2
                        > lines.size())
                .findFirst();
    }

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }
}
