package dev.millrace.sinks.files;

import dev.millrace.api.Deadline;
import dev.millrace.api.Scheduler;
import dev.millrace.storage.FencingStore;
import dev.millrace.storage.Store;
import dev.millrace.storage.commit.FileCommitter;
import dev.millrace.storage.commit.LocatedFile;
import dev.millrace.storage.commit.PendingFile;
import java.io.IOException;
import java.time.Duration;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A committed file of a fenced session, which several agents may be finishing at once.
 *
 * <p>Truncating and publishing can be repeated, but appending a trailer cannot. So an agent first claims such a file, by
 * renaming it to its hidden name with the next claim number. Only one rename can win, and the calls of all others then find
 * no file. A claim whose agent seems dead is taken over in the same way.
 */
final class OrphanFile {
    private static final Logger LOG = LoggerFactory.getLogger(OrphanFile.class);

    /** How long another agent's claim is respected. */
    private static final Duration PATIENCE = Duration.ofSeconds(5);

    private static final String CLAIM = "~";

    /** All claim numbers have as many digits, so a file that is claimed again moves towards the end of a listing. */
    private static final int FIRST_CLAIM = 100_000;

    private final FencingStore store;
    private final FileCommitter committer;
    private final FileProgress.Entry entry;
    private final PendingFile file;
    private final Scheduler scheduler;

    /** The names under which this agent, or any other, publishes the file. */
    private final FileProgress.Entry target;

    private String ownClaim = "";
    private String seenClaim = "";
    private Deadline patience;
    private boolean done;
    private long lostBytes;

    OrphanFile(FencingStore store, FileProgress.Entry entry, Scheduler scheduler) {
        this.store = store;
        this.entry = entry;
        this.file = entry.file();
        this.scheduler = scheduler;
        committer = new FileCommitter(store, file.hiddenName());
        patience = scheduler.deadline(PATIENCE);
        // A file with its trailer must never return to its in-use name, at which a slower agent may still truncate it.
        target = hasTrailer() && file.inUse().equals(entry.finalPath(0)) ? entry.withNextName() : entry;
    }

    /** Advances each file as far as it can go without waiting, and says whether all are done. */
    static boolean advanceAll(List<OrphanFile> files) throws IOException {
        boolean all = true;
        for (OrphanFile file : files) {
            file.done = file.done || file.advance();
            all &= file.done;
        }
        return all;
    }

    private boolean advance() throws IOException {
        LocatedFile located = locate();
        if (located.state() == LocatedFile.State.MISSING) {
            // Another agent may have published it, and a reader moved it on.
            Optional<Store.Entry> moved = store.find(store.pathByIdentity(file.identity(), file.hidden()));
            lostBytes = moved.filter(found -> found.length() == fullLength()).isPresent() ? 0 : file.length();
        }
        try {
            return located.state() != LocatedFile.State.STAGED || finish(located.path());
        } catch (IOException e) {
            if (committer.isAt(file, located.path())) {
                throw e;
            }
            return false;
        }
    }

    /** Looks at the names in the order in which a file gets them, so that no concurrent rename can hide it. */
    private LocatedFile locate() throws IOException {
        LocatedFile staged = committer.locate(List.of(file), List.of()).get(0);
        if (staged.state() == LocatedFile.State.STAGED) {
            return staged;
        }
        if (hasTrailer()) {
            for (String name : store.list(entry.folder())) {
                if (name.startsWith(file.hiddenName() + CLAIM)) {
                    return new LocatedFile(file, LocatedFile.State.STAGED, entry.folder() + "/" + name);
                }
            }
        }
        return committer.locate(List.of(file), target.finalPaths(store)).get(0);
    }

    private boolean finish(String path) throws IOException {
        boolean isClaimed = path.startsWith(file.hidden() + CLAIM);
        if (isClaimed && !path.equals(ownClaim)) {
            int number = Integer.parseInt(path.substring(file.hidden().length() + CLAIM.length()));
            return isAbandoned(path) && claim(path, number + 1);
        }
        // Once the file is published, another may take its in-use name. By its identity, only this one is truncated.
        if (!store.truncate(hasTrailer() ? path : store.pathByIdentity(file.identity(), path), file.length())) {
            return false;
        }
        if (hasTrailer() && !isClaimed) {
            return claim(path, FIRST_CLAIM);
        }
        Optional<Store.Entry> found =
                store.find(path).filter(at -> at.identity().equals(file.identity()));
        if (found.isEmpty()) {
            return false;
        }
        lostBytes = Math.max(0, file.length() - found.get().length());
        if (found.get().length() == 0) {
            store.delete(path);
            return true;
        }
        if (hasTrailer() && lostBytes == 0) {
            store.append(path, HexFormat.of().parseHex(file.trailer()));
        }
        String published = committer.publish(new LocatedFile(file, LocatedFile.State.STAGED, path), target::finalPath);
        LOG.info("Finished {}{} at its last commit", store.root(), published);
        return true;
    }

    private boolean isAbandoned(String claim) {
        if (!claim.equals(seenClaim)) {
            seenClaim = claim;
            patience = scheduler.deadline(PATIENCE);
        }
        return patience.hasPassed();
    }

    private boolean claim(String path, int number) throws IOException {
        String claim = file.hidden() + CLAIM + number;
        if (!store.rename(path, claim)) {
            return false;
        }
        ownClaim = claim;
        return finish(claim);
    }

    private boolean hasTrailer() {
        return !file.trailer().isEmpty();
    }

    /** The length of the file once it is finished. */
    long fullLength() {
        return file.length() + file.trailer().length() / 2;
    }

    /** Returns the file's length if it is closed under a final name, which may be its in-use name too. */
    Optional<Long> finishedLength() throws IOException {
        LocatedFile located = locate();
        boolean isFinal = located.state() == LocatedFile.State.PUBLISHED
                || (located.path().equals(entry.finalPath(0)) && !store.isOpenForWriting(located.path()));
        return isFinal ? store.find(located.path()).map(Store.Entry::length) : Optional.empty();
    }

    void report(Losses losses) {
        if (lostBytes > 0) {
            losses.add(store.root() + file.inUse(), lostBytes, "deleted, moved or truncated");
        }
    }
}
