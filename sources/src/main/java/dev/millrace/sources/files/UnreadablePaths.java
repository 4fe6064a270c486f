package dev.millrace.sources.files;

import static java.util.Objects.requireNonNull;

import dev.millrace.api.Context;
import dev.millrace.api.Deadline;
import dev.millrace.api.Failures;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Tells the operator, in the log and in the source's health, of the files and folders that a source cannot read. */
public final class UnreadablePaths {
    private static final Logger LOG = LoggerFactory.getLogger(UnreadablePaths.class);

    /** Rotation and copying create a file before they give it its owner and mode, so a short refusal is routine. */
    private static final Duration GRACE = Duration.ofSeconds(2);

    private final Context context;
    private final Map<Path, Deadline> graceEnds = new HashMap<>();
    private Set<Path> reported = Set.of();

    public UnreadablePaths(Context context) {
        this.context = context;
    }

    /** Takes all paths that cannot be read at present. Any other counts as readable again. */
    public void update(Map<Path, IOException> failures) {
        update(failures, "");
    }

    /** Works like {@link #update(Map)}, for a source that has another trouble to report while all paths can be read. */
    public void update(Map<Path, IOException> failures, String otherTrouble) {
        graceEnds.keySet().retainAll(failures.keySet());
        SortedMap<Path, IOException> lasting = new TreeMap<>();
        failures.forEach((path, failure) -> {
            if (graceEnds.computeIfAbsent(path, any -> Deadline.in(GRACE)).hasPassed()) {
                lasting.put(path, failure);
            }
        });
        lasting.forEach((path, failure) -> {
            if (!reported.contains(path)) {
                LOG.warn("Source {} cannot read {}; it keeps trying", context.name(), Failures.describe(failure));
            }
        });
        reported = lasting.keySet();
        context.trouble(lasting.isEmpty() ? otherTrouble : summary(lasting));
    }

    private static String summary(SortedMap<Path, IOException> failures) {
        String others = failures.size() == 1 ? "" : " (and " + (failures.size() - 1) + " more, which the log names)";
        return "it cannot read " + Failures.describe(requireNonNull(failures.get(failures.firstKey()))) + others;
    }
}
