package dev.millrace.storage;

import static java.util.Objects.requireNonNull;

import dev.millrace.api.Failures;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.NotDirectoryException;
import java.nio.file.OpenOption;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.FileAttribute;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/** Durable changes to local folders, and files that only their owner can read. See also {@link Ownership}. */
public final class LocalFiles {
    private LocalFiles() {}

    /** Makes the names in a folder survive a power cut. */
    public static void syncFolder(Path folder) throws IOException {
        try (FileChannel channel = FileChannel.open(folder, StandardOpenOption.READ)) {
            channel.force(true);
        } catch (IOException e) {
            throw Failures.naming(folder, e);
        }
    }

    /**
     * Creates a folder and its missing parents, durably. A folder that exists may stem from an attempt that was killed or failed
     * before its sync, so the name of the deepest such folder is synced too.
     */
    public static void createFolder(Path folder, FileAttribute<?>... attributes) throws IOException {
        if (Files.isDirectory(folder)) {
            Path above = folder.toAbsolutePath().getParent();
            if (above != null && Files.isWritable(above) && Files.isReadable(above)) {
                syncFolder(above);
            }
            return;
        }
        Path parent = parent(folder);
        createFolder(parent);
        try {
            Files.createDirectory(folder, attributes);
            Ownership.inherit(folder);
        } catch (FileAlreadyExistsException e) {
            if (!Files.isDirectory(folder)) {
                throw new FileSystemException(folder.toString(), null, "a file is where this folder should be");
            }
        }
        syncFolder(parent);
    }

    public static void createPrivateFolder(Path folder) throws IOException {
        createFolder(folder, permissions("rwx------"));
    }

    /** Opens a file for writing. A missing file is created so that only its owner can read it. */
    public static FileChannel openPrivate(Path file, OpenOption... more) throws IOException {
        Set<OpenOption> options = new HashSet<>(List.of(more));
        options.addAll(List.of(StandardOpenOption.CREATE, StandardOpenOption.WRITE));
        FileChannel channel = FileChannel.open(file, options, permissions("rw-------"));
        Ownership.inherit(file);
        return channel;
    }

    /** Replaces a file's content atomically: a crash leaves either the old content or the new. */
    public static void replace(Path file, Content content) throws IOException {
        Path draft = file.resolveSibling(file.getFileName() + ".new");
        try (FileChannel channel = openPrivate(draft, StandardOpenOption.TRUNCATE_EXISTING)) {
            Ownership.copy(file, draft);
            OutputStream out = new BufferedOutputStream(java.nio.channels.Channels.newOutputStream(channel));
            content.writeTo(out);
            out.flush();
            channel.force(false);
        } catch (IOException e) {
            throw Failures.naming(file, e);
        }
        Files.move(draft, file, StandardCopyOption.ATOMIC_MOVE);
        syncFolder(parent(file));
    }

    /** Reads from a position until the length is reached or the file ends, and returns the number of bytes read. */
    public static int read(FileChannel file, byte[] into, int length, long position) throws IOException {
        ByteBuffer buffer = ByteBuffer.wrap(into, 0, length);
        int read = 0;
        while (buffer.hasRemaining() && read >= 0) {
            read = file.read(buffer, position + buffer.position());
        }
        return buffer.position();
    }

    /** Lists the entries of a folder, sorted by name. A missing folder has none. */
    public static List<Path> list(Path folder) throws IOException {
        try (Stream<Path> entries = Files.list(folder)) {
            return entries.sorted().toList();
        } catch (NoSuchFileException | NotDirectoryException e) {
            return List.of();
        }
    }

    public static Path parent(Path path) {
        return requireNonNull(path.toAbsolutePath().getParent(), "the root has no parent");
    }

    private static FileAttribute<?> permissions(String mode) {
        return PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString(mode));
    }

    /** Writes the bytes of a file. */
    public interface Content {
        void writeTo(OutputStream out) throws IOException;
    }
}
