package dev.millrace.storage.s3;

import dev.millrace.api.load.SeekableStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.core.ResponseInputStream;
import software.amazon.awssdk.services.s3.model.GetObjectResponse;

/**
 * An object that is open for reading. It asks for ranges, which grow while the reader goes straight on. Each request names the
 * object's tag, so the bytes of two versions are never mixed.
 */
final class S3Input extends SeekableStream {
    private static final long FIRST_RANGE = 1 << 20;
    private static final long MIN_RANGE = 64 << 10;
    private static final long MAX_RANGE = 128 << 20;

    /** The SDK retries a request, but not a response that breaks off. */
    private static final int ATTEMPTS = 4;

    private final Bucket bucket;
    private final String path;
    private final String tag;
    private final long length;
    private @Nullable ResponseInputStream<GetObjectResponse> range;
    private long rangeEnd;
    private long nextRange = FIRST_RANGE;
    private long position;

    S3Input(Bucket bucket, String path, String tag, long length) {
        this.bucket = bucket;
        this.path = path;
        this.tag = tag;
        this.length = length;
    }

    @Override
    public long length() {
        return length;
    }

    @Override
    public long position() {
        return position;
    }

    @Override
    public void seek(long target) throws IOException {
        if (target != position) {
            close();
            position = target;
            nextRange = MIN_RANGE;
        }
    }

    @Override
    public boolean hasChanged() {
        return false;
    }

    @Override
    public int read(byte[] into, int from, int count) throws IOException {
        if (count == 0 || position >= length) {
            return count == 0 ? 0 : -1;
        }
        for (int attempt = 1; ; attempt++) {
            InputStream in = range != null ? range : request(count);
            try {
                int read = in.read(into, from, (int) Math.min(count, rangeEnd - position));
                if (read < 0) {
                    throw new EOFException("the response ended early");
                }
                position += read;
                if (position == rangeEnd) {
                    close();
                }
                return read;
            } catch (IOException e) {
                close();
                if (attempt == ATTEMPTS) {
                    throw new IOException("cannot read " + bucket.root() + path, e);
                }
            }
        }
    }

    private InputStream request(int wanted) throws IOException {
        rangeEnd = Math.min(length, position + Math.max(wanted, nextRange));
        nextRange = Math.min(MAX_RANGE, 4 * nextRange);
        range = bucket.tryCall(
                        "read",
                        path,
                        s3 -> s3.getObject(request -> request.bucket(bucket.name())
                                .key(Bucket.key(path))
                                .ifMatch(tag)
                                .range("bytes=" + position + "-" + (rangeEnd - 1))
                                .overrideConfiguration(
                                        with -> with.headers(bucket.headers().toAccess()))),
                        Set.of(Bucket.NOT_FOUND, Bucket.PRECONDITION_FAILED))
                .orElseThrow(() -> new IOException(
                        bucket.root() + path + " was replaced or deleted while it was read; run again"));
        return range;
    }

    /** Only a response that was read to its end leaves its connection fit for the next request. */
    @Override
    public void close() throws IOException {
        ResponseInputStream<GetObjectResponse> open = range;
        range = null;
        if (open != null && position < rangeEnd) {
            open.abort();
        } else if (open != null) {
            open.close();
        }
    }
}
