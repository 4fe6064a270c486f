package dev.millrace.sinks.files;

import dev.millrace.api.sink.Progress;
import dev.millrace.storage.StoreOptions;
import dev.millrace.storage.commit.PendingFile;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/** The codec between a {@link FileProgress} and the value that a channel stores. {@code docs/formats.md} has the layout. */
final class ProgressFormat {
    static final String VERSION_1 = "files/1";

    private ProgressFormat() {}

    /** Encodes in the newest version. Progress that leaves recovery nothing to do becomes {@link Progress#NONE}. */
    static Progress encode(FileProgress progress) {
        Markers.State markers = progress.markers();
        if (progress.folders().isEmpty() && markers.unmarked().isEmpty()) {
            return Progress.NONE;
        }
        List<List<String>> rows = new ArrayList<>();
        rows.add(List.of("store", progress.root(), progress.hiddenPrefix()));
        StoreOptions.Login login = progress.login();
        if (!login.equals(StoreOptions.Login.NONE)) {
            rows.add(List.of("login", login.principal(), login.keytab(), login.proxyUser()));
        }
        progress.folders().forEach(folder -> rows.add(List.of("folder", folder)));
        progress.files().forEach(entry -> rows.add(encodeFile(entry)));
        markers.unmarked().forEach((folder, due) -> rows.add(List.of("unmarked", folder, Long.toString(due))));
        if (!markers.unmarked().isEmpty()) {
            rows.add(List.of("watermark", Long.toString(markers.watermark())));
        }
        return new Progress(VERSION_1, rows);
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
        if (!progress.format().equals(VERSION_1)) {
            throw new IOException("the stored progress has the format " + progress.format()
                    + ", which this sink cannot read; run the version and the type of sink that wrote it");
        }
        StoreOptions.Login login = StoreOptions.Login.NONE;
        Set<String> folders = new LinkedHashSet<>();
        List<FileProgress.Entry> files = new ArrayList<>();
        Map<String, Long> unmarked = new TreeMap<>();
        long watermark = Long.MIN_VALUE;
        for (List<String> row : progress.rows()) {
            switch (row.get(0)) {
                case "login" -> login = new StoreOptions.Login(row.get(1), row.get(2), row.get(3));
                case "folder" -> folders.add(row.get(1));
                case "file" -> files.add(decodeFile(row));
                case "unmarked" -> unmarked.put(row.get(1), Long.parseLong(row.get(2)));
                case "watermark" -> watermark = Long.parseLong(row.get(1));
                default -> {}
            }
        }
        List<String> store = progress.rows().get(0);
        return new FileProgress(
                store.get(1), login, store.get(2), folders, files, new Markers.State(unmarked, watermark));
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
