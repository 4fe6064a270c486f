package dev.millrace.sinks.files;

import dev.millrace.api.Deadline;
import dev.millrace.api.Scheduler;
import dev.millrace.storage.FencingStore;
import dev.millrace.storage.Store;
import dev.millrace.storage.commit.FileCommitter;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Retires sessions: fences each, finishes the files of its last record, deletes its other files, and seals its log. Any
 * number of agents may do that at once, and each may be killed between any two steps.
 */
final class SessionRecovery {
    private static final Logger LOG = LoggerFactory.getLogger(SessionRecovery.class);
    private static final Duration POLL = Duration.ofMillis(100);
    private static final Duration TIMEOUT = Duration.ofMinutes(2);

    private final FencingStore store;
    private final LogReader reader;
    private final Scheduler scheduler;
    private final Losses losses;

    SessionRecovery(FencingStore store, Scheduler scheduler, Losses losses) {
        this.store = store;
        this.reader = new LogReader(store);
        this.scheduler = scheduler;
        this.losses = losses;
    }

    /** Reads logs, and first retires each session whose log cannot be read while it is open. */
    List<StoredLog> read(Collection<String> folders, Predicate<Session> wanted) throws IOException {
        while (true) {
            try {
                return reader.read(folders, wanted);
            } catch (LogReader.Unreadable e) {
                retire(folders, e.session::equals);
            }
        }
    }

    /** Retires the wanted sessions that exist now. They advance side by side, since each step may wait for DataNodes. */
    void retire(Collection<String> folders, Predicate<Session> wanted) throws IOException {
        List<LogReader.Listed> listed = reader.list(folders, wanted);
        Set<Session> sessions = listed.stream().map(LogReader.Listed::session).collect(Collectors.toSet());
        Set<String> fenced = new HashSet<>();
        Map<Session, List<OrphanFile>> files = new HashMap<>();
        Deadline deadline = scheduler.deadline(TIMEOUT);
        while (listed.stream().anyMatch(log -> !log.segments().isEmpty())) {
            boolean waiting = false;
            for (LogReader.Listed log : listed) {
                try {
                    waiting |= !advance(log, fenced, files);
                } catch (FileNotFoundException changedByAnother) {
                    LOG.debug("The log of {} has changed since it was listed", log.session(), changedByAnother);
                    waiting = true;
                }
            }
            if (waiting) {
                pause(deadline, listed.get(0).session().folder());
            }
            listed = reader.list(folders, sessions::contains);
        }
        store.syncNames();
    }

    /** Takes the steps that one listing allows, and returns false if it has to wait. */
    private boolean advance(LogReader.Listed log, Set<String> fenced, Map<Session, List<OrphanFile>> files)
            throws IOException {
        if (log.isSealed()) {
            for (String segment : log.segments()) {
                store.delete(segment);
            }
            return true;
        }
        // The writer may have begun another segment, so only a listing after the fences shows the last one.
        if (!fenced.containsAll(log.segments())) {
            for (String segment : log.segments()) {
                if (!store.fence(segment)) {
                    return false;
                }
                fenced.add(segment);
            }
            return true;
        }
        Session session = log.session();
        List<OrphanFile> orphans = files.get(session);
        if (orphans == null) {
            orphans = orphans(session, reader.read(log).progress());
            files.put(session, orphans);
        }
        if (!OrphanFile.advanceAll(orphans)) {
            return false;
        }
        sweep(reader.read(log));
        // Only the agent that seals the log reports, so a slower one cannot miss a file that a reader has taken since.
        if (store.rename(reader.latest(log).path(), session.sealedPath())) {
            orphans.forEach(file -> file.report(losses));
        }
        return true;
    }

    private List<OrphanFile> orphans(Session session, FileProgress progress) {
        List<OrphanFile> files = new ArrayList<>();
        for (FileProgress.Entry entry : progress.files()) {
            if (entry.belongsTo(session)) {
                files.add(new OrphanFile(store, entry, scheduler));
            } else {
                LOG.warn("Ignored a file in {} that a log in {} lists as its own", entry.folder(), session.folder());
            }
        }
        return files;
    }

    /** Deletes the uncommitted files of a session whose committed ones are finished. A woken writer may have added some. */
    void sweep(StoredLog log) throws IOException {
        sweep(log.session(), log.progress());
    }

    private void sweep(Session session, FileProgress progress) throws IOException {
        for (String folder : progress.folders()) {
            if (session.covers(folder)) {
                FileRecovery.discard(store, new FileCommitter(store, session.hiddenPrefix()), folder);
            }
        }
    }

    /** Deletes a sealed log, whose deliveries must be safe in other logs. */
    void delete(StoredLog log) throws IOException {
        sweep(log);
        store.syncNames();
        retire(List.of(log.session().folder()), log.session()::equals);
        store.delete(log.session().sealedPath());
    }

    /**
     * Recovers a session whose log is gone from a channel's progress, which may be far behind. If heirs have deleted the log,
     * every file is finished, and may be longer than the progress says. So a closed file under a final name stays as it is.
     */
    void recoverWithoutLog(LogPosition position, FileProgress progress) throws IOException {
        Session session = position.session();
        List<OrphanFile> files = orphans(session, progress);
        for (OrphanFile file : List.copyOf(files)) {
            if (file.finishedLength().isPresent()) {
                files.remove(file);
            }
        }
        Deadline deadline = scheduler.deadline(TIMEOUT);
        while (!OrphanFile.advanceAll(files)) {
            pause(deadline, session.folder());
        }
        sweep(session, progress);
        store.syncNames();
        // Agents never delete the folder. While it exists, a missing file was finished by heirs and taken by its
        // reader.
        if (!store.find(session.folder()).map(Store.Entry::identity).equals(Optional.of(position.folderIdentity()))) {
            files.forEach(file -> file.report(losses));
        }
    }

    /** Whether the files themselves show that a commit took effect, because all are finished at its lengths. */
    boolean isFinished(Session session, FileProgress commit) throws IOException {
        List<OrphanFile> files = orphans(session, commit);
        for (OrphanFile file : files) {
            if (!file.finishedLength().equals(Optional.of(file.fullLength()))) {
                return false;
            }
        }
        return !files.isEmpty();
    }

    private void pause(Deadline deadline, String folder) throws IOException {
        if (deadline.hasPassed()) {
            throw new IOException("a log in " + store.root() + folder
                    + ", or a file that it lists, is still being recovered; are its DataNodes up?");
        }
        scheduler.sleep(POLL);
        if (Thread.currentThread().isInterrupted()) {
            throw new InterruptedIOException("interrupted while recovering a log in " + store.root() + folder);
        }
    }
}
