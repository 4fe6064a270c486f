package dev.millrace.storage.hadoop;

import dev.millrace.api.load.SeekableStream;
import dev.millrace.storage.PendingUpload;
import dev.millrace.storage.Store;
import dev.millrace.storage.StoreOptions;
import dev.millrace.storage.Upload;
import dev.millrace.storage.UploadStore;
import java.io.BufferedOutputStream;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.io.OutputStream;
import java.net.URI;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.ThreadLocalRandom;
import java.util.zip.CRC32C;
import java.util.zip.CheckedInputStream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;

/**
 * Any Hadoop file system but HDFS. An upload is a file in a staging folder, and completing it is a rename, which need not be
 * atomic. The token is a checksum of the content. Calls run under the time limits of the file system's own client.
 */
final class OtherStore implements UploadStore {
    private static final String STAGING = "/" + RECORDS + "/uploads/";
    private static final int BUFFER = 16 << 10;

    private final String root;
    private final FileSystem files;
    private final HadoopUser user;

    private OtherStore(String root, FileSystem files, HadoopUser user) {
        this.root = root;
        this.files = files;
        this.user = user;
    }

    static Store open(String root, StoreOptions options) throws IOException {
        Configuration conf = new Configuration();
        conf.setBoolean("fs.automatic.close", false);
        HadoopUser user = new HadoopUser(options.login(), conf);
        try {
            return new OtherStore(root, user.connect(() -> FileSystem.newInstance(URI.create(root + "/"), conf)), user);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new InterruptedIOException("interrupted while connecting to " + root);
        }
    }

    @Override
    public String root() {
        return root;
    }

    @Override
    public String absolute(String path) {
        return files.makeQualified(new Path(path.isEmpty() ? "." : path))
                .toUri()
                .getPath();
    }

    private Optional<FileStatus> status(String path) throws IOException {
        try {
            return Optional.of(files.getFileStatus(new Path(path)));
        } catch (FileNotFoundException e) {
            return Optional.empty();
        }
    }

    @Override
    public Optional<Entry> find(String path) throws IOException {
        return status(path).map(file -> new Entry(Long.toString(file.getModificationTime()), file.getLen()));
    }

    @Override
    public List<Child> children(String folder) throws IOException {
        return HadoopStore.children(files, folder);
    }

    @Override
    public SeekableStream openToRead(String path) throws IOException {
        return new HadoopInput(files, new Path(path), files::getFileStatus);
    }

    @Override
    public Upload upload(String base, String path) throws IOException {
        String unique = HexFormat.of().toHexDigits(ThreadLocalRandom.current().nextInt());
        return new StagedUpload(path, base + STAGING + unique + "-" + path.substring(path.lastIndexOf('/') + 1));
    }

    private final class StagedUpload extends Upload {
        private final String path;
        private final String staged;
        private final CRC32C checksum = new CRC32C();
        private final OutputStream out;
        private long size;

        StagedUpload(String path, String staged) throws IOException {
            this.path = path;
            this.staged = staged;
            out = new BufferedOutputStream(files.create(new Path(staged), false), BUFFER);
        }

        @Override
        public void write(byte[] bytes, int from, int length) throws IOException {
            out.write(bytes, from, length);
            checksum.update(bytes, from, length);
            size += length;
        }

        @Override
        public void close() throws IOException {
            out.close();
        }

        @Override
        public PendingUpload await() {
            return new PendingUpload(path, staged, Long.toHexString(checksum.getValue()), size, List.of());
        }
    }

    @Override
    public Outcome complete(PendingUpload upload, boolean replace) throws IOException {
        if (isCompleted(upload)) {
            delete(upload.id()); // A rename that copies and deletes may have been interrupted.
            return Outcome.COMPLETED;
        }
        if (status(upload.id()).isEmpty()) {
            return Outcome.MISSING;
        }
        if (status(upload.path()).isPresent()) {
            if (!replace) {
                return Outcome.TAKEN;
            }
            delete(upload.path());
        }
        Path target = new Path(upload.path());
        files.mkdirs(target.getParent());
        if (!files.rename(new Path(upload.id()), target)) {
            throw new IOException(root + " has refused to rename " + upload.id() + " to " + upload.path());
        }
        return Outcome.COMPLETED;
    }

    @Override
    public boolean isCompleted(PendingUpload upload) throws IOException {
        if (status(upload.path())
                .filter(file -> file.isFile() && file.getLen() == upload.length())
                .isEmpty()) {
            return false;
        }
        try (CheckedInputStream in = new CheckedInputStream(files.open(new Path(upload.path())), new CRC32C())) {
            in.transferTo(OutputStream.nullOutputStream());
            return Long.toHexString(in.getChecksum().getValue()).equals(upload.token());
        }
    }

    @Override
    public List<Unfinished> unfinished(String base) throws IOException {
        return list(base + STAGING).stream()
                .map(name -> new Unfinished(base + "/" + name.substring(name.indexOf('-') + 1), base + STAGING + name))
                .toList();
    }

    @Override
    public void abort(Unfinished upload) throws IOException {
        delete(upload.id());
    }

    @Override
    public OutputStream create(String path) throws IOException {
        return files.create(new Path(path), true);
    }

    @Override
    public void delete(String path) throws IOException {
        files.delete(new Path(path), false);
    }

    @Override
    public void close() throws IOException {
        user.close();
        files.close();
    }
}
