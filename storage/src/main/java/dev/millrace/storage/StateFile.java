package dev.millrace.storage;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import java.util.zip.CRC32C;
import java.util.zip.CheckedInputStream;
import java.util.zip.CheckedOutputStream;

/**
 * A file that is replaced whole: a version byte, a four-letter tag, the content, and a CRC-32C of all that.
 *
 * @param tag names the kind of state
 * @param version the version that is written, which is also the latest that can be read
 */
public record StateFile(Path path, String tag, int version) {
    public StateFile(Path path, String tag) {
        this(path, tag, 1);
    }

    /** Writes content. */
    public interface Writer {
        void write(DataOutputStream out) throws IOException;
    }

    /** Reads content whose checksum has been verified. */
    public interface Reader<T> {
        T read(DataInputStream in) throws IOException;
    }

    /** Reads content whose layout depends on the file's version. */
    public interface VersionedReader<T> {
        T read(DataInputStream in, int version) throws IOException;
    }

    public void write(Writer writer) throws IOException {
        LocalFiles.replace(path, file -> {
            CheckedOutputStream checked = new CheckedOutputStream(file, new CRC32C());
            DataOutputStream out = new DataOutputStream(new BufferedOutputStream(checked));
            out.writeByte(version);
            out.writeBytes(tag);
            writer.write(out);
            out.flush();
            new DataOutputStream(file).writeInt((int) checked.getChecksum().getValue());
        });
    }

    /**
     * Returns nothing if there is no such file. A killed writer may have left its rename unsynced, so the folder is synced
     * first: a power cut must not undo a state on which the caller has acted.
     */
    public <T> Optional<T> read(Reader<T> reader) throws IOException {
        return readVersioned((in, found) -> reader.read(in));
    }

    /** Does what {@link #read} does, and tells the reader which version it has found. */
    public <T> Optional<T> readVersioned(VersionedReader<T> reader) throws IOException {
        if (Files.isWritable(LocalFiles.parent(path))) {
            LocalFiles.syncFolder(LocalFiles.parent(path));
        }
        if (Files.notExists(path)) {
            return Optional.empty();
        }
        verifyChecksum();
        try (DataInputStream in = new DataInputStream(new BufferedInputStream(Files.newInputStream(path)))) {
            int found = in.readUnsignedByte();
            if (found < 1 || found > version || !tag.equals(new String(in.readNBytes(tag.length()), US_ASCII))) {
                throw new IOException(path + " has a format (version " + found
                        + ") that this release cannot read; use the release that wrote it");
            }
            return Optional.of(reader.read(in, found));
        }
    }

    public void delete() throws IOException {
        if (Files.deleteIfExists(path)) {
            LocalFiles.syncFolder(LocalFiles.parent(path));
        }
    }

    private void verifyChecksum() throws IOException {
        long length = Files.size(path) - Integer.BYTES;
        try (CheckedInputStream in =
                new CheckedInputStream(new BufferedInputStream(Files.newInputStream(path)), new CRC32C())) {
            in.skipNBytes(length);
            int computed = (int) in.getChecksum().getValue();
            if (length <= 0 || computed != new DataInputStream(in).readInt()) {
                throw new DamagedException(path);
            }
        }
    }

    /** The file's content does not match its checksum. */
    public static final class DamagedException extends IOException {
        DamagedException(Path path) {
            super(
                    path
                            + " is damaged (its checksum is wrong); restore it, or move it away to go on without it, which may repeat events");
        }
    }
}
