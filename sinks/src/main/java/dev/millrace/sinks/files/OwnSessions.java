package dev.millrace.sinks.files;

import dev.millrace.api.Scheduler;
import dev.millrace.api.sink.Progress;
import dev.millrace.storage.FencingStore;
import java.io.IOException;
import java.util.List;
import java.util.Optional;

/** Recovers a sink from its own earlier sessions, whose logs may be ahead of its channel by one commit or by days. */
final class OwnSessions {
    private final SessionRecovery recovery;
    private final List<StoredLog> logs;

    /** Retires all sessions of an owner in a folder. One that the sink may no longer use counts as empty. */
    OwnSessions(FencingStore store, String folder, String owner, Scheduler scheduler, Losses losses)
            throws IOException {
        recovery = new SessionRecovery(store, scheduler, losses);
        List<String> folders = LogFolders.obstacle(store, folder).isEmpty() ? List.of(folder) : List.of();
        recovery.retire(folders, session -> session.owner().equals(owner));
        logs = recovery.read(folders, session -> session.owner().equals(owner));
    }

    /** The logs, oldest first. */
    List<StoredLog> logs() {
        return logs;
    }

    /** Whether the commit that some progress was prepared for took effect. */
    boolean tookEffect(Progress inDoubt) throws IOException {
        Optional<LogPosition> position = ProgressFormat.position(inDoubt);
        if (position.isEmpty()) {
            return false;
        }
        Optional<StoredLog> log = find(position.get());
        return log.isPresent()
                ? log.get().state().last().commit() >= position.get().commit()
                : recovery.isFinished(position.get().session(), ProgressFormat.decode(inDoubt));
    }

    /** Deletes what a woken writer has staged since it was fenced, and falls back on the channel if the log is gone. */
    void finish(Progress stored) throws IOException {
        for (StoredLog log : logs) {
            if (log.isSealed()) {
                recovery.sweep(log);
            }
        }
        Optional<LogPosition> position = ProgressFormat.position(stored);
        if (position.isPresent() && find(position.get()).isEmpty()) {
            recovery.recoverWithoutLog(position.get(), ProgressFormat.decode(stored));
        }
    }

    /** Deletes the logs, once a new session has their deliveries and the channel names that session. */
    void delete() throws IOException {
        for (StoredLog log : logs) {
            if (log.isSealed()) {
                recovery.delete(log);
            }
        }
    }

    private Optional<StoredLog> find(LogPosition position) {
        return logs.stream()
                .filter(log -> log.session().equals(position.session()))
                .findFirst();
    }
}
