package dev.millrace.sinks.files;

import dev.millrace.api.Context;
import dev.millrace.api.Deadline;
import dev.millrace.api.takeover.Delivery;
import dev.millrace.api.takeover.FencedException;
import dev.millrace.storage.FencingStore;
import dev.millrace.storage.Store;
import dev.millrace.storage.TruncatableFile;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.time.Duration;
import java.util.List;

/** The log of the session that this process writes. After any failure it must not be written again. */
final class CommitLog {
    /** A segment is replaced when it has grown by this much, and by a multiple of its snapshot. */
    private static final long SEGMENT_BYTES = 256 << 10;

    private static final int SNAPSHOTS_PER_SEGMENT = 32;

    /** A DataNode stops a fenced writer a moment before the NameNode shows the file as closed. */
    private static final Duration FENCE_LAG = Duration.ofSeconds(1);

    /** Heirs need longer than this to retire a session and delete its log. */
    private static final Duration CHECK_INTERVAL = Duration.ofSeconds(1);

    private static final Duration POLL = Duration.ofMillis(50);

    final Session session;
    private final FencingStore store;
    private final Context context;
    private final String folderIdentity;
    private SessionState state;
    private TruncatableFile file;
    private int segment = 1;
    private long fullAt;
    private long checkedAt;
    private FileProgress prepared;

    /** It stays set after a failed write, which may have left a torn record that would hide all later ones. */
    private boolean appending;

    /** Creates the log, which from then on can be found and fenced. */
    CommitLog(FencingStore store, Session session, List<Delivery> carried, Context context) throws IOException {
        this.store = store;
        this.session = session;
        this.context = context;
        prepared = FileProgress.empty(store.root(), session.hiddenPrefix());
        CommitRecord first = new CommitRecord(0, context.clock().millis(), prepared, List.of(), carried);
        state = new SessionState(new SessionState(first).snapshot());
        file = createSegment(segment, state.last());
        folderIdentity = store.find(session.folder()).map(Store.Entry::identity).orElse("");
    }

    private TruncatableFile createSegment(int number, CommitRecord snapshot) throws IOException {
        TruncatableFile created = store.create(session.segmentPath(number));
        created.write(snapshot.encode(true));
        created.sync();
        store.syncNames();
        fullAt = SEGMENT_BYTES + SNAPSHOTS_PER_SEGMENT * created.length();
        return created;
    }

    SessionState state() {
        return state;
    }

    /** Names the latest commit, for the channel's progress. */
    LogPosition position() {
        return new LogPosition(session, folderIdentity, state.last().commit());
    }

    /** Records progress that commits no event. */
    void announce(FileProgress progress) throws IOException {
        if (!progress.withoutLogin().equals(state.last().progress())) {
            append(state.last().commit(), progress, List.of(), List.of());
        }
    }

    /** Notes what the next commit will record, and names that commit. */
    LogPosition prepare(FileProgress progress) throws IOException {
        // Writes to a deleted file succeed, although no heir could find them.
        checkExists();
        if (file.length() > fullAt) {
            rotate();
        }
        prepared = progress;
        return new LogPosition(session, folderIdentity, state.last().commit() + 1);
    }

    /**
     * Fails if the log has gone while the writer was frozen. Heirs find a session's hidden files through its log, so one
     * that was staged now would stay for ever if this agent were then lost.
     */
    void checkBeforeStaging() throws IOException {
        if (Math.abs(context.clock().millis() - checkedAt) > CHECK_INTERVAL.toMillis()) {
            checkExists();
        }
    }

    private void checkExists() throws IOException {
        checkedAt = context.clock().millis();
        if (store.find(session.segmentPath(segment)).filter(file::matches).isEmpty()) {
            throw fenced();
        }
    }

    void commit(List<Delivery> deliveries) throws IOException {
        append(state.last().commit() + 1, prepared, deliveries, List.of());
    }

    /** Copies deliveries from a log that is about to be deleted. */
    void adopt(List<Delivery> held, List<Delivery> carried) throws IOException {
        append(state.last().commit(), state.last().progress(), held, carried);
    }

    /** Fails unless the session was still unfenced when the call began. */
    void checkUnfenced() throws IOException {
        adopt(List.of(), List.of());
    }

    private void append(long commit, FileProgress progress, List<Delivery> held, List<Delivery> carried)
            throws IOException {
        if (appending) {
            throw new IOException("an earlier write to the commit log has failed");
        }
        FileProgress shared = progress.withoutLogin();
        boolean idle = held.isEmpty() && shared.equals(state.last().progress());
        long activeAt = idle ? state.last().activeAt() : context.clock().millis();
        CommitRecord record = new CommitRecord(commit, activeAt, shared, held, carried);
        appending = true;
        file.write(record.encode(false));
        file.sync();
        appending = false;
        state.apply(record);
    }

    /**
     * The record in the old segment proves that any agent that fences it will list the folder after the new one exists.
     * Without that proof the new one is never used.
     */
    private void rotate() throws IOException {
        CommitRecord snapshot = state.snapshot();
        TruncatableFile next = createSegment(segment + 1, snapshot);
        try {
            checkUnfenced();
        } catch (IOException e) {
            next.close();
            store.delete(session.segmentPath(segment + 1));
            throw e;
        }
        TruncatableFile old = file;
        file = next;
        segment++;
        state = new SessionState(snapshot);
        old.close();
        store.delete(session.segmentPath(segment - 1));
    }

    /** Ends a session that has no unfinished file, so that nobody needs to fence it. */
    void seal() throws IOException {
        file.close();
        store.rename(session.segmentPath(segment), session.sealedPath());
    }

    /** Returns a {@link FencedException} if the session has been fenced, which explains any failure, or else the failure. */
    IOException explain(IOException failure) {
        Deadline deadline = context.scheduler().deadline(appending ? FENCE_LAG : Duration.ZERO);
        try {
            while (store.isOpenForWriting(session.segmentPath(segment))) {
                if (deadline.hasPassed()) {
                    return failure;
                }
                context.scheduler().sleep(POLL);
            }
            return fenced();
        } catch (FileNotFoundException sealedOrDeleted) {
            return fenced();
        } catch (IOException unknown) {
            return failure;
        }
    }

    private FencedException fenced() {
        return new FencedException(
                "its commit log in " + store.root() + session.folder() + " was closed by another agent, or removed");
    }
}
