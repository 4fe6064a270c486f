package dev.millrace.sinks.files;

import dev.millrace.storage.Store;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Lists and reads commit logs while other agents write, rotate, seal and delete them. It changes nothing. */
final class LogReader {
    private static final Pattern NAME = Pattern.compile("(.+)\\.([0-9a-f]{16})\\.(sealed|[1-9][0-9]{0,8})\\.log");
    private static final int MAX_ATTEMPTS = 100;

    /**
     * The files of one log.
     *
     * @param segments the paths of the numbered segments, in ascending order. They count only if the log is not sealed.
     */
    record Listed(Session session, boolean isSealed, List<String> segments) {}

    /** An open log cannot be read. On HDFS that lasts from a restart of its DataNodes until its lease is recovered. */
    static final class Unreadable extends IOException {
        final transient Session session;

        Unreadable(Session session, String path, IOException cause) {
            super("cannot read the commit log " + path + ", which is still open", cause);
            this.session = session;
        }
    }

    private final Store store;

    LogReader(Store store) {
        this.store = store;
    }

    List<Listed> list(Collection<String> folders, Predicate<Session> wanted) throws IOException {
        Map<Session, Map<Integer, String>> found = new LinkedHashMap<>();
        for (String folder : folders) {
            for (String name : store.list(folder)) {
                Matcher parts = NAME.matcher(name);
                if (parts.matches()) {
                    Session session =
                            new Session(folder, parts.group(1), HexFormat.fromHexDigitsToLong(parts.group(2)));
                    int segment = parts.group(3).equals("sealed") ? 0 : Integer.parseInt(parts.group(3));
                    found.computeIfAbsent(session, any -> new TreeMap<>()).put(segment, folder + "/" + name);
                }
            }
        }
        List<Listed> logs = new ArrayList<>();
        found.forEach((session, paths) ->
                logs.add(new Listed(session, paths.remove(0) != null, List.copyOf(paths.values()))));
        logs.removeIf(log -> !wanted.test(log.session()));
        logs.sort(Comparator.comparingLong(log -> log.session().number()));
        return logs;
    }

    /** Reads logs, oldest first. If one has gone, its content may have moved to any other, so all are read again. */
    List<StoredLog> read(Collection<String> folders, Predicate<Session> wanted) throws IOException {
        for (int attempt = 1; ; attempt++) {
            try {
                List<StoredLog> logs = new ArrayList<>();
                for (Listed listed : list(folders, wanted)) {
                    logs.add(read(listed));
                }
                return logs;
            } catch (FileNotFoundException e) {
                if (attempt == MAX_ATTEMPTS) {
                    throw e;
                }
            }
        }
    }

    StoredLog read(Listed listed) throws IOException {
        List<CommitRecord> records = latest(listed).records();
        Session session = listed.session();
        FileProgress none = FileProgress.empty(store.root(), session.hiddenPrefix());
        SessionState state = new SessionState(new CommitRecord(0, session.openedAt(), none, List.of(), List.of()));
        records.forEach(state::apply);
        return new StoredLog(session, listed.isSealed(), state);
    }

    record Segment(String path, List<CommitRecord> records) {}

    /** Returns the highest segment that has its whole snapshot, or else the lowest. */
    Segment latest(Listed listed) throws IOException {
        List<String> paths = listed.isSealed() ? List.of(listed.session().sealedPath()) : listed.segments();
        for (int at = paths.size() - 1; ; at--) {
            String path = paths.get(at);
            List<CommitRecord> records = CommitRecord.decode(bytes(listed.session(), path), store.root() + path);
            if (at == 0 || !records.isEmpty()) {
                return new Segment(path, records);
            }
        }
    }

    private byte[] bytes(Session session, String path) throws IOException {
        // An open file may be fenced during the read, and that stops the DataNodes from serving its old version.
        boolean wasOpen = store.isOpenForWriting(path);
        try (InputStream in = store.openToRead(path)) {
            return in.readAllBytes();
        } catch (IOException e) {
            if (store.find(path).isEmpty()) {
                throw new FileNotFoundException(store.root() + path + " was removed while it was read");
            }
            throw wasOpen ? new Unreadable(session, store.root() + path, e) : e;
        }
    }
}
