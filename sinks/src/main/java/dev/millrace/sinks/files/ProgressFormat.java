package dev.millrace.sinks.files;

import dev.millrace.api.sink.Progress;
import dev.millrace.storage.StoreOptions;
import dev.millrace.storage.commit.PendingFile;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** The codec between a {@link FileProgress} and the value that a channel stores. {@code docs/formats.md} has the layout. */
final class ProgressFormat {
    static final String VERSION_1 = "files/1";

    /** Version 1 with a {@link LogPosition}. Only a sink that keeps commit records writes it. */
    static final String VERSION_2 = "files/2";

    private ProgressFormat() {}

    /** Encodes for a sink without commit records. Progress that leaves recovery nothing to do becomes {@link Progress#NONE}. */
    static Progress encode(FileProgress progress) {
        return progress.folders().isEmpty() && progress.markers().unmarked().isEmpty()
                ? Progress.NONE
                : new Progress(VERSION_1, rows(progress));
    }

    static Progress encode(FileProgress progress, LogPosition position) {
        Session session = position.session();
        List<List<String>> rows = rows(progress);
        rows.add(List.of(
                "log",
                session.folder(),
                session.owner(),
                Long.toString(session.number()),
                position.folderIdentity(),
                Long.toString(position.commit())));
        return new Progress(VERSION_2, rows);
    }

    /** Returns the commit in a log that some progress, of any format, belongs to. */
    static Optional<LogPosition> position(Progress progress) {
        return progress.rows().stream()
                .filter(row -> progress.format().equals(VERSION_2) && row.get(0).equals("log"))
                .map(row -> new LogPosition(
                        new Session(row.get(1), row.get(2), Long.parseLong(row.get(3))),
                        row.get(4),
                        Long.parseLong(row.get(5))))
                .findFirst();
    }

    static List<List<String>> rows(FileProgress progress) {

        List<List<String>> rows = new ArrayList<>();
        rows.add(List.of("store", progress.root(), progress.hiddenPrefix()));
        StoreOptions.Login login = progress.login();
        if (!login.equals(StoreOptions.Login.NONE)) {
            rows.add(List.of("login", login.principal(), login.keytab(), login.proxyUser()));
        }
        progress.folders().forEach(folder -> rows.add(List.of("folder", folder)));
        progress.files().forEach(entry -> rows.add(encodeFile(entry)));
        rows.addAll(progress.markers().rows());
        return rows;
    }

    private static List<String> encodeFile(FileProgress.Entry entry) {
        PendingFile file = entry.file();
        List<String> row = List.of(
                "file",
                entry.folder(),
                file.hiddenName(),
                file.inUse().substring(entry.folder().length() + 1),
                entry.name().prefix(),
                Long.toString(entry.name().counter()),
                entry.name().suffix(),
                file.identity(),
                Long.toString(file.length()),
                file.trailer(),
                file.fingerprint());
        return file.fingerprint().isEmpty() ? row.subList(0, row.size() - 1) : row;
    }

    /** Decodes any progress but {@link Progress#NONE}. */
    static FileProgress decode(Progress progress) throws IOException {
        if (!List.of(VERSION_1, VERSION_2).contains(progress.format())) {
            throw new IOException("the stored progress has the format " + progress.format()
                    + ", which this sink cannot read; run the version and the type of sink that wrote it");
        }
        return fromRows(progress.rows());
    }

    static FileProgress fromRows(List<List<String>> rows) {
        StoreOptions.Login login = StoreOptions.Login.NONE;
        Set<String> folders = new LinkedHashSet<>();
        List<FileProgress.Entry> files = new ArrayList<>();

        for (List<String> row : rows) {
            switch (row.get(0)) {
                case "login" -> login = new StoreOptions.Login(row.get(1), row.get(2), row.get(3));
                case "folder" -> folders.add(row.get(1));
                case "file" -> files.add(decodeFile(row));
                default -> {}
            }
        }
        List<String> store = rows.get(0);
        return new FileProgress(store.get(1), login, store.get(2), folders, files, Markers.State.of(rows));
    }

    private static FileProgress.Entry decodeFile(List<String> row) {
        String folder = row.get(1);
        PendingFile file = new PendingFile(
                PendingFile.Mode.GROWING,
                folder + "/" + row.get(2),
                folder + "/" + row.get(3),
                row.get(7),
                Long.parseLong(row.get(8)),
                row.get(9),
                row.size() > 10 ? row.get(10) : "");
        return new FileProgress.Entry(folder, file, new FileName(row.get(4), Long.parseLong(row.get(5)), row.get(6)));
    }
}
