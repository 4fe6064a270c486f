package dev.millrace.storage.s3;

import dev.millrace.api.Failures;
import dev.millrace.api.config.Secrets;
import dev.millrace.api.load.SeekableStream;
import dev.millrace.storage.ObjectStore;
import dev.millrace.storage.PendingUpload;
import dev.millrace.storage.Requests;
import dev.millrace.storage.Store;
import dev.millrace.storage.StoreOptions;
import dev.millrace.storage.Upload;
import java.io.Closeable;
import java.io.FilterOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.NoSuchFileException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.core.ResponseBytes;
import software.amazon.awssdk.core.sync.RequestBody;
import software.amazon.awssdk.services.s3.model.CompleteMultipartUploadResponse;
import software.amazon.awssdk.services.s3.model.CompletedPart;
import software.amazon.awssdk.services.s3.model.EncodingType;
import software.amazon.awssdk.services.s3.model.GetObjectResponse;
import software.amazon.awssdk.services.s3.model.HeadObjectResponse;
import software.amazon.awssdk.services.s3.model.ListObjectsV2Response;
import software.amazon.awssdk.utils.Md5Utils;

/** One bucket. A path is a key after a slash, and a folder exists while it has keys. */
final class S3Store implements ObjectStore {
    /** The name of the metadata in which an object keeps {@link PendingUpload#token}. */
    static final String TOKEN = "millrace-upload";

    /** A conditional request gives 409 if another one overlaps it, and 404 if its object or its upload has gone. */
    private static final Set<Integer> NOT_APPLIED =
            Set.of(Bucket.NOT_FOUND, Bucket.CONFLICT, Bucket.PRECONDITION_FAILED);

    private final Bucket bucket;
    private final Requests requests = new Requests();
    private final Set<Closeable> spooled = ConcurrentHashMap.newKeySet();

    private S3Store(Bucket bucket) {
        this.bucket = bucket;
    }

    static Store open(String name, StoreOptions options) throws IOException {
        S3Settings settings = new S3Settings(name, options.s3());
        ObjectHeaders headers = ObjectHeaders.of(settings);
        try {
            return new S3Store(new Bucket(name, S3Clients.create(settings, options.callTimeout()), headers, settings));
        } catch (RuntimeException e) {
            throw new IOException("the settings for s3://" + name + " cannot be used: "
                    + Secrets.redact(Secrets.hide(Failures.describe(e), settings.secrets())));
        }
    }

    @Override
    public String root() {
        return bucket.root();
    }

    @Override
    public String absolute(String path) {
        return path.startsWith("/") ? path : "/" + path;
    }

    private Optional<HeadObjectResponse> head(String path) throws IOException {
        return bucket.tryCall(
                "look up",
                path,
                s3 -> s3.headObject(request -> request.bucket(bucket.name())
                        .key(Bucket.key(path))
                        .overrideConfiguration(
                                with -> with.headers(bucket.headers().toAccess()))),
                Set.of(Bucket.NOT_FOUND));
    }

    @Override
    public Optional<Entry> find(String path) throws IOException {
        Optional<HeadObjectResponse> object = path.endsWith("/") || path.isEmpty() ? Optional.empty() : head(path);
        if (object.isPresent()) {
            return Optional.of(new Entry(object.get().eTag(), object.get().contentLength()));
        }
        ListObjectsV2Response first = bucket.call(
                "list",
                path,
                s3 -> s3.listObjectsV2(request -> request.bucket(bucket.name())
                        .prefix(Bucket.prefix(path))
                        .maxKeys(1)));
        return first.contents().isEmpty() && !Bucket.prefix(path).isEmpty()
                ? Optional.empty()
                : Optional.of(new Entry("", 0));
    }

    @Override
    public List<Child> children(String folder) throws IOException {
        return children(folder, "");
    }

    @Override
    public List<Child> children(String folder, String start) throws IOException {
        int from = Bucket.prefix(folder).length();
        List<Child> children = new ArrayList<>();
        list(folder, start, "/", page -> {
            page.commonPrefixes()
                    .forEach(below -> children.add(new Child(
                            below.prefix().substring(from, below.prefix().length() - 1), true, false, 0, 0)));
            // Some programs mark a folder with an empty object that has its name.
            page.contents().stream()
                    .filter(object -> !object.key().endsWith("/"))
                    .forEach(object -> children.add(new Child(
                            object.key().substring(from),
                            false,
                            false,
                            object.size(),
                            object.lastModified().toEpochMilli())));
        });
        return children;
    }

    @Override
    public List<String> search(String folder, Predicate<String> name) throws IOException {
        List<String> paths = new ArrayList<>();
        list(
                folder,
                "",
                null,
                page -> page.contents().stream()
                        .filter(object ->
                                name.test(object.key().substring(object.key().lastIndexOf('/') + 1)))
                        .forEach(object -> paths.add("/" + object.key())));
        return paths;
    }

    /** A page has at most 1,000 keys. They are URL-encoded on the way, since XML cannot hold every character. */
    private void list(String folder, String start, @Nullable String delimiter, Consumer<ListObjectsV2Response> pages)
            throws IOException {
        bucket.call("list", folder, s3 -> {
            s3.listObjectsV2Paginator(request -> request.bucket(bucket.name())
                            .prefix(Bucket.prefix(folder) + start)
                            .delimiter(delimiter)
                            .encodingType(EncodingType.URL))
                    .forEach(pages);
            return true;
        });
    }

    @Override
    public SeekableStream openToRead(String path) throws IOException {
        HeadObjectResponse object = head(path).orElseThrow(() -> new NoSuchFileException(root() + path));
        return new S3Input(bucket, path, object.eTag(), object.contentLength());
    }

    @Override
    public Upload upload(String base, String path) {
        return new S3Upload(bucket, path, requests, spooled);
    }

    @Override
    public OutputStream create(String path) {
        S3Upload upload = new S3Upload(bucket, path, requests, spooled);
        return new FilterOutputStream(upload) {
            private boolean closed;

            @Override
            public void write(byte[] bytes, int from, int length) throws IOException {
                upload.write(bytes, from, length);
            }

            @Override
            public void close() throws IOException {
                boolean wasOpen = !closed;
                closed = true;
                if (wasOpen && !upload.putIfSmall()) {
                    upload.close();
                    if (complete(upload.await(), true) != Outcome.COMPLETED) {
                        throw new IOException("something else has aborted the upload of " + root() + path);
                    }
                }
            }
        };
    }

    /** S3 sends the status 200 before it knows the outcome. The SDK retries an error in the body, but accepts an empty body. */
    @Override
    public Outcome complete(PendingUpload upload, boolean replace) throws IOException {
        List<CompletedPart> parts = IntStream.range(0, upload.parts().size())
                .mapToObj(index -> CompletedPart.builder()
                        .partNumber(index + 1)
                        .eTag(upload.parts().get(index))
                        .build())
                .toList();
        try {
            CompleteMultipartUploadResponse answer = bucket.call(
                    "complete the upload of",
                    upload.path(),
                    s3 -> s3.completeMultipartUpload(request -> request.bucket(bucket.name())
                            .key(Bucket.key(upload.path()))
                            .uploadId(upload.id())
                            .multipartUpload(all -> all.parts(parts))
                            .ifNoneMatch(replace ? null : "*")
                            .overrideConfiguration(
                                    with -> with.headers(bucket.headers().toAccess()))));
            if (answer.eTag() == null) {
                throw new Bucket.Refusal("the answer to completing " + root() + upload.path() + " has broken off", 0);
            }
            return Outcome.COMPLETED;
        } catch (Bucket.Refusal e) {
            // An earlier attempt, of this process or of another, may have completed it.
            if (isCompleted(upload)) {
                return Outcome.COMPLETED;
            }
            return switch (e.status) {
                case Bucket.NOT_FOUND -> Outcome.MISSING;
                case Bucket.PRECONDITION_FAILED -> Outcome.TAKEN;
                default -> throw e;
            };
        }
    }

    @Override
    public boolean isCompleted(PendingUpload upload) throws IOException {
        return head(upload.path()).stream()
                .flatMap(object -> object.metadata().entrySet().stream())
                .anyMatch(entry -> entry.getKey().equalsIgnoreCase(TOKEN)
                        && entry.getValue().equals(upload.token()));
    }

    @Override
    public List<Unfinished> unfinished(String base) throws IOException {
        return bucket.call(
                "list the uploads in",
                base,
                s3 -> s3
                        .listMultipartUploadsPaginator(
                                request -> request.bucket(bucket.name()).prefix(Bucket.prefix(base)))
                        .uploads()
                        .stream()
                        .map(upload -> new Unfinished("/" + upload.key(), upload.uploadId()))
                        .toList());
    }

    @Override
    public void abort(Unfinished upload) throws IOException {
        bucket.tryCall(
                "abort the upload of",
                upload.path(),
                s3 -> s3.abortMultipartUpload(request -> request.bucket(bucket.name())
                        .key(Bucket.key(upload.path()))
                        .uploadId(upload.id())),
                Set.of(Bucket.NOT_FOUND));
    }

    @Override
    public void delete(String path) throws IOException {
        bucket.tryCall(
                "delete",
                path,
                s3 -> s3.deleteObject(request -> request.bucket(bucket.name()).key(Bucket.key(path))),
                Set.of(Bucket.NOT_FOUND));
    }

    @Override
    public Optional<Version> readVersion(String path) throws IOException {
        Optional<ResponseBytes<GetObjectResponse>> object = bucket.tryCall(
                "read",
                path,
                s3 -> s3.getObjectAsBytes(request -> request.bucket(bucket.name())
                        .key(Bucket.key(path))
                        .overrideConfiguration(
                                with -> with.headers(bucket.headers().toAccess()))),
                Set.of(Bucket.NOT_FOUND));
        return object.map(
                found -> new Version(found.asByteArrayUnsafe(), found.response().eTag()));
    }

    @Override
    public boolean writeIf(String path, Optional<String> tag, byte[] bytes) throws IOException {
        return bucket.tryCall(
                        "write",
                        path,
                        s3 -> s3.putObject(
                                request -> request.bucket(bucket.name())
                                        .key(Bucket.key(path))
                                        .ifMatch(tag.orElse(null))
                                        .ifNoneMatch(tag.isPresent() ? null : "*")
                                        .contentMD5(Md5Utils.md5AsBase64(bytes))
                                        .overrideConfiguration(with ->
                                                with.headers(bucket.headers().toCreate())),
                                RequestBody.fromBytes(bytes)),
                        NOT_APPLIED)
                .isPresent();
    }

    @Override
    public boolean checksConditions(String folder) throws IOException {
        String path = folder + "/" + HIDDEN + "trial";
        try {
            if (!writeIf(path, Optional.of("\"" + "0".repeat(32) + "\""), new byte[1])) {
                return true;
            }
        } catch (Bucket.Refusal e) {
            if (e.status != Bucket.NOT_IMPLEMENTED) {
                throw e;
            }
        }
        delete(path);
        return false;
    }

    @Override
    public void close() throws IOException {
        requests.close();
        bucket.client().close();
        for (Closeable file : spooled) {
            file.close();
        }
    }
}
