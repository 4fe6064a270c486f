package dev.millrace.sinks.files;

import dev.millrace.api.Context;
import dev.millrace.api.takeover.Delivery;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Retires the sessions that no heir will ask for, and deletes the logs that nobody needs. Fencing a live session is safe,
 * and only makes its sink start over, so the times here need no accurate clocks.
 */
final class LogCleaner {
    /** A session whose partitions all have later owners is retired once it has been quiet for this long. */
    private static final Duration SUPERSEDED = Duration.ofSeconds(10);

    /** A session that has had no partition is retired once it has been quiet for this long. */
    private static final Duration UNUSED = Duration.ofMinutes(5);

    /** Beyond this many sealed logs, the oldest are merged into the cleaner's own, whatever they hold. */
    private static final int MAX_SEALED = 32;

    private final CommitLog own;
    private final SessionRecovery recovery;
    private final FileSet files;
    private final Context context;

    LogCleaner(CommitLog own, SessionRecovery recovery, FileSet files) {
        this.own = own;
        this.recovery = recovery;
        this.files = files;
        this.context = files.context();
    }

    /** Cleans some folders. The sink must have no uncommitted events. */
    void clean(Collection<String> folders) throws IOException {
        List<StoredLog> logs = others(folders);
        Set<Session> abandoned = abandoned(logs);
        if (!abandoned.isEmpty()) {
            recovery.retire(folders, abandoned::contains);
            logs = others(folders);
        }
        List<StoredLog> sealed = logs.stream()
                .filter(StoredLog::isSealed)
                .sorted(Comparator.comparingLong(log -> log.state().last().activeAt()))
                .toList();
        for (int at = 0; at < sealed.size(); at++) {
            StoredLog log = sealed.get(at);
            files.inheritMarkers(log);
            if (preserve(log, logs, at < sealed.size() - MAX_SEALED)) {
                files.recordMarkers();
                recovery.delete(log);
            }
        }
    }

    private List<StoredLog> others(Collection<String> folders) throws IOException {
        return recovery.read(folders, session -> !session.equals(own.session));
    }

    private Stream<StoredLog> withOwn(List<StoredLog> logs) {
        return Stream.concat(logs.stream(), Stream.of(new StoredLog(own.session, false, own.state())));
    }

    private Set<Session> abandoned(List<StoredLog> logs) {
        return logs.stream()
                .filter(log -> !log.isSealed() && isAbandoned(log.state(), logs))
                .map(StoredLog::session)
                .collect(Collectors.toSet());
    }

    private boolean isAbandoned(SessionState state, List<StoredLog> logs) {
        long quiet = context.clock().millis() - state.last().activeAt();
        return quiet >= (state.held().isEmpty() ? UNUSED : SUPERSEDED).toMillis()
                && state.held().stream().allMatch(held -> withOwn(logs).anyMatch(log -> supersedes(log.state(), held)));
    }

    private static boolean supersedes(SessionState other, Delivery held) {
        return Stream.concat(other.find(held.lineage()).stream(), other.heldOfPartition(held.lineage()).stream())
                .anyMatch(later -> succeeds(later, held));
    }

    /** Whether one delivery of a partition is from a later owner than another. Two lineages have only their times. */
    private static boolean succeeds(Delivery later, Delivery earlier) {
        return later.lineage().equals(earlier.lineage())
                ? later.epoch() > earlier.epoch()
                : later.committedAt() > earlier.committedAt();
    }

    /**
     * Makes sure that each delivery of a sealed log outlives it, and says whether that was possible. What no later log
     * includes is copied into the cleaner's own, if that has succeeded it as the partition's owner or the copy is forced.
     */
    private boolean preserve(StoredLog log, List<StoredLog> logs, boolean force) throws IOException {
        List<Delivery> held = new ArrayList<>();
        List<Delivery> carried = new ArrayList<>();
        for (Delivery delivery : log.deliveries()) {
            if (withOwn(logs).anyMatch(other -> includesLater(other, log.session(), delivery))) {
                continue;
            }
            Optional<Delivery> mine = own.state().heldOfPartition(delivery.lineage());
            boolean isSameLineage =
                    mine.filter(it -> it.lineage().equals(delivery.lineage())).isPresent();
            // While the log's agent may still own the partition, it needs the log to resolve a commit in doubt.
            if (!force && mine.filter(it -> succeeds(it, delivery)).isEmpty()) {
                return false;
            }
            (isSameLineage ? held : carried).add(delivery);
        }
        if (!held.isEmpty() || !carried.isEmpty()) {
            own.adopt(held, carried);
        }
        return true;
    }

    /** The relation is a strict order, so two cleaners can never delete each other's evidence. */
    private static boolean includesLater(StoredLog other, Session session, Delivery delivery) {
        boolean isLaterSession = other.session().owner().equals(session.owner())
                && other.session().folder().equals(session.folder())
                && other.session().number() > session.number();
        return other.state()
                .find(delivery.lineage())
                .filter(it -> it.epoch() > delivery.epoch() || (isLaterSession && it.epoch() == delivery.epoch()))
                .filter(it -> it.includes(delivery))
                .isPresent();
    }
}
