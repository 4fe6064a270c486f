package dev.millrace.sinks.files;

import dev.millrace.api.sink.Progress;
import dev.millrace.storage.Store;
import dev.millrace.storage.StoreOptions;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * What recovery needs to know of a sink's files. It holds whole locations, so it outlives the sink's settings.
 *
 * @param root see {@link Store#root()}
 * @param hiddenPrefix begins the name of every file that this sink, and only this sink, has begun
 * @param folders every folder in which such a file may be
 */
record FileProgress(
        String root,
        StoreOptions.Login login,
        String hiddenPrefix,
        Set<String> folders,
        List<Committed> files,
        Markers.State markers) {
    static final String FORMAT = "files/1";

    /**
     * A file with committed events. It is under its hidden or its in-use name, or else has been published.
     *
     * @param identity proves that a file under one of these names is this one
     * @param length the bytes that hold committed events
     * @param trailer what must follow them, in hex
     * @param fingerprint tells the file from a later one with its identity; it may be empty
     */
    record Committed(
            String folder,
            String hidden,
            String inUse,
            FileName name,
            String identity,
            long length,
            String trailer,
            String fingerprint) {
        String path(Object fileName) {
            return folder + "/" + fileName;
        }
    }

    FileProgress withFolders(Collection<String> added) {
        Set<String> more = new LinkedHashSet<>(folders);
        more.addAll(added);
        return new FileProgress(root, login, hiddenPrefix, more, files, markers);
    }

    FileProgress withFiles(List<Committed> others) {
        return new FileProgress(root, login, hiddenPrefix, folders, others, markers);
    }

    Progress encode() {
        if (folders.isEmpty() && markers.unmarked().isEmpty()) {
            return Progress.NONE;
        }
        List<List<String>> rows = new ArrayList<>();
        rows.add(List.of("store", root, hiddenPrefix));
        if (!login.equals(StoreOptions.Login.NONE)) {
            rows.add(List.of("login", login.principal(), login.keytab(), login.proxyUser()));
        }
        folders.forEach(folder -> rows.add(List.of("folder", folder)));
        for (Committed file : files) {
            FileName name = file.name();
            List<String> row = new ArrayList<>(List.of(
                    "file",
                    file.folder(),
                    file.hidden(),
                    file.inUse(),
                    name.prefix(),
                    Long.toString(name.counter()),
                    name.suffix(),
                    file.identity(),
                    Long.toString(file.length()),
                    file.trailer()));
            if (!file.fingerprint().isEmpty()) {
                row.add(file.fingerprint());
            }
            rows.add(row);
        }
        markers.unmarked().forEach((folder, end) -> rows.add(List.of("unmarked", folder, Long.toString(end))));
        if (!markers.unmarked().isEmpty()) {
            rows.add(List.of("watermark", Long.toString(markers.watermark())));
        }
        return new Progress(FORMAT, rows);
    }

    static FileProgress decode(Progress progress) {
        List<String> store = progress.rows().get(0);
        Set<String> folders = rows(progress, "folder").map(row -> row.get(1)).collect(Collectors.toSet());
        List<Committed> files = rows(progress, "file")
                .map(row -> new Committed(
                        row.get(1),
                        row.get(2),
                        row.get(3),
                        new FileName(row.get(4), Long.parseLong(row.get(5)), row.get(6)),
                        row.get(7),
                        Long.parseLong(row.get(8)),
                        row.get(9),
                        row.size() > 10 ? row.get(10) : ""))
                .toList();
        StoreOptions.Login login = rows(progress, "login")
                .map(row -> new StoreOptions.Login(row.get(1), row.get(2), row.get(3)))
                .findFirst()
                .orElse(StoreOptions.Login.NONE);
        return new FileProgress(store.get(1), login, store.get(2), folders, files, markersOf(progress));
    }

    static Markers.State markersOf(Progress progress) {
        return new Markers.State(
                rows(progress, "unmarked")
                        .collect(Collectors.toMap(row -> row.get(1), row -> Long.parseLong(row.get(2)))),
                rows(progress, "watermark")
                        .mapToLong(row -> Long.parseLong(row.get(1)))
                        .findFirst()
                        .orElse(Long.MIN_VALUE));
    }

    private static Stream<List<String>> rows(Progress progress, String kind) {
        return progress.rows().stream().filter(row -> row.get(0).equals(kind));
    }
}
