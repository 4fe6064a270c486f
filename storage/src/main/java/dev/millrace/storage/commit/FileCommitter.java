package dev.millrace.storage.commit;

import dev.millrace.api.load.SeekableStream;
import dev.millrace.storage.StagingStore;
import dev.millrace.storage.Store;
import dev.millrace.storage.TruncatableFile;
import dev.millrace.storage.commit.LocatedFile.State;
import java.io.IOException;
import java.security.SecureRandom;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.zip.CRC32C;

/**
 * Stages, publishes and recovers the files of one owner, by the protocol that the package describes. One thread uses it at
 * a time. Changes of names are durable only after the caller's {@link StagingStore#syncNames}.
 */
public sealed class FileCommitter permits TruncatingCommitter {
    private static final int READ_SIZE = 8 << 10;

    /** The caller's policy for naming one file. */
    public interface Names {
        /** Gives the path to try after that many were found taken, or throws if there is no other. */
        String path(int taken) throws IOException;
    }

    private final StagingStore store;
    private final String hiddenPrefix;
    private long nextHidden = new SecureRandom().nextLong();

    /** The prefix begins with {@link Store#HIDDEN}, and no other owner may use it. */
    public FileCommitter(StagingStore store, String hiddenPrefix) {
        this.store = store;
        this.hiddenPrefix = hiddenPrefix;
    }

    /** Creates a hidden file in a folder that has been announced. */
    public WholeFile stage(String folder) throws IOException {
        String hidden = nextHiddenPath(folder);
        return new WholeFile(hidden, store.create(hidden), new CRC32C());
    }

    String nextHiddenPath(String folder) {
        return path(folder, hiddenPrefix + Long.toHexString(nextHidden++));
    }

    /**
     * Finds the files of a commit record, and returns them in the same order. It changes nothing.
     *
     * @param finalPaths the paths at which an earlier attempt may have published any of them
     */
    public List<LocatedFile> locate(List<PendingFile> files, Collection<String> finalPaths) throws IOException {
        List<LocatedFile> located = new ArrayList<>();
        Map<String, Integer> indexByIdentity = new HashMap<>();
        for (PendingFile file : files) {
            boolean isHidden = store.find(file.hidden())
                    .filter(entry -> file.allowsLength(entry.length()))
                    .isPresent();
            if (!file.inUse().equals(file.hidden()) && isAt(file, file.inUse())) {
                located.add(new LocatedFile(file, State.STAGED, file.inUse()));
            } else {
                indexByIdentity.put(file.identity(), located.size());
                located.add(new LocatedFile(file, isHidden ? State.STAGED : State.MISSING, file.hidden()));
            }
        }
        for (String path : finalPaths) {
            Integer index = store.find(path)
                    .map(entry -> indexByIdentity.get(entry.identity()))
                    .orElse(null);
            // An in-use name may also be the final one, and then does not show that the file is finished.
            if (index != null && !path.equals(files.get(index).inUse()) && isAt(files.get(index), path)) {
                located.set(index, new LocatedFile(files.get(index), State.PUBLISHED, path));
            }
        }
        return located;
    }

    /**
     * Whether the file at a path is provably this one. A growing file that is too short to hold its fingerprint is taken
     * to be this one, truncated by something else. That is safe, since recovery removes no byte from it.
     */
    public boolean isAt(PendingFile file, String path) throws IOException {
        Optional<Store.Entry> entry = store.find(path)
                .filter(found -> found.identity().equals(file.identity()) && file.allowsLength(found.length()));
        return entry.isPresent()
                && (file.fingerprint().isEmpty() || entry.get().length() < file.length() || hasFingerprint(file, path));
    }

    private boolean hasFingerprint(PendingFile file, String path) throws IOException {
        CRC32C checksum = new CRC32C();
        long from = file.mode() == PendingFile.Mode.WHOLE
                ? 0
                : Math.max(0, file.length() - TruncatableFile.FINGERPRINT_BYTES);
        try (SeekableStream in = store.openToRead(path)) {
            in.seek(from);
            for (long at = from; at < file.length(); at += READ_SIZE) {
                checksum.update(in.readNBytes((int) Math.min(READ_SIZE, file.length() - at)));
            }
        }
        return Long.toHexString(checksum.getValue()).equals(file.fingerprint());
    }

    /** Gives a file the first free one of these names, unless it is published already, and returns its final path. */
    public String publish(LocatedFile located, Names names) throws IOException {
        if (located.state() != State.PUBLISHED) {
            return moveToFreeName(store, located.path(), names);
        }
        // A local rename links and then unlinks, so a crash in between leaves both names.
        store.delete(located.file().hidden());
        return located.path();
    }

    static String moveToFreeName(StagingStore store, String from, Names names) throws IOException {
        for (int taken = 0; ; taken++) {
            String to = names.path(taken);
            if (to.equals(from) || store.publish(from, to)) {
                return to;
            }
        }
    }

    /** Deletes the owner's hidden files in a folder, except for those to keep. */
    public void discard(String folder, List<PendingFile> keep) throws IOException {
        Set<String> kept = keep.stream().map(PendingFile::hiddenName).collect(Collectors.toSet());
        for (String name : store.list(path(folder, ""))) {
            if (name.startsWith(hiddenPrefix) && !kept.contains(name)) {
                store.delete(path(folder, name));
            }
        }
    }

    private static String path(String folder, String name) {
        return folder.endsWith("/") ? folder + name : folder + "/" + name;
    }
}
