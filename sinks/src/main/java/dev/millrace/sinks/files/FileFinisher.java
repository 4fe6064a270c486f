package dev.millrace.sinks.files;

import dev.millrace.api.Scheduler;
import dev.millrace.api.config.ComponentType;
import dev.millrace.api.sink.Finisher;
import dev.millrace.api.sink.Progress;
import dev.millrace.api.sink.SinkContext;
import dev.millrace.storage.FencingStore;
import dev.millrace.storage.Store;
import dev.millrace.storage.StoreOptions;
import dev.millrace.storage.Stores;
import dev.millrace.storage.TruncatingStore;
import java.io.IOException;
import java.util.List;
import java.util.Optional;

/**
 * Finishes the files of a sink's earlier writer, when the sink opens or after it has left the config. The stored progress
 * alone decides where and how, so the sink's path and source may have changed since.
 */
public final class FileFinisher implements Finisher {
    public static final ComponentType<Finisher> TYPE = new ComponentType<>(
            Finisher.class,
            List.of(ProgressFormat.VERSION_1, ProgressFormat.VERSION_2),
            "Finishes the files of an hdfs or file_roll sink.",
            List.of(),
            settings -> new FileFinisher());

    /** Recovers a sink that is about to open, and returns the logs of its sessions in the folder that it used last. */
    static List<StoredLog> recover(SinkContext context, Store.Opener<TruncatingStore> stores) throws IOException {
        if (context.progress().equals(Progress.NONE)) {
            return List.of();
        }
        FileProgress progress = ProgressFormat.decode(context.progress());
        Optional<LogPosition> position = ProgressFormat.position(context.progress());
        List<StoredLog> logs = List.of();
        try (TruncatingStore store = stores.open(progress.root())) {
            if (position.isEmpty()) {
                new FileRecovery(store, progress, Losses.of(context)).run(context.scheduler());
            } else {
                // A session stores its position before its first commit, so a commit in doubt is in the same log.
                OwnSessions sessions = retire(store, position.get(), context.scheduler(), Losses.of(context));
                context.resolve(sessions.tookEffect(context.inDoubt().orElse(Progress.NONE)));
                sessions.finish(context.progress());
                logs = sessions.logs();
            }
        }
        // Dropping the files from the progress keeps the next recovery from counting a loss again.
        FileProgress rest = ProgressFormat.decode(context.progress()).withFiles(List.of());
        context.record(position.isEmpty() ? ProgressFormat.encode(rest) : ProgressFormat.encode(rest, position.get()));
        return logs;
    }

    @Override
    public boolean tookEffect(Progress inDoubt, Scheduler scheduler) throws IOException {
        Optional<LogPosition> position = ProgressFormat.position(inDoubt);
        try (TruncatingStore store = open(ProgressFormat.decode(inDoubt))) {
            return position.isPresent()
                    && retire(store, position.get(), scheduler, Losses.onlyLogged())
                            .tookEffect(inDoubt);
        }
    }

    @Override
    public void finish(Progress stored, Scheduler scheduler) throws IOException {
        FileProgress progress = ProgressFormat.decode(stored);
        Optional<LogPosition> position = ProgressFormat.position(stored);
        try (TruncatingStore store = open(progress)) {
            if (position.isEmpty()) {
                new FileRecovery(store, progress, Losses.onlyLogged()).run(scheduler);
            } else {
                retire(store, position.get(), scheduler, Losses.onlyLogged()).finish(stored);
            }
        }
    }

    /** Opens the store with the login that the progress names. */
    private static TruncatingStore open(FileProgress progress) throws IOException {
        StoreOptions options = new StoreOptions(StoreOptions.DEFAULT.callTimeout(), progress.login());
        return Stores.open(progress.root(), options, TruncatingStore.class);
    }

    private static OwnSessions retire(TruncatingStore store, LogPosition position, Scheduler scheduler, Losses losses)
            throws IOException {
        Session session = position.session();
        return new OwnSessions((FencingStore) store, session.folder(), session.owner(), scheduler, losses);
    }
}
