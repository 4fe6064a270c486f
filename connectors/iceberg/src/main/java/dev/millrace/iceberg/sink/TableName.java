package dev.millrace.iceberg.sink;

import dev.millrace.api.Batch;
import dev.millrace.api.path.PathTemplate;
import dev.millrace.api.path.TimeRule;
import dev.millrace.tables.Groups;
import java.time.Clock;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The sink's {@code table}: a namespace, and a name that may hold headers.
 *
 * @param name as a template, in which {@code %{topic}} stands for a header
 */
record TableName(String namespace, String name) {
    /** The table without rows that has the commit records of the sinks that fill several tables of a namespace. */
    private static final String COMMITS = "millrace_commits";

    private static final String HEADER = "%\\{[^}]+}";
    private static final Pattern SHAPE = Pattern.compile("([\\w-]+(?:\\.[\\w-]+)*)\\.((?:[\\w-]|" + HEADER + ")+)");
    private static final int MAX_VALUE = 100;

    static TableName parse(String text) {
        Matcher parts = SHAPE.matcher(text);
        if (!parts.matches()) {
            throw new IllegalArgumentException("write a namespace and a table, such as shop.orders or shop.%{topic}");
        }
        return new TableName(parts.group(1), parts.group(2));
    }

    boolean isFixed() {
        return !name.contains("%");
    }

    /** Returns the full name of the table that holds the ledger. */
    String home() {
        return namespace + "." + (isFixed() ? name : COMMITS);
    }

    /** Whether a full name is one that events can have given. */
    boolean matches(String table) {
        return isFixed()
                ? table.equals(home())
                : !table.equals(home())
                        && table.matches(Pattern.quote(namespace + ".") + name.replaceAll(HEADER, "[a-z0-9_]+"));
    }

    /** Returns the events for each table by its full name. Those whose headers name none are under the empty text. */
    Map<String, Batch> split(Batch events) {
        if (isFixed()) {
            return Map.of(home(), events);
        }
        int[] classes = new PathTemplate(name, TimeRule.local(), Clock.systemUTC()).classify(events);
        Map<String, Batch> parts = new LinkedHashMap<>();
        Groups.of(classes, event -> expand(events, event))
                .forEach((table, indexes) -> parts.put(
                        table,
                        indexes.length == events.size()
                                ? events
                                : events.filter(event -> Arrays.binarySearch(indexes, event) >= 0)));
        return parts;
    }

    /** A header's text is made a name that every catalog takes, and that cannot leave the namespace. */
    private String expand(Batch events, int event) {
        StringBuilder table = new StringBuilder(namespace).append('.');
        Matcher header = Pattern.compile(HEADER).matcher(name);
        while (header.find()) {
            String value = events.header(name.substring(header.start() + 2, header.end() - 1))
                    .text(event);
            if (value == null || value.isEmpty() || value.length() > MAX_VALUE) {
                return "";
            }
            header.appendReplacement(table, value.toLowerCase(Locale.ROOT).replaceAll("[^a-z0-9_]", "_"));
        }
        String full = header.appendTail(table).toString();
        return full.equals(home()) ? "" : full;
    }

    @Override
    public String toString() {
        return namespace + "." + name;
    }
}
