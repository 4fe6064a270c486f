package dev.millrace.storage.s3;

import static java.util.Objects.requireNonNull;

import dev.millrace.storage.PendingUpload;
import dev.millrace.storage.Requests;
import dev.millrace.storage.Upload;
import dev.millrace.storage.Workers;
import java.io.Closeable;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.Future;
import org.jspecify.annotations.Nullable;

/** A multipart upload, whose parts are sent in the background. It begins on the server with its first part. */
final class S3Upload extends Upload {
    /** S3 wants at least 5 MiB in each part but the last. */
    private static final long FIRST_PART_BYTES = 8 << 20;

    /** S3 takes 10,000 parts of up to 5 GiB. Doubling the size after this many stays within both, and reaches 7.8 TiB. */
    private static final int PARTS_PER_SIZE = 1000;

    private static final int MAX_PARTS = 10_000;

    private final Bucket bucket;
    private final String path;
    private final Requests requests;
    private final Set<Closeable> spooled;
    private final String token = UUID.randomUUID().toString();
    private final List<Future<String>> parts = new ArrayList<>();
    private @Nullable Future<String> id;
    private @Nullable SpooledPart part;
    private int confirmedParts;
    private long size;
    private boolean closed;

    S3Upload(Bucket bucket, String path, Requests requests, Set<Closeable> spooled) {
        this.bucket = bucket;
        this.path = path;
        this.requests = requests;
        this.spooled = spooled;
    }

    /** Returns the size of the part that follows so many. */
    static long partSize(int before) {
        return FIRST_PART_BYTES << (before / PARTS_PER_SIZE);
    }

    private SpooledPart current() throws IOException {
        part = part != null ? part : new SpooledPart(spooled);
        return part;
    }

    @Override
    public void write(byte[] bytes, int from, int length) throws IOException {
        for (int done = 0, count; done < length; done += count) {
            if (current().size() == partSize(parts.size())) {
                send();
            }
            count = (int)
                    Math.min(length - done, partSize(parts.size()) - current().size());
            current().write(bytes, from + done, count);
        }
        size += length;
    }

    private void send() throws IOException {
        if (parts.size() == MAX_PARTS) {
            throw new IOException(bucket.root() + path + " is larger than S3 allows");
        }
        while (confirmedParts < parts.size() && parts.get(confirmedParts).isDone()) {
            Workers.await(parts.get(confirmedParts++));
        }
        Future<String> begun = id != null ? id : requests.submit(this::begin);
        id = begun;
        SpooledPart full = current();
        String md5 = full.finish();
        int number = parts.size() + 1;
        part = null;
        parts.add(requests.submit(() -> {
            try (full) {
                String upload = Workers.await(begun);
                return bucket.call(
                                "upload",
                                path,
                                s3 -> s3.uploadPart(
                                        request -> request.bucket(bucket.name())
                                                .key(Bucket.key(path))
                                                .uploadId(upload)
                                                .partNumber(number)
                                                .contentMD5(md5)
                                                .overrideConfiguration(with -> with.headers(
                                                        bucket.headers().toAccess())),
                                        full.body()))
                        .eTag();
            }
        }));
    }

    private String begin() throws IOException {
        return bucket.call(
                        "begin to upload",
                        path,
                        s3 -> s3.createMultipartUpload(request -> request.bucket(bucket.name())
                                .key(Bucket.key(path))
                                .metadata(Map.of(S3Store.TOKEN, token))
                                .storageClass(bucket.settings()
                                        .find("create.storage.class")
                                        .map(name -> name.toUpperCase(Locale.ROOT))
                                        .orElse(null))
                                .overrideConfiguration(
                                        with -> with.headers(bucket.headers().toCreate()))))
                .uploadId();
    }

    /** Ends a file that has only one part by writing it in a single request, and says whether it did. */
    boolean putIfSmall() throws IOException {
        if (id != null) {
            return false;
        }
        try (SpooledPart only = current()) {
            String md5 = only.finish();
            bucket.call(
                    "write",
                    path,
                    s3 -> s3.putObject(
                            request -> request.bucket(bucket.name())
                                    .key(Bucket.key(path))
                                    .contentMD5(md5)
                                    .overrideConfiguration(with ->
                                            with.headers(bucket.headers().toCreate())),
                            only.body()));
        }
        return true;
    }

    @Override
    public void close() throws IOException {
        if (!closed) {
            closed = true;
            send();
        }
    }

    @Override
    public PendingUpload await() throws IOException {
        List<String> tags = new ArrayList<>();
        for (Future<String> sent : parts) {
            tags.add(Workers.await(sent));
        }
        return new PendingUpload(path, Workers.await(requireNonNull(id)), token, size, tags);
    }
}
