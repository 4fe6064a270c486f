package dev.millrace.storage.s3;

import dev.millrace.api.Failures;
import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.security.DigestOutputStream;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.Base64;
import java.util.Set;
import software.amazon.awssdk.core.sync.RequestBody;

/** The bytes of one part, in a temporary file without a name. So open uploads take little heap, and a retry can read them again. */
final class SpooledPart implements Closeable {
    private static final int BUFFER = 16 << 10;

    private final Set<Closeable> open;
    private final Path path;
    private final FileChannel file;
    private final MessageDigest md5;
    private final OutputStream out;
    private long size;

    /** The part is in the set until it is closed. */
    SpooledPart(Set<Closeable> open) throws IOException {
        this.open = open;
        try {
            md5 = MessageDigest.getInstance("MD5");
        } catch (NoSuchAlgorithmException e) {
            throw new IOException("this Java has no MD5, with which S3 checks an upload", e);
        }
        path = Files.createTempFile("millrace-", null);
        // On Unix, this option removes the name at once.
        file = FileChannel.open(
                path, StandardOpenOption.READ, StandardOpenOption.WRITE, StandardOpenOption.DELETE_ON_CLOSE);
        out = new BufferedOutputStream(new DigestOutputStream(Channels.newOutputStream(file), md5), BUFFER);
        open.add(this);
    }

    void write(byte[] bytes, int from, int length) throws IOException {
        try {
            out.write(bytes, from, length);
        } catch (IOException e) {
            throw Failures.naming(path, e);
        }
        size += length;
    }

    long size() {
        return size;
    }

    /** Ends the part, and returns its MD5 in Base64. */
    String finish() throws IOException {
        try {
            out.flush();
        } catch (IOException e) {
            throw Failures.naming(path, e);
        }
        return Base64.getEncoder().encodeToString(md5.digest());
    }

    RequestBody body() {
        return RequestBody.fromContentProvider(this::fromStart, size, "application/octet-stream");
    }

    private InputStream fromStart() {
        try {
            return new BufferedInputStream(Channels.newInputStream(file.position(0)), 4 * BUFFER) {
                @Override
                public void close() {
                    // The SDK closes the stream of each attempt, and the next one needs the file.
                }
            };
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public void close() throws IOException {
        open.remove(this);
        file.close();
    }
}
