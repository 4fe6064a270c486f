package dev.millrace.bulk.output;

import dev.millrace.api.load.Compression;
import dev.millrace.api.load.Data;
import dev.millrace.api.load.Formatter;
import dev.millrace.api.load.Output;
import dev.millrace.storage.PendingUpload;
import dev.millrace.storage.Requests;
import dev.millrace.storage.Upload;
import dev.millrace.storage.UploadStore;
import java.io.IOException;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * One run of the file output on a store that takes uploads. Each task uploads its parts under their final names, and the commit
 * completes them. Without {@code -c} they take the places of an earlier run's parts, whose rest is then deleted.
 */
final class UploadLoad implements Output.Load {
    private static final String UPLOADS = "uploads";
    private static final String FIELDS = "upload";
    private static final String KEPT = "kept";
    private static final String HIGHEST = "highest_number";

    private final UploadFolder folder;
    private final UploadStore store;
    private final UploadNames names;
    private final boolean incremental;
    private final Formatter.Format format;
    private final Compression encoders;
    private final Optional<PartWriter.Split> split;

    /** The ids of the uploads that no commit has touched, as far as this run knows. */
    private final Set<String> untouched = ConcurrentHashMap.newKeySet();

    private @Nullable Set<String> leftByFailedRun;
    private List<String> published = List.of();
    private boolean isAttached;

    UploadLoad(
            UploadFolder folder,
            Output.Job job,
            Formatter.Format format,
            Compression encoders,
            Optional<PartWriter.Split> split) {
        this.folder = folder;
        this.format = format;
        this.encoders = encoders;
        this.split = split;
        store = folder.store();
        names = new UploadNames(folder, job);
        incremental = job.incremental();
    }

    @Override
    public Output.Writer open(int task) throws IOException {
        List<Upload> begun = new ArrayList<>();
        UploadNames.Strided strided = names.new Strided(task);
        return new PartWriter(
                new PartWriter.Staging() {
                    @Override
                    public OutputStream create(String partition) throws IOException {
                        Upload upload = folder.upload(
                                isAttached
                                        ? strided.next(partition)
                                        : split.isPresent() ? names.next(partition) : names.ofTask(task));
                        begun.add(upload);
                        return upload;
                    }

                    /** A run that replaces keeps the part of a task without rows, so that the numbers have no gap. */
                    @Override
                    public Data finish(boolean hasRows) throws IOException {
                        List<Map<String, List<String>>> parts = new ArrayList<>();
                        for (Upload upload : begun) {
                            upload.close();
                            PendingUpload part = upload.await();
                            if (hasRows || !incremental) {
                                untouched.add(part.id());
                                parts.add(Map.of(FIELDS, part.texts()));
                            }
                        }
                        return Data.NONE.with(UPLOADS, parts).with(HIGHEST, isAttached ? strided.highest() : null);
                    }

                    @Override
                    public void close() {}
                },
                format,
                encoders,
                split);
    }

    private static List<PendingUpload> decode(List<Data> reports) {
        return reports.stream()
                .flatMap(report -> report.list(UPLOADS).stream())
                .map(part -> PendingUpload.of(part.texts(FIELDS)))
                .toList();
    }

    private Set<String> unfinishedIds() throws IOException {
        return folder.unfinished().stream().map(UploadStore.Unfinished::id).collect(Collectors.toSet());
    }

    @Override
    public boolean holds(Data report) throws IOException {
        Set<String> left = leftByFailedRun != null ? leftByFailedRun : unfinishedIds();
        leftByFailedRun = left;
        List<PendingUpload> parts = decode(List.of(report));
        if (!parts.stream().allMatch(part -> left.contains(part.id()))) {
            return false;
        }
        for (PendingUpload part : parts) {
            names.keep(part.path());
            untouched.add(part.id());
        }
        return true;
    }

    @Override
    public void discardAllBut(List<Data> reports) throws IOException {
        folder.discardAllBut(decode(reports));
    }

    @Override
    public Data commit(List<Data> reports) throws IOException {
        List<PendingUpload> parts = decode(reports);
        boolean isFirstTry = parts.stream().allMatch(part -> untouched.contains(part.id()));
        untouched.clear();
        if (incremental ? !parts.isEmpty() : !reports.isEmpty()) {
            try (Requests requests = new Requests();
                    UploadLock lock = folder.lock()) {
                checkAllCanComplete(parts, isFirstTry, requests);
                folder.noteGapsUpTo(reports.stream()
                        .mapToInt(report -> (int) report.number(HIGHEST))
                        .max()
                        .orElse(0));
                requests.forEach(parts, part -> {
                    lock.keep();
                    if (store.complete(part, !incremental) != UploadStore.Outcome.COMPLETED) {
                        throw new Output.InDoubt("something else aborted the upload of " + store.root() + part.path()
                                + ", or took its name, during the commit");
                    }
                });
                published = parts.stream().map(PendingUpload::path).toList();
                Set<String> old = new HashSet<>(incremental ? List.of() : folder.published());
                published.forEach(old::remove);
                requests.forEach(old, path -> {
                    lock.keep();
                    store.delete(path);
                });
            }
        }
        format.committed();
        return Data.NONE;
    }

    /** An upload that has gone may have been aborted, or completed and then taken by a consumer. */
    private void checkAllCanComplete(List<PendingUpload> parts, boolean isFirstTry, Requests requests)
            throws IOException {
        Set<String> unfinished = unfinishedIds();
        List<Boolean> completed = requests.map(parts, part -> !isFirstTry && store.isCompleted(part));
        List<Boolean> taken = requests.map(
                parts, part -> incremental && store.find(part.path()).isPresent());
        for (int index = 0; index < parts.size(); index++) {
            boolean isGone = !unfinished.contains(parts.get(index).id());
            if (!completed.get(index) && (isGone || taken.get(index))) {
                String what = "something else has " + (isGone ? "aborted or removed " : "made ") + store.root()
                        + parts.get(index).path();
                boolean isUnchanged = isFirstTry
                        || (!completed.contains(true)
                                && (!incremental || parts.stream().allMatch(part -> unfinished.contains(part.id()))));
                throw isUnchanged ? new Output.Refused(what) : new Output.InDoubt(what);
            }
        }
    }

    @Override
    public void rollBack(List<Data> reports) throws IOException {
        for (PendingUpload part : incremental ? decode(reports) : List.<PendingUpload>of()) {
            if (store.isCompleted(part)) {
                store.delete(part.path());
            }
        }
    }

    @Override
    public List<String> files() {
        return published.stream().map(path -> store.root() + path).toList();
    }

    @Override
    public void close() throws IOException {
        try (store) {
            format.close();
        }
    }

    @Override
    public Data share() {
        return Data.NONE.with(KEPT, names.kept());
    }

    /** Makes this the load of one of several processes, which choose their parts' names without asking each other. */
    UploadLoad attached(Data shared) {
        shared.texts(KEPT).forEach(names::keep);
        isAttached = true;
        return this;
    }

    @Override
    public void adopt(List<Data> reports, boolean hadOtherAttempts) {
        decode(reports).forEach(part -> untouched.add(part.id()));
    }
}
