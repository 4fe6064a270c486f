package dev.millrace.sources.files;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.nio.file.attribute.FileTime;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The attributes of a regular file at one moment, as {@code stat} returns them. */
public record FileStat(Path path, long device, long inode, long size, long modified) {
    /** Reads a file's attributes. Returns null if the path leads to no regular file. */
    public static @Nullable FileStat of(Path path) throws IOException {
        Map<String, Object> stat;
        try {
            stat = Files.readAttributes(path, "unix:dev,ino,size,lastModifiedTime,isRegularFile");
        } catch (FileSystemException goneOrUnreachable) {
            return null;
        }
        if (!(Boolean) requireNonNull(stat.get("isRegularFile"))) {
            return null;
        }
        FileTime modified = (FileTime) requireNonNull(stat.get("lastModifiedTime"));
        return new FileStat(path, number(stat, "dev"), number(stat, "ino"), number(stat, "size"), modified.toMillis());
    }

    /**
     * Returns the refusal if this user may not look a path up, as in a folder without the search permission. {@link #of}
     * finds no file there, although there may be one.
     */
    public static Optional<AccessDeniedException> denial(Path path) {
        try {
            Files.readAttributes(path, BasicFileAttributes.class);
            return Optional.empty();
        } catch (AccessDeniedException e) {
            return Optional.of(e);
        } catch (IOException gone) {
            return Optional.empty();
        }
    }

    private static long number(Map<String, Object> stat, String name) {
        return (Long) requireNonNull(stat.get(name));
    }

    public boolean isSameFile(FileStat other) {
        return device == other.device && inode == other.inode;
    }

    public boolean hasSameSizeAndTime(FileStat other) {
        return size == other.size && modified == other.modified;
    }

    /** Whether the file's time is the given one, allowing for programs that copy a time only to the second. */
    public boolean hasTime(long millis) {
        return modified == millis || modified == millis / 1000 * 1000;
    }

    /** Opens the file. Returns null if its name no longer leads to it, as after a rename. */
    public @Nullable FileChannel open() throws IOException {
        FileChannel channel;
        try {
            channel = FileChannel.open(path);
        } catch (NoSuchFileException e) {
            return null;
        }
        FileStat now = of(path);
        if (now == null || !isSameFile(now)) {
            channel.close();
            return null;
        }
        return channel;
    }

    /** Opens the file, and throws {@link NoSuchFileException} if its name no longer leads to it. */
    public FileChannel openOrThrow() throws IOException {
        FileChannel channel = open();
        if (channel == null) {
            throw new NoSuchFileException(path.toString());
        }
        return channel;
    }
}
