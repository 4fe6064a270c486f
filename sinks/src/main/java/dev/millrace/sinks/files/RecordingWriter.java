package dev.millrace.sinks.files;

import dev.millrace.api.Batch;
import dev.millrace.api.Failures;
import dev.millrace.api.sink.Progress;
import dev.millrace.api.sink.SinkContext;
import dev.millrace.api.sink.SinkWriter;
import dev.millrace.api.takeover.CommitRecords;
import dev.millrace.api.takeover.Delivery;
import dev.millrace.api.takeover.Lineage;
import dev.millrace.api.takeover.Ownership;
import dev.millrace.api.takeover.Predecessor;
import dev.millrace.storage.FencingStore;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Adds commit records to a writer of files: it commits in its session's log, takes over from others, and cleans up. */
final class RecordingWriter implements SinkWriter, CommitRecords {
    private static final Logger LOG = LoggerFactory.getLogger(RecordingWriter.class);

    private static final Duration SHORTEST_PAUSE = Duration.ofSeconds(2);

    private final SinkWriter writer;
    private final FileSet files;
    private final FencingStore store;
    private final CommitLog log;
    private final SinkContext context;
    private final SessionRecovery recovery;

    /** The session's own folder, and those of predecessors that it has taken over from. */
    private final Set<String> folders = new LinkedHashSet<>();

    private final CleanUpSchedule cleanUps;
    private boolean uncommitted;
    private boolean finishing;
    private boolean failed;

    RecordingWriter(SinkWriter writer, FileSet files, FencingStore store, CommitLog log) {
        this.writer = writer;
        this.files = files;
        this.store = store;
        this.log = log;
        context = files.context();
        recovery = new SessionRecovery(store, context.scheduler(), Losses.of(context));
        folders.add(log.session.folder());
        cleanUps = new CleanUpSchedule(context.scheduler(), SHORTEST_PAUSE);
    }

    @Override
    public Optional<CommitRecords> records() {
        return Optional.of(this);
    }

    @Override
    public void write(Batch batch) throws IOException, InterruptedException {
        uncommitted = true;
        try {
            writer.write(batch);
        } catch (IOException e) {
            throw failure(e);
        }
    }

    @Override
    public void catchUp() throws IOException {
        try {
            writer.catchUp();
        } catch (IOException e) {
            throw failure(e);
        }
    }

    @Override
    public Progress prepare() throws IOException, InterruptedException {
        try {
            return writer.prepare();
        } catch (IOException e) {
            throw failure(e);
        }
    }

    @Override
    public void commit(List<Delivery> deliveries) throws IOException {
        try {
            log.commit(deliveries);
            uncommitted = false;
        } catch (IOException e) {
            throw failure(e);
        }
    }

    @Override
    public void publish() throws IOException {
        try {
            writer.publish();
            if (isCleanUpDue()) {
                cleanUp();
            }
        } catch (IOException e) {
            throw failure(e);
        }
    }

    private void cleanUp() throws IOException {
        try {
            new LogCleaner(log, recovery, files).clean(folders);
        } catch (IOException e) {
            // Trouble with another agent's files must not stop this one, as long as its own log is sound.
            log.checkUnfenced();
            LOG.warn("Sink {} cannot clean up commit records for now: {}", context.name(), Failures.describe(e));
        }
        cleanUps.afterCleanUp();
    }

    private boolean isCleanUpDue() {
        return !uncommitted && !finishing && cleanUps.isDue();
    }

    @Override
    public boolean wantsCommit() {
        return writer.wantsCommit() || isCleanUpDue();
    }

    @Override
    public void finish() throws IOException {
        finishing = true;
        try {
            writer.finish();
        } catch (IOException e) {
            throw failure(e);
        }
    }

    private IOException failure(IOException e) {
        failed = true;
        return log.explain(e);
    }

    @Override
    public void close() throws IOException {
        try (writer) {
            if (finishing
                    && !failed
                    && !uncommitted
                    && log.state().last().progress().files().isEmpty()) {
                seal();
            }
        }
    }

    private void seal() {
        try {
            log.seal();
        } catch (IOException e) {
            LOG.debug("Sink {} leaves its commit log for the next writer to seal", context.name(), e);
        }
    }

    /** It writes nothing to the session's own log, so it works even if that is fenced. */
    @Override
    public List<Delivery> takeOver(List<Ownership> streams) throws IOException {
        Set<String> unclean = new HashSet<>();
        Set<String> locations = new LinkedHashSet<>();
        for (Ownership stream : streams) {
            for (Predecessor predecessor : stream.predecessors()) {
                locations.addAll(predecessor.allLocations());
                if (!stream.clean()) {
                    unclean.add(predecessor.agentId());
                }
            }
        }
        for (String location : locations) {
            addFolder(location);
        }
        recovery.retire(
                folders, session -> isOthers(session) && unclean.stream().anyMatch(session::isOfAgent));
        List<StoredLog> logs = readOthers();
        Set<Session> beforeReset = logs.stream()
                .filter(other -> !other.isSealed() && isOthers(other.session()))
                .filter(other -> streams.stream().anyMatch(stream -> holdsOtherLineage(other, stream)))
                .map(StoredLog::session)
                .collect(Collectors.toSet());
        if (!beforeReset.isEmpty()) {
            recovery.retire(folders, beforeReset::contains);
            logs = readOthers();
        }
        List<Delivery> found = new ArrayList<>(log.state().deliveries());
        for (StoredLog other : logs) {
            found.addAll(other.deliveries());
            if (other.isSealed()) {
                files.inheritMarkers(other);
            }
        }
        cleanUps.afterTakeover();
        Set<Lineage> wanted = streams.stream().map(Ownership::lineage).collect(Collectors.toSet());
        return Delivery.merged(found.stream().filter(delivery -> wanted.contains(delivery.lineage())));
    }

    private void addFolder(String location) throws IOException {
        Optional<String> folder = LogFolders.resolve(location, store).filter(path -> !folders.contains(path));
        if (folder.isEmpty()) {
            return;
        }
        Optional<String> obstacle = LogFolders.obstacle(store, folder.get());
        if (obstacle.isEmpty()) {
            folders.add(folder.get());
        } else if (location.startsWith(store.root() + "/")) {
            LOG.warn("Sink {} passes over a former owner's commit records: {}", context.name(), obstacle.get());
        }
    }

    private List<StoredLog> readOthers() throws IOException {
        return recovery.read(folders, session -> !session.equals(log.session));
    }

    private boolean isOthers(Session session) {
        return !session.isOfAgent(context.scope().agentId());
    }

    /** After an operator has reset the group's offsets, the claim no longer names the partition's last owner. */
    private static boolean holdsOtherLineage(StoredLog other, Ownership stream) {
        return !stream.isLost()
                && other.state()
                        .heldOfPartition(stream.lineage())
                        .filter(held -> !held.lineage().equals(stream.lineage()))
                        .isPresent();
    }
}
