package dev.millrace.testkit;

import dev.millrace.api.OffsetRanges;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Compares what a reader finds in the finished files of one output with what a {@link SteadyLoad} has sent. */
public final class Tally {
    private static final Pattern ID = Pattern.compile("\\{\"id\":(\\d{1,9}),");

    private final int events;
    private final BitSet missing = new BitSet();
    private final BitSet twice = new BitSet();
    private int files;
    private int repeated;
    private int torn;

    private Tally(int events) {
        this.events = events;
        missing.set(0, events);
    }

    /** Parquet files are copied into a local folder, where DuckDB reads them. It fails on one that is not whole. */
    public static Tally of(Output output, int events, Path copies) throws IOException, SQLException {
        Tally tally = new Tally(events);
        boolean hasParquet = false;
        List<String> unfinished = output.unfinishedNames();
        for (String name : output.names()) {
            if (unfinished.contains(name)) {
                continue;
            }
            tally.files++;
            if (name.endsWith(".parquet")) {
                hasParquet = true;
            } else {
                String text = output.text(name);
                text.lines().forEach(tally::count);
                tally.torn += text.endsWith("}\n") ? 0 : 1;
            }
        }
        if (hasParquet) {
            DuckDb.query("select '{\"id\":' || id || ',\"text\":\"' || text || '\"}' from "
                            + DuckDb.table(output, copies))
                    .forEach(tally::count);
        }
        return tally;
    }

    private void count(String event) {
        Matcher start = ID.matcher(event);
        int id = start.lookingAt() ? Integer.parseInt(start.group(1)) : events;
        if (id >= events || !event.equals(SteadyLoad.event(id))) {
            torn++;
        } else if (missing.get(id)) {
            missing.clear(id);
        } else {
            twice.set(id);
            repeated++;
        }
    }

    public boolean isExact() {
        return missing.isEmpty() && repeated == 0 && torn == 0;
    }

    /** Names events by partition and offset, as the agents' logs do. */
    private static String offsets(String what, BitSet ids) {
        Map<Integer, OffsetRanges> partitions = new TreeMap<>();
        ids.stream()
                .forEach(id -> partitions
                        .computeIfAbsent(id % SteadyLoad.PARTITIONS, any -> new OffsetRanges(0))
                        .add(id / SteadyLoad.PARTITIONS, id / SteadyLoad.PARTITIONS + 1));
        StringBuilder text = new StringBuilder();
        partitions.forEach((partition, offsets) ->
                text.append("\n       " + what + " in partition " + partition + ": " + offsets.ranges()));
        return text.toString();
    }

    @Override
    public String toString() {
        return missing.cardinality() + " lost, " + repeated + " repeated, " + torn + " torn, in " + files + " files"
                + offsets("lost", missing) + offsets("repeated", twice);
    }
}
