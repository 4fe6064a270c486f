package dev.millrace.sinks.files;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.millrace.api.sink.Progress;
import dev.millrace.storage.PendingUpload;
import dev.millrace.storage.StoreOptions;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.Stream;

/**
 * The commit record of a sink that uploads its files. {@code docs/formats.md} has the layout.
 *
 * @param base the folder below which all its uploads lie
 * @param tag is in the name of each file that this sink, or one that shares its ledger, has begun
 * @param uploads those that are committed, and may not be completed yet
 */
record UploadProgress(
        String root,
        StoreOptions.Login login,
        String base,
        String tag,
        List<PendingUpload> uploads,
        Markers.State markers) {
    static final String FORMAT = "uploads/1";

    private static final int SESSION_DIGITS = 16;

    /** Returns the tag for a ledger's path, or for the owner of a sink without a ledger. */
    static String tagOf(String text) {
        return HexFormat.of()
                .toHexDigits((int) UUID.nameUUIDFromBytes(text.getBytes(UTF_8)).getLeastSignificantBits());
    }

    /** An upload cannot change its name, so each name is made unique by the tag and the session. */
    static String fileName(FileName name, String tag, String session) {
        return name.prefix() + name.counter() + "-" + tag + session + name.suffix();
    }

    /** Returns the session in a file's name, if that has the tag. */
    static Optional<String> sessionOf(String fileName, String tag) {
        int from = fileName.lastIndexOf("-" + tag) + 1 + tag.length();
        return from > tag.length() && from + SESSION_DIGITS <= fileName.length()
                ? Optional.of(fileName.substring(from, from + SESSION_DIGITS))
                : Optional.empty();
    }

    Progress encode() {
        List<List<String>> rows = new ArrayList<>();
        rows.add(List.of("store", root, base, tag, login.principal(), login.keytab(), login.proxyUser()));
        uploads.forEach(upload -> rows.add(
                Stream.concat(Stream.of("upload"), upload.texts().stream()).toList()));
        rows.addAll(markers.rows());
        return new Progress(FORMAT, rows);
    }

    /** Encodes for a ledger, which needs nothing if there is nothing to publish. Other agents act as themselves. */
    Progress encodeForHeirs() {
        return uploads.isEmpty() && markers.unmarked().isEmpty()
                ? Progress.NONE
                : new UploadProgress(root, StoreOptions.Login.NONE, base, tag, uploads, markers).encode();
    }

    static UploadProgress decode(Progress progress) throws IOException {
        if (!progress.format().equals(FORMAT)) {
            throw new IOException("the stored progress has the format " + progress.format()
                    + ", which this sink cannot read; run the version that wrote it");
        }
        List<String> store = progress.rows().get(0);
        return new UploadProgress(
                store.get(1),
                new StoreOptions.Login(store.get(4), store.get(5), store.get(6)),
                store.get(2),
                store.get(3),
                progress.rows().stream()
                        .filter(row -> row.get(0).equals("upload"))
                        .map(row -> PendingUpload.of(row.subList(1, row.size())))
                        .toList(),
                Markers.State.of(progress.rows()));
    }
}
