package dev.millrace.agent.state;

import dev.millrace.api.Failures;
import java.io.IOException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Tells how many dead letters are on disk, and why. A file that has not changed is not read again, so a monitor may ask
 * often. Thread-safe.
 */
public final class WaitingLetters {
    private static final Logger LOG = LoggerFactory.getLogger(WaitingLetters.class);

    /**
     * The dead letters of one component, which the config may no longer have.
     *
     * @param resending how many of the letters are in line to be sent again
     * @param reasons the number of letters for each reason; it leaves some out if the reasons are many
     */
    public record Summary(long letters, long resending, Map<String, Long> reasons) {
        private Summary plus(Summary other) {
            Map<String, Long> all = new HashMap<>(reasons);
            other.reasons.forEach((reason, count) -> all.merge(reason, count, Long::sum));
            return new Summary(letters + other.letters, resending + other.resending, all);
        }
    }

    private final Path stateFolder;
    private final Map<DeadLetterFile, DeadLetterTally> tallies = new HashMap<>();

    public WaitingLetters(Path stateFolder) {
        this.stateFolder = stateFolder;
    }

    /** Returns a summary for each component that has letters, under a name such as {@code sink.k1}. */
    public synchronized SortedMap<String, Summary> byComponent() {
        Path resendFolder = DeadLetterFile.resendFolder(stateFolder);
        Set<DeadLetterFile> files = new HashSet<>(list(DeadLetterFile.folder(stateFolder)));
        files.addAll(list(resendFolder));
        tallies.keySet().retainAll(files);
        SortedMap<String, Summary> summaries = new TreeMap<>();
        for (DeadLetterFile file : files) {
            Summary summary = summarize(file, file.path().startsWith(resendFolder));
            if (summary.letters() > 0) {
                summaries.merge(file.component(), summary, Summary::plus);
            }
        }
        return summaries;
    }

    private Summary summarize(DeadLetterFile file, boolean resending) {
        DeadLetterTally tally = tallies.computeIfAbsent(file, any -> new DeadLetterTally());
        try {
            tally.update(file.path());
            return new Summary(tally.letters(), resending ? tally.letters() : 0, Map.copyOf(tally.reasons()));
        } catch (NoSuchFileException movedOrSent) {
            return new Summary(0, 0, Map.of());
        } catch (IOException e) {
            // A file that cannot be read counts as one letter, so that an alert still draws attention to it.
            return new Summary(1, 0, Map.of("a file of dead letters cannot be read: " + Failures.describe(e), 1L));
        }
    }

    private static List<DeadLetterFile> list(Path folder) {
        try {
            return DeadLetterFile.list(folder);
        } catch (IOException | IllegalArgumentException e) {
            LOG.debug("Cannot list the dead letters in {}", folder, e);
            return List.of();
        }
    }
}
