package dev.millrace.sources.spooldir;

import dev.millrace.sources.files.Sighting;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.AccessDeniedException;
import java.nio.file.Path;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/**
 * How far a spooled file has been read, and how to know the file again. It is stored as a stream's note and as a mark in
 * {@code trackerDir}.
 *
 * @param file the file as the latest pass found it; its device is not stored
 * @param bytesRead how many of the file's bytes have become events
 * @param checksum of both ends of those bytes
 * @param tailGiven whether the events include a last line without a line feed
 * @param replayFrom where to begin after a restart; all earlier events are safe
 */
record Bookmark(Sighting file, long bytesRead, long checksum, boolean tailGiven, Place replayFrom) {
    /** A deserializer's {@linkplain Deserializer.Events#position position}, and the number of the event that is there. */
    record Place(long event, long position) {
        static final Place START = new Place(0, 0);
    }

    private static final int CHECKED_BYTES = 4096;
    private static final long NO_CHECKSUM = -1;

    static Bookmark unread(Sighting file) {
        return new Bookmark(file, 0, 0, false, Place.START);
    }

    /** Null for the note of another kind of source that had the same name. */
    static @Nullable Bookmark parse(String note) {
        if (note.startsWith("spool-1 ")) {
            String[] fields = note.split(" ", 5);
            Sighting file = sighting(fields);
            return new Bookmark(file, file.size(), NO_CHECKSUM, true, Place.START);
        }
        if (note.startsWith("spool-2 ")) {
            String[] fields = note.split(" ", 10);
            return new Bookmark(
                    sighting(fields),
                    Long.parseLong(fields[4]),
                    Long.parseLong(fields[5]),
                    Boolean.parseBoolean(fields[6]),
                    new Place(Long.parseLong(fields[7]), Long.parseLong(fields[8])));
        }
        return null;
    }

    private static Sighting sighting(String[] fields) {
        return new Sighting(
                Path.of(fields[fields.length - 1]),
                0,
                Long.parseLong(fields[1]),
                Long.parseLong(fields[2]),
                Long.parseLong(fields[3]));
    }

    String note() {
        return "spool-2 " + file.inode() + " " + file.size() + " " + file.modified() + " " + bytesRead + " " + checksum
                + " " + tailGiven + " " + replayFrom.event() + " " + replayFrom.position() + " " + file.path();
    }

    /** Whether the file has the size and the time that it had. */
    boolean isUnchanged(Sighting now) {
        return now.size() == file.size() && now.modified() == file.modified();
    }

    /** Whether a file is this one, with at most something added. An inode alone does not tell, since inodes are reused. */
    boolean continuesIn(Sighting now) throws IOException {
        if (now.inode() != file.inode() || now.size() < bytesRead) {
            return false;
        }
        if (bytesRead == 0 || isUnchanged(now)) {
            return true;
        }
        // A later time without new bytes means that it was written over. An earlier one is what cp -p sets at its end.
        if (now.size() == bytesRead && now.modified() > file.modified()) {
            return false;
        }
        try (FileChannel channel = now.open()) {
            return channel != null && checksum(channel, bytesRead) == checksum;
        } catch (AccessDeniedException e) {
            return false;
        }
    }

    static long checksum(FileChannel channel, long length) throws IOException {
        FileContent content = new FileContent(channel, length);
        CRC32C crc = new CRC32C();
        crc.update(content.readNBytes(CHECKED_BYTES));
        content.seek(Math.max(content.tell(), length - CHECKED_BYTES));
        crc.update(content.readNBytes(CHECKED_BYTES));
        return crc.getValue();
    }
}
